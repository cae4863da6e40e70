#include "core/model/newton.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace panelboot {
namespace {

constexpr int kMostIterations = 200;

constexpr double kLongestStep = 2;     // at first; it doubles whenever one so long succeeds
constexpr double kSettledStep = 1e-5;  // and the next is at most kContraction of the last

// The objective need not be convex in the coefficients and the dispersion together. Where a step
// fails, the dispersion's reach is cut; with next to none, every step leads downhill.
constexpr double kWidestReach = 2;
constexpr double kNarrowReach = 1e-4;

// A Hessian is replaced once the steps since it add up to kDrift or shrink too slowly, unless the
// gradient is so small that one more step should do.
constexpr double kDrift = 0.1;
constexpr double kContraction = 0.1;
constexpr double kNearlyDone = 1e-4;

}  // namespace

Newton::Newton(Objective& objective)
    : objective_(objective), step_(objective), trial_(objective.size()) {}

// Returns the fraction of the step taken; 0 if none of those tried lowers the objective.
double Newton::line_search(double lambda, double size, int trials, Attempt& attempt) {
  const auto move = [&](double length) {
    step_.point_at(length, trial_);
    objective_.step_to(trial_);
    ++attempt.evaluations;
  };
  const double start = size > kShortStep ? objective_.penalised_value(lambda) : 0;
  for (double length = std::min(1.0, longest_ / size); trials > 0; --trials, length /= 2) {
    move(length);
    if (size <= kSettledStep) return length;
    // The trapezoid rule needs no logarithms, and resolves changes that the values round away.
    const double change = length * size > kShortStep ? objective_.penalised_value(lambda) - start
                                                     : step_.change_in_value(lambda);
    if (change < 0) {
      if (length < 1) longest_ = std::max(2 * length * size, kLongestStep);
      return length;
    }
  }
  longest_ = kLongestStep;
  move(0);
  return 0;
}

// One step. Returns why it is the last, if it is.
std::optional<Termination> Newton::iterate(double lambda, double gtol, Attempt& attempt) {
  double& gradient = attempt.projected_gradient;
  const bool fresh = !drift_;
  if (fresh) step_.refresh();
  drift_ = drift_.value_or(0);
  const double size = step_.solve(lambda, reach_);
  // A small gradient is not enough: along aliased bands it can be far from the optimum.
  if (gradient <= gtol && size <= kContraction * kSettledStep) return Termination::tolerance;

  const bool last_resort = fresh && reach_ < kNarrowReach;
  const double length = line_search(lambda, size, last_resort ? 30 : 3, attempt);
  ++attempt.iterations;
  const double last_gradient = std::exchange(gradient, objective_.projected_gradient(lambda));
  // With no events the intercept has no optimum, and so never settles.
  if (gradient <= gtol && (size <= kSettledStep || !objective_.has_events())) {
    return Termination::tolerance;
  }
  if (std::isnan(gradient)) return Termination::not_finite;
  const bool stuck = length == 0 || (size <= kSettledStep && gradient > 0.9 * last_gradient);
  if (stuck && last_resort) return Termination::line_search;

  const bool whole = !stuck && length == 1;
  if (stuck && fresh) reach_ /= 8;
  if (whole) reach_ = std::min(2 * reach_, kWidestReach);
  const bool shrinking = whole && (fresh || size < kContraction * last_size_);
  const double drift = drift_.value_or(0) + size;
  const bool keep = shrinking && (drift <= kDrift || gradient <= kNearlyDone);
  drift_ = keep ? std::optional(drift) : std::nullopt;
  last_size_ = size;
  return std::nullopt;
}

Attempt Newton::minimise(double lambda, double gtol) {
  longest_ = kLongestStep;
  reach_ = kWidestReach;
  last_size_ = INFINITY;
  Attempt attempt{Solver::newton};
  std::optional<Termination> end;
  while (!end && attempt.iterations < kMostIterations) end = iterate(lambda, gtol, attempt);
  attempt.termination = end.value_or(Termination::iteration_limit);
  return attempt;
}

}  // namespace panelboot
