#include "core/calibration/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace panelboot::calibration {
namespace {

// The squared distance, then the area: no two areas tie.
using Nearness = std::pair<double, int>;

double squared_distance(const Point& one, const Point& other) {
  const double across = one[0] - other[0];
  const double up = one[1] - other[1];
  return across * across + up * up;
}

// A k-d tree. Each node knows its earliest area as well as its box, so that a search passes over
// a crowd of equally near centroids as quickly as over a distant one.
class Tree {
 public:
  explicit Tree(std::span<const Point> points) : points_(points), order_(points.size()) {
    std::ranges::iota(order_, 0);
    add_node(order_);
  }

  // Fills `nearest`, nearest first.
  void find(int area, std::vector<Nearness>& nearest) const {
    std::ranges::fill(nearest, Nearness(INFINITY, order_.size()));
    search(nodes_.front(), area, nearest);
  }

 private:
  static constexpr std::size_t kLeafAreas = 12;

  struct Node {
    std::span<const int> areas;
    Box box;
    int earliest = 0;
    std::array<int, 2> halves{};
  };

  int add_node(std::span<int> areas) {
    const int index = nodes_.size();
    nodes_.push_back({areas, bounding_box(points_, areas), std::ranges::min(areas)});
    if (areas.size() > kLeafAreas) {
      const std::size_t half = areas.size() / 2;
      cut_wider_axis(points_, areas, half);
      const std::array halves{add_node(areas.first(half)), add_node(areas.subspan(half))};
      nodes_[index].halves = halves;
    }
    return index;
  }

  // No area of the node is nearer than this.
  static Nearness bound(const Node& node, const Point& from) {
    const auto& [low, high] = node.box;
    const Point closest{std::clamp(from[0], low[0], high[0]), std::clamp(from[1], low[1], high[1])};
    return {squared_distance(from, closest), node.earliest};
  }

  void search(const Node& node, int area, std::vector<Nearness>& nearest) const {
    const Point& from = points_[area];
    if (node.areas.size() <= kLeafAreas) {
      for (const int other : node.areas) {
        const Nearness nearness(squared_distance(from, points_[other]), other);
        if (other == area || nearest.back() < nearness) continue;
        nearest.pop_back();
        nearest.insert(std::ranges::lower_bound(nearest, nearness), nearness);
      }
      return;
    }
    const std::array bounds{bound(nodes_[node.halves[0]], from),
                            bound(nodes_[node.halves[1]], from)};
    const int nearer = bounds[1] < bounds[0] ? 1 : 0;
    for (const int half : {nearer, 1 - nearer}) {
      if (bounds[half] < nearest.back()) search(nodes_[node.halves[half]], area, nearest);
    }
  }

  std::span<const Point> points_;
  std::vector<int> order_;
  std::vector<Node> nodes_;
};

}  // namespace

std::vector<Join> nearest_neighbour_joins(std::span<const Point> points, int neighbours) {
  const Tree tree(points);
  std::vector<Nearness> nearest(neighbours);
  std::vector<Join> joins;
  for (int area = 0; area < std::ssize(points); ++area) {
    tree.find(area, nearest);
    for (const auto& [distance, other] : nearest) joins.emplace_back(std::minmax(area, other));
  }
  std::ranges::sort(joins);
  joins.erase(std::ranges::unique(joins).begin(), joins.end());
  return joins;
}

}  // namespace panelboot::calibration
