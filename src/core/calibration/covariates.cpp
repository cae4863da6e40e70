#include "core/calibration/covariates.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace panelboot::calibration {

Covariates::Covariates(const Cohort& cohort, std::span<const std::string> columns,
                       std::vector<int> known_years)
    : years(std::move(known_years)), regions(cohort.regions) {
  for (const Area& area : cohort.areas) region.push_back(area.region);
  for (const std::string& name : columns) controls[name] = by_year_and_area(cohort, name, years);
}

int Covariates::source(int year) const { return std::ranges::find(years, year) - years.begin(); }

std::vector<double> by_year_and_area(const Cohort& cohort, const std::string& column,
                                     std::span<const int> years, double unit) {
  std::vector<double> values;
  values.reserve(years.size() * cohort.areas.size());
  for (const int year : years) {
    for (const double value : cohort.values(column, year)) values.push_back(value / unit);
  }
  return values;
}

bool none_missing(std::span<const double> values) {
  return std::ranges::none_of(values, [](double value) { return std::isnan(value); });
}

}  // namespace panelboot::calibration
