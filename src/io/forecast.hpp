#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/cohort.hpp"
#include "io/table.hpp"

namespace panelboot {

// Expected counts for one year, from a frozen model and a panel whose counts of that year are not
// read.
struct Forecast {
  Table table;  // code, name, region, year, exposure (as filed), expected
  std::vector<Exclusion> exclusions;
  std::string warning;  // a line, or empty
};

// For either study. Throws InputError for a vintage or region that the model does not know.
Forecast forecast(const std::filesystem::path& frozen_model, const std::filesystem::path& panel,
                  int year);

}  // namespace panelboot
