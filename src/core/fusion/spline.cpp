#include "core/fusion/spline.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>

#include "core/kernels/lanes.hpp"

namespace panelboot::fusion {

Knots learn_knots(const FeatureScores& feature, const Sample& training, SchemeKind kind) {
  const Doubles rank = training.cells_of(feature.rank);
  const double* copies = training.cell_copies();
  Pooled<std::int64_t> rows(feature.pooled.size() + 1, 0);  // with each score, and then up to it
  for (int first = 0; first < training.cells(); first += training.width()) {
    for (int a = 0; a < training.distinct_areas; ++a) {
      const double own = copies[first + a] / (kind == SchemeKind::draws ? 1 : training.copies[a]);
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is all but whole, and not negative
      rows[static_cast<long>(rank[first + a])] += static_cast<std::int64_t>(own + 0.5);
    }
  }
  std::partial_sum(rows.begin(), rows.end(), rows.begin());
  const auto order_statistic = [&](std::int64_t position) {
    return feature.pooled[std::ranges::upper_bound(rows, position) - rows.begin()];
  };
  Knots knots{};
  for (int k = 0; k <= kSplineColumns; ++k) {
    const auto [position, thirds] = std::div(k * (rows.back() - 1), std::int64_t{kSplineColumns});
    knots[k] = order_statistic(position);
    if (thirds > 0)
      knots[k] += (order_statistic(position + 1) - knots[k]) * thirds / kSplineColumns;
  }
  return knots;
}

std::array<Doubles, kSplineColumns> spline_basis(const Doubles& scores, Knots knots) {
  using namespace lanes;
  std::array<Doubles, kSplineColumns> basis;
  for (Doubles& column : basis) column.resize(scores.size());
  const double lowest = knots.front();
  const double range = knots.back() - lowest;
  const auto distinct = std::ranges::unique(knots).begin() - knots.begin();
  for (auto k = distinct - 1; k < kSplineColumns; ++k) std::ranges::fill(basis[k], 0.0);
  if (distinct < 2) return basis;
  for (double& knot : knots) knot = (knot - lowest) / range;

  const auto cells = std::ssize(scores);
  double* u = basis.front().data();
  for (long c = 0; c < cells; c += kLanes) store(u + c, (load(&scores[c]) - lowest) / range);
  const auto cube_beyond = [](Lanes score, double knot) {
    const Lanes beyond = max(score - knot, Lanes{});
    return beyond * beyond * beyond;
  };
  const double last = knots[distinct - 2];
  for (int j = 0; j < distinct - 2; ++j) {
    const double knot = knots[j];
    double* column = basis[j + 1].data();
    for (long c = 0; c < cells; c += kLanes) {
      const Lanes score = load(u + c);
      const Lanes tail = cube_beyond(score, 1);
      store(column + c, (cube_beyond(score, knot) - tail) * (1 / (1 - knot)) -
                            (cube_beyond(score, last) - tail) * (1 / (1 - last)));
    }
  }
  return basis;
}

}  // namespace panelboot::fusion
