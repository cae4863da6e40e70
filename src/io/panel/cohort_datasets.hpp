#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/cohort.hpp"
#include "io/archive/plan.hpp"

namespace panelboot {

// Everything under "cohort/" in an archive.
Datasets to_datasets(const Cohort& cohort);
Cohort cohort_from(const Datasets& datasets);

// The SHA-256 of the values that a study reads, with their folded codes and regions: "panel", and,
// once the awaited year has values, "assessment_year" for that year, which "panel" never covers.
std::map<std::string, std::string> cohort_hashes(const Cohort& cohort,
                                                 std::optional<int> awaited_year);

}  // namespace panelboot
