#pragma once

#include <filesystem>

#include "core/cohort.hpp"

namespace panelboot {

// The requested cells of the areas that have every required one. No other cell is checked, and the
// order of rows and columns changes nothing. Labels are folded, and numeric ones have one spelling.
// An awaited year with no counts is missing throughout. Throws InputError.
Cohort read_cohort(const std::filesystem::path& file, const DataRequest& request);

}  // namespace panelboot
