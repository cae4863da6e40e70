#include "core/model/newton.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace panelboot {
namespace {

constexpr int kMostIterations = 200;

// Steps are measured by their largest element.
constexpr double kLongestStep = 2;
constexpr double kShortStep = 0.25;    // over which the objective is close to a quadratic
constexpr double kSettledStep = 1e-5;  // and the next is at most kContraction of the last

// The objective need not be convex in the coefficients and the dispersion together. Where a step
// fails, the dispersion's reach is cut; with next to none, every step leads downhill.
constexpr double kWidestReach = 2;
constexpr double kNarrowReach = 1e-4;

// A Hessian is replaced once the steps since it add up to kDrift or shrink too slowly, unless the
// gradient is so small that one more step should do.
constexpr double kDrift = 0.04;
constexpr double kContraction = 0.1;
constexpr double kNearlyDone = 1e-4;

}  // namespace

Newton::Newton(Objective& objective)
    : objective_(objective), step_(objective), trial_(objective.size()) {}

// Returns the fraction of the step taken; 0 if none of those tried lowers the objective.
double Newton::line_search(double lambda, double size, int trials, Attempt& attempt) {
  const auto move = [&](double length) {
    step_.point_at(length, trial_);
    objective_.move_to(trial_);
    ++attempt.evaluations;
  };
  const double start = size > kShortStep ? objective_.penalised_value(lambda) : 0;
  for (double length = std::min(1.0, kLongestStep / size); trials > 0; --trials, length /= 2) {
    move(length);
    if (size <= kSettledStep) return length;
    // The trapezoid rule needs no logarithms, and resolves changes that the values round away.
    const double change = length * size > kShortStep ? objective_.penalised_value(lambda) - start
                                                     : step_.change_in_value(lambda);
    if (change < 0) return length;
  }
  move(0);
  return 0;
}

Attempt Newton::minimise(double lambda, double gtol) {
  Attempt attempt{Solver::newton, Termination::iteration_limit};
  double& gradient = attempt.projected_gradient;
  double reach = kWidestReach;
  double last_size = INFINITY;
  while (attempt.iterations < kMostIterations) {
    const bool fresh = !drift_;
    if (fresh) step_.refresh();
    const double size = step_.solve(lambda, reach);
    drift_ = drift_.value_or(0);
    // A small gradient is not enough: along aliased bands it can be far from the optimum.
    if (gradient <= gtol && size <= kContraction * kSettledStep) {
      attempt.termination = Termination::tolerance;
      break;
    }
    const bool last_resort = fresh && reach < kNarrowReach;
    const double length = line_search(lambda, size, last_resort ? 30 : 3, attempt);
    ++attempt.iterations;
    const double last_gradient = std::exchange(gradient, objective_.projected_gradient(lambda));
    if (gradient <= gtol && size <= kSettledStep) {
      attempt.termination = Termination::tolerance;
      break;
    }
    const bool stuck = length == 0 || (size <= kSettledStep && gradient > 0.9 * last_gradient);
    if (std::isnan(gradient) || (stuck && last_resort)) {
      attempt.termination =
          std::isnan(gradient) ? Termination::not_finite : Termination::line_search;
      break;
    }
    if (stuck && fresh) reach /= 8;
    if (!stuck && length == 1) reach = std::min(2 * reach, kWidestReach);
    *drift_ += size;
    const bool shrinking = !stuck && length == 1 && (fresh || size < kContraction * last_size);
    if (!shrinking || (*drift_ > kDrift && gradient > kNearlyDone)) drift_.reset();
    last_size = size;
  }
  attempt.objective = objective_.penalised_value(lambda);
  return attempt;
}

}  // namespace panelboot
