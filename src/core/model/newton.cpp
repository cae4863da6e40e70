#include "core/model/newton.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace panelboot {
long g_evals, g_hess, g_fits, g_values;
namespace {
double knob(const char* name, double d) {
  const char* v = std::getenv(name);
  return v ? std::atof(v) : d;
}
const double kDrift = knob("DRIFT", 0.01);
const double kContraction = knob("CONTRACT", 0.1);
const bool kTrace = knob("TRACE", 0) != 0;

constexpr int kMostIterations = 100;
// Steps are measured by their largest element.
constexpr double kLongestStep = 2;
constexpr double kShortStep = 0.25;  // over which the objective is close to a quadratic
constexpr double kSettledStep = 1e-5;
constexpr double kRoundingStep = 1e-14;

double mean_count(const Sample& sample) {
  return std::max(sample.total(sample.count), 1.0) / sample.weight;
}

}  // namespace

Newton::Newton(Objective& objective)
    : objective_(objective),
      model_(objective.size(), objective.design().first_factor()),
      poisson_variance_(1 / mean_count(*objective.design().sample)),
      log_alpha_bounds_(objective.log_alpha_bounds()),
      bounds_{std::log(std::exp(log_alpha_bounds_.lower) + poisson_variance_),
              std::log(std::exp(log_alpha_bounds_.upper) + poisson_variance_)},
      point_(objective.size()),
      gradient_(objective.size()),
      target_(objective.size()),
      trial_(objective.size()) {}

void Newton::read_objective() {
  std::ranges::copy(objective_.point(), point_.begin());
  std::ranges::copy(objective_.gradient(), gradient_.begin());
  const double alpha = objective_.alpha();
  point_.back() = std::log(alpha + poisson_variance_);
  gradient_.back() *= 1 + poisson_variance_ / alpha;
}

void Newton::refresh_hessian() {
  ++g_hess;
  model_.hessian().assign([&](SquareMatrix& hessian) {
    objective_.hessian(hessian);
    const int last = objective_.dispersion();
    const double stretch = 1 + poisson_variance_ / objective_.alpha();
    for (int j = 0; j < last; ++j) hessian[j][last] = hessian[last][j] *= stretch;
    hessian[last][last] =
        stretch * stretch * hessian[last][last] + (1 - stretch) * gradient_.back();
  });
  has_hessian_ = true;
}

// To this fraction of the way from the point to the target.
void Newton::move_objective(double length) {
  ++g_evals;
  for (std::size_t j = 0; j < point_.size(); ++j) {
    trial_[j] = target_[j] + (1 - length) * (point_[j] - target_[j]);
  }
  double& last = trial_.back();
  if (last <= bounds_.lower) {
    last = log_alpha_bounds_.lower;
  } else if (last >= bounds_.upper) {
    last = log_alpha_bounds_.upper;
  } else {
    last = std::log(std::max(std::exp(last) - poisson_variance_, kLeastAlpha));
  }
  objective_.move_to(trial_);
}

// Returns the fraction of the step taken; 0 if none lowers the objective.
double Newton::line_search(double lambda, double step, Attempt& attempt) {
  const int last = objective_.dispersion();
  const double start = step > kShortStep ? objective_.penalised_value(lambda) : 0;
  double length = std::min(1.0, kLongestStep / step);
  for (int halvings = 0; halvings < 30; ++halvings, length /= 2) {
    move_objective(length);
    ++attempt.evaluations;
    double change = 0;
    if (length * step > kShortStep) {
      change = objective_.penalised_value(lambda) - start;
    } else {
      // The trapezoid rule needs no logarithms, and resolves changes that the values round away.
      const auto slope = objective_.gradient();
      for (int j = 0; j < last; ++j) {
        change += (gradient_[j] + slope[j]) / 2 * (trial_[j] - point_[j]);
      }
      for (int j = objective_.design().first_factor(); j < last; ++j) {
        change += lambda * (std::abs(trial_[j]) - std::abs(point_[j]));
      }
      const double end = slope[last] * (1 + poisson_variance_ / objective_.alpha());
      change += (gradient_[last] + end) / 2 * length * (target_[last] - point_[last]);
    }
    if (change < 0 || (step <= kSettledStep && std::isfinite(change))) return length;
  }
  move_objective(0);
  return 0;
}

Attempt Newton::minimise(double lambda, double gtol) {
  ++g_fits;
  Attempt attempt{Solver::newton, Termination::iteration_limit};
  double last_step = INFINITY;
  while (attempt.iterations < kMostIterations) {
    read_objective();
    const bool fresh = !has_hessian_;
    if (fresh) {
      refresh_hessian();
      drift_ = 0;
    }
    target_ = point_;
    model_.minimise(
        target_, gradient_, lambda,
        {std::max(bounds_.lower, point_.back() - 1), std::min(bounds_.upper, point_.back() + 1)});
    double step = 0;
    for (std::size_t j = 0; j < point_.size(); ++j) {
      step = std::max(step, std::abs(target_[j] - point_[j]));
    }
    const double length = line_search(lambda, step, attempt);
    ++attempt.iterations;
    const double gradient = objective_.projected_gradient(lambda);
    if (kTrace)
      fprintf(stderr, "n=%d lam %.3g it %d fresh %d step %.2e dphi %.2e len %g pg %.2e\n",
              objective_.size(), lambda, attempt.iterations, fresh, step,
              target_.back() - point_.back(), length, gradient);
    if (gradient <= gtol && step <= kSettledStep) {
      attempt.termination = Termination::tolerance;
      break;
    }
    if (fresh && (length == 0 || step <= kRoundingStep)) {
      attempt.termination =
          std::isnan(gradient) ? Termination::not_finite : Termination::line_search;
      break;
    }
    drift_ += step;
    has_hessian_ = length == 1 && drift_ < kDrift && (fresh || step < kContraction * last_step);
    last_step = step;
  }
  attempt.objective = objective_.penalised_value(lambda);
  attempt.projected_gradient = objective_.projected_gradient(lambda);
  return attempt;
}

}  // namespace panelboot
