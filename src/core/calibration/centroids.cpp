#include "core/calibration/centroids.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace panelboot::calibration {

std::vector<Point> centroids(std::span<const double> longitude, std::span<const double> latitude) {
  const double mean = std::accumulate(latitude.begin(), latitude.end(), 0.0) / latitude.size();
  const double shrink = std::cos(mean * (std::numbers::pi / 180));
  std::vector<Point> points(latitude.size());
  for (std::size_t a = 0; a < points.size(); ++a) points[a] = {longitude[a] * shrink, latitude[a]};
  return points;
}

Box bounding_box(std::span<const Point> points, std::span<const int> areas) {
  Box box{points[areas.front()], points[areas.front()]};
  for (const int area : areas) {
    for (const int axis : {0, 1}) {
      box.low[axis] = std::min(box.low[axis], points[area][axis]);
      box.high[axis] = std::max(box.high[axis], points[area][axis]);
    }
  }
  return box;
}

void cut_wider_axis(std::span<const Point> points, std::span<int> areas, std::size_t first) {
  const auto [low, high] = bounding_box(points, areas);
  const int axis = high[1] - low[1] > high[0] - low[0] ? 1 : 0;
  std::ranges::nth_element(areas, areas.begin() + first, {},
                           [&](int area) { return std::pair(points[area][axis], area); });
}

}  // namespace panelboot::calibration
