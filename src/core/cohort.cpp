#include "core/cohort.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/missing.hpp"

namespace panelboot {

namespace {

// The column of which `name` is an indicator, and the level.
std::pair<const CohortColumn*, double> find_indicator(const Cohort& cohort,
                                                      const std::string& name) {
  for (const auto& [key, column] : cohort.columns) {
    if (!name.starts_with(key + '=')) continue;
    const auto level = std::ranges::find(column.labels, name.substr(key.size() + 1));
    if (level != column.labels.end()) return {&column, level - column.labels.begin()};
  }
  throw std::out_of_range("the cohort has no column " + name);
}

}  // namespace

bool DataRequest::is_withheld(const std::string& column, int year) const {
  return column == rules.columns.count && (std::ranges::contains(withheld_years, year) ||
                                           std::ranges::contains(rules.reserved_years, year));
}

void CohortColumn::drop_unused_labels() {
  if (labels.empty()) return;
  std::vector<double> places(labels.size(), kMissing);
  for (const double value : values) {
    if (!std::isnan(value)) places[value] = 0;
  }
  std::vector<std::string> all = std::exchange(labels, {});
  for (std::size_t level = 0; level < all.size(); ++level) {
    if (std::isnan(places[level])) continue;
    places[level] = labels.size();
    labels.push_back(std::move(all[level]));
  }
  for (double& value : values) {
    if (!std::isnan(value)) value = places[value];
  }
}

std::vector<double> Cohort::values(const std::string& column, int year) const {
  std::vector<double> by_area(areas.size(), kMissing);
  const std::size_t t = std::ranges::find(years, year) - years.begin();
  if (t == years.size()) return by_area;
  const auto [source, level] = columns.contains(column) ? std::pair(&columns.at(column), kMissing)
                                                        : find_indicator(*this, column);
  for (std::size_t a = 0; a < areas.size(); ++a) {
    const double value = source->values[a * years.size() + t];
    by_area[a] = std::isnan(level + value) ? value : static_cast<double>(value == level);
  }
  return by_area;
}

std::vector<int> Cohort::years_with(const std::string& column) const {
  std::vector<int> filled = years;
  std::erase_if(filled, [&](int year) {
    return !columns.contains(column) ||
           std::ranges::all_of(values(column, year), [](double x) { return std::isnan(x); });
  });
  return filled;
}

bool Cohort::is_absent(std::size_t area, int year) const {
  if (absent.empty()) return false;
  const std::size_t t = std::ranges::find(years, year) - years.begin();
  return t == years.size() || absent[area * years.size() + t];
}

std::vector<std::string> Cohort::expanded(std::span<const std::string> controls) const {
  std::vector<std::string> names;
  for (const std::string& control : controls) {
    const auto column = columns.find(control);
    if (column == columns.end() || column->second.labels.empty()) {
      names.push_back(control);
      continue;
    }
    const std::vector<std::string>& levels = column->second.labels;
    for (std::size_t k = 1; k < levels.size(); ++k) names.push_back(control + '=' + levels[k]);
  }
  return names;
}

}  // namespace panelboot
