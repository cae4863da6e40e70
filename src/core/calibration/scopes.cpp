#include "core/calibration/scopes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace panelboot::calibration {

std::vector<std::vector<int>> areas_by_region(std::span<const Level> region) {
  std::vector<std::vector<int>> areas(std::ranges::max(region) + 1);
  for (int area = 0; area < std::ssize(region); ++area) areas[region[area]].push_back(area);
  return areas;
}

std::vector<Scope> scopes_in_review_order(std::span<const std::string> regions,
                                          std::span<const Level> region,
                                          std::span<const std::string> review_order) {
  std::vector<Scope> scopes{{kOverall, false, std::vector<int>(region.size())}};
  std::ranges::iota(scopes.front().areas, 0);
  std::vector<std::vector<int>> areas = areas_by_region(region);
  std::vector<int> order(regions.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(
      order, {}, [&](int r) { return std::pair(std::ranges::find(review_order, regions[r]), r); });
  for (const int r : order) scopes.push_back({regions[r], true, std::move(areas[r])});
  return scopes;
}

}  // namespace panelboot::calibration
