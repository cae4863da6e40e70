#include "core/model/newton_step.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/lanes.hpp"
#include "core/model/fit.hpp"

namespace panelboot {
namespace {

using namespace lanes;

// The coefficients and v are solved for in turn, until v's correction is this share of the step.
constexpr double kSettledShare = 0.003;
constexpr int kMostPasses = 4;
// In place of a curvature that is not positive: the step then runs downhill to its bound.
constexpr double kFlat = 1e-300;

}  // namespace

NewtonStep::NewtonStep(Objective& objective)
    : objective_(objective),
      size_(objective.dispersion()),
      model_(size_, objective.penalised()),
      log_alpha_bounds_(objective.log_alpha_bounds()),
      alpha_bounds_{std::exp(log_alpha_bounds_.lower), std::exp(log_alpha_bounds_.upper)},
      reference_(padded(size_), 0.0),
      mixed_(padded(size_ + 1), 0.0),
      start_{Doubles(padded(size_)), Doubles(padded(size_))},
      target_{Doubles(padded(size_)), Doubles(padded(size_))},
      push_(padded(size_)),
      response_(padded(size_)) {}

void NewtonStep::refresh() {
  model_.hessian().assign([&](SymmetricMatrix& hessian) {
    poisson_variance_ = objective_.hessian(hessian, mixed_.data());
    intercept_curvature_ = hessian(CoefficientLayout::kIntercept, CoefficientLayout::kIntercept);
  });
  std::copy_n(objective_.point().begin(), size_, reference_.begin());
  const auto gradient = objective_.gradient();
  reference_variance_ = objective_.alpha() + poisson_variance_;
  const double stretch = reference_variance_ / objective_.alpha();  // d log(alpha) / d log(v)
  for (int j = 0; j < size_; ++j) mixed_[j] = stretch * mixed_[j] + gradient[j];
  curvature_ = stretch * (stretch * mixed_[size_] + (2 - stretch) * gradient[size_]);
  mixed_[size_] = 0;
  response_lambda_.reset();
}

void NewtonStep::start(double lambda) {
  target_.alpha = start_.alpha = objective_.alpha();
  variance_ = start_.alpha + poisson_variance_;
  alpha_slope_ = objective_.gradient().back() / start_.alpha;
  const double scale = scale_ = variance_ / reference_variance_;
  const double* point = objective_.point().data();
  const double* gradient = objective_.gradient().data();
  for (int j = 0; j < size_; j += kLanes) {
    const auto is_coefficient = kLaneNumbers < size_ - j;
    for (Position* position : {&start_, &target_}) {
      store(&position->coefficients[j], is_coefficient ? load(point + j) : Lanes{});
      store(&position->gradient[j], is_coefficient ? scale * load(gradient + j) : Lanes{});
    }
  }
  model_.start_from(start_.coefficients, lambda);
}

void NewtonStep::find_response(double lambda) {
  const int size = padded(size_);
  const double* free = model_.hessian().swept_mask();
  for (int j = 0; j < size; j += kLanes) {
    const Lanes push = load(&mixed_[j]) + scale_ * lambda * load(&model_.signs()[j]);
    store(&push_[j], load(free + j) * push);
  }
  model_.hessian().times(push_.data(), response_.data());
  for (int j = 0; j < size; j += kLanes) store(&response_[j], load(free + j) * load(&response_[j]));
  response_curvature_ = dot(size, push_.data(), response_.data());
  response_lambda_ = lambda;
}

// A Newton correction to v's relative growth, given that the free coefficients follow it.
double NewtonStep::growth_correction(double growth, double lambda) {
  if (response_lambda_ != lambda) find_response(lambda);
  const double penalty = scale_ * lambda * (1 + growth);
  const double through_coefficients = total(padded(size_), [&](long j) {
    const Lanes mixed = load(&mixed_[j]);
    const Lanes gradient = load(&target_.gradient[j]);
    const Lanes mean_gradient = (load(&start_.gradient[j]) + gradient - growth * mixed) / 2;
    const Lanes step = load(&target_.coefficients[j]) - load(&start_.coefficients[j]);
    const Lanes still_to_come = gradient + penalty * load(&model_.signs()[j]);
    return (mixed - mean_gradient) * step + load(&response_[j]) * still_to_come;
  });
  const double slope =
      alpha_slope_ * variance_ + curvature_ * growth + through_coefficients / scale_;
  return -slope / std::max(curvature_ + response_curvature_ / scale_, kFlat);
}

double NewtonStep::size(double growth) const {
  Lanes change = all(std::abs(growth));
  for (int j = 0; j < size_; j += kLanes) {
    change = max(change, abs(load(&target_.coefficients[j]) - load(&start_.coefficients[j])));
  }
  return largest(change);
}

// A row's weight changes with its log mean at the relative rate 1 - 2 alpha / v. So the third
// derivatives that involve the intercept are that multiple of the Hessian, and what they add to its
// slope over this step is known. It is most of what the step would leave.
void NewtonStep::correct_intercept(double growth) {
  if (!(intercept_curvature_ > 0)) return;
  const double curved = total(padded(size_), [&](long j) {
    const Lanes middle = (load(&start_.coefficients[j]) + load(&target_.coefficients[j])) / 2;
    const Lanes hessian_times_step =
        load(&target_.gradient[j]) - load(&start_.gradient[j]) - growth * load(&mixed_[j]);
    return (middle - load(&reference_[j])) * hessian_times_step;
  });
  const double rate = 1 - 2 * start_.alpha / variance_;
  target_.coefficients[CoefficientLayout::kIntercept] -= rate * curved / intercept_curvature_;
}

double NewtonStep::solve(double lambda, double reach) {
  start(lambda);
  double growth = 0;
  double step = 0;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const double wanted =
        std::clamp(growth + growth_correction(growth, lambda), -reach / (1 + reach), reach);
    const double alpha =
        std::clamp(start_.alpha + wanted * variance_, alpha_bounds_.lower, alpha_bounds_.upper);
    const double correction = (alpha - target_.alpha) / variance_;
    if (pass > 0 && std::abs(correction) <= kSettledShare * step) break;
    target_.alpha = alpha;
    growth += correction;
    for (int j = 0; j < size_; j += kLanes) add(&target_.gradient[j], correction, load(&mixed_[j]));
    if (model_.minimise(target_.coefficients, target_.gradient, scale_ * lambda * (1 + growth))) {
      response_lambda_.reset();
    }
    step = size(growth);
  }
  if (step <= kShortStep) correct_intercept(growth);
  return step;
}

void NewtonStep::point_at(double length, Doubles& point) const {
  // Measured back from the target, so that a whole step lands exactly on its zeros and bounds.
  const auto between = [length](double from, double to) { return to + (1 - length) * (from - to); };
  std::transform(start_.coefficients.begin(), start_.coefficients.begin() + size_,
                 target_.coefficients.begin(), point.begin(), between);
  const double alpha = between(start_.alpha, target_.alpha);
  point[size_] = alpha <= alpha_bounds_.lower ? log_alpha_bounds_.lower
                                              : std::min(std::log(alpha), log_alpha_bounds_.upper);
}

double NewtonStep::change_in_value(double lambda) const {
  const double* point = objective_.point().data();
  const double* gradient = objective_.gradient().data();
  const double unscale = 1 / scale_;
  const double in_coefficients = total(padded(size_), [&](long j) {
    const Lanes from = load(&start_.coefficients[j]);
    const Lanes to = kLaneNumbers < all(size_ - j) ? load(point + j) : Lanes{};
    return (unscale * load(&start_.gradient[j]) + load(gradient + j)) * (to - from) / 2 +
           lambda * load(&objective_.penalised()[j]) * (abs(to) - abs(from));
  });
  const double alpha = objective_.alpha();
  return in_coefficients + (alpha_slope_ + gradient[size_] / alpha) * (alpha - start_.alpha) / 2;
}

}  // namespace panelboot
