#include "core/calibration/selection.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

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
  const auto preference = [&](int c) {
    const auto& [score, parameters, family] = candidates[c];
    return std::tuple(parameters, score, family != Family::poisson, c);
  };
  return Choice{std::ranges::min(near, {}, preference), limit};
}

}  // namespace panelboot::calibration
