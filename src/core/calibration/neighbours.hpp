#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/calibration/centroids.hpp"

namespace panelboot::calibration {

using Join = std::pair<int, int>;  // the earlier area first

// Each pair of areas in which either is among the other's `neighbours` nearest, in order. Of areas
// equally near, the earlier is taken. There must be more points than `neighbours`.
std::vector<Join> nearest_neighbour_joins(std::span<const Point> points, int neighbours);

}  // namespace panelboot::calibration
