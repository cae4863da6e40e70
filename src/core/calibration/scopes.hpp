#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/model/design.hpp"

namespace panelboot::calibration {

inline constexpr const char* kOverall = "overall";

// What gets verdicts of its own: the whole cohort, or one region.
struct Scope {
  std::string name;
  bool regional = false;
  std::vector<int> areas;  // in the cohort's order

  // The scope's elements of an array over the cohort's areas.
  template <class Values>
  auto of(const Values& by_area) const {
    std::vector<typename Values::value_type> values;
    values.reserve(areas.size());
    for (const int area : areas) values.push_back(by_area[area]);
    return values;
  }
};

// From each area's region, each region's areas.
std::vector<std::vector<int>> areas_by_region(std::span<const Level> region);

// Overall, then the regions of `review_order`, then the other regions in their own order.
std::vector<Scope> scopes_in_review_order(std::span<const std::string> regions,
                                          std::span<const Level> region,
                                          std::span<const std::string> review_order);

}  // namespace panelboot::calibration
