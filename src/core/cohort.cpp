#include "core/cohort.hpp"

#include <algorithm>

#include "core/missing.hpp"

namespace panelboot {

std::vector<double> Cohort::values(const std::string& column, int year) const {
  std::vector<double> by_area(areas.size(), kMissing);
  const std::size_t t = std::ranges::find(years, year) - years.begin();
  if (t == years.size()) return by_area;
  const std::vector<double>& all = columns.at(column).values;
  for (std::size_t a = 0; a < areas.size(); ++a) by_area[a] = all[a * years.size() + t];
  return by_area;
}

}  // namespace panelboot
