#include "core/calibration/selection.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace panelboot::calibration {

std::optional<Choice> choose(std::span<const Standing> candidates, double tolerance) {
  double lowest = kMissing;
  for (const Standing& each : candidates) lowest = std::fmin(lowest, each.score);
  if (std::isnan(lowest)) return std::nullopt;
  // A perfect fit's deviance can round to just below zero.
  const double limit = std::max(lowest, (1 + tolerance) * lowest);

  std::vector<int> near;
  for (int c = 0; c < std::ssize(candidates); ++c) {
    if (candidates[c].score <= limit) near.push_back(c);
  }
  const Standing& best = candidates[std::ranges::min(
      near, {}, [&](int c) { return std::pair(candidates[c].parameters, candidates[c].score); })];
  // At the Poisson limit, NB2's score differs from Poisson's only by where the solver stopped.
  const double tied = best.score + 1e-6 * std::abs(best.score);
  const auto preference = [&](int c) {
    const auto& [score, parameters, family] = candidates[c];
    return std::tuple(parameters, score > tied, family != Family::poisson, score, c);
  };
  return Choice{std::ranges::min(near, {}, preference), limit};
}

}  // namespace panelboot::calibration
