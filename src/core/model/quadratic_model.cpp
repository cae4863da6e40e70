#include "core/model/quadratic_model.hpp"

#include <algorithm>
#include <cmath>

namespace panelboot {
namespace {

// Far below the stopping tolerance, since along aliased bands only the ridge gives any slope.
constexpr double kReleaseMargin = 1e-12;
// Below this a pivot is rounding error, as it is for aliased columns without a ridge.
constexpr double kLeastPivot = 1e-14;

}  // namespace

QuadraticModel::QuadraticModel(int size, int first_penalised)
    : first_penalised_(first_penalised),
      dispersion_(size - 1),
      hessian_(size, kLeastPivot),
      sign_(size),
      slope_(size),
      step_(padded(size)) {}

void QuadraticModel::minimise(std::span<double> point, std::span<const double> gradient,
                              double lambda, Interval dispersion_bounds) {
  std::ranges::copy(gradient, slope_.begin());
  std::ranges::fill(sign_, 0);
  for (int j = 0; j < dispersion_; ++j) {
    const bool penalised = j >= first_penalised_ && lambda > 0;
    const bool free = !penalised || point[j] != 0;
    if (free && !hessian_.swept(j)) hessian_.sweep(j);
    if (!free && hessian_.swept(j)) hessian_.unsweep(j);
    if (free && penalised) set_sign(j, std::copysign(1, point[j]), lambda);
  }
  // Every change lowers the model, so none recurs; the limit is for rounding error.
  for (int changes = 0; changes < 10 * dispersion_ + 10; ++changes) {
    if (advance(point, lambda, dispersion_bounds) && !release(lambda)) return;
  }
}

void QuadraticModel::set_sign(int j, double sign, double lambda) {
  slope_[j] += lambda * (sign - sign_[j]);
  sign_[j] = sign;
}

// Heads for the minimum over the free variables. Returns false if one of them reached 0 first.
bool QuadraticModel::advance(std::span<double> point, double lambda, Interval dispersion_bounds) {
  hessian_.times_swept(slope_.data(), step_.data());

  // The likelihood need not be convex in the dispersion: if not, go downhill to the bound.
  const double* mixed = hessian_[dispersion_];
  const double profile_slope = slope_[dispersion_] - step_[dispersion_];
  const double newton = -profile_slope / std::max(mixed[dispersion_], 1e-300);
  const double target =
      std::clamp(point[dispersion_] + newton, dispersion_bounds.lower, dispersion_bounds.upper);
  const double shift = target - point[dispersion_];
  for (int j = 0; j <= dispersion_; ++j) step_[j] -= shift * mixed[j];

  double length = 1;
  int blocking = dispersion_;
  for (int j = first_penalised_; j < dispersion_; ++j) {
    if (sign_[j] * (point[j] + length * step_[j]) < 0 && hessian_.swept(j)) {
      length = -point[j] / step_[j];
      blocking = j;
    }
  }
  for (int j = 0; j <= dispersion_; ++j) {
    const bool free = hessian_.swept(j);
    point[j] += free ? length * step_[j] : 0;
    slope_[j] -= length * (free ? slope_[j] : step_[j]);
  }
  if (blocking == dispersion_) {
    point[dispersion_] = target;
    return true;
  }
  point[dispersion_] += length * shift;
  point[blocking] = 0;
  hessian_.unsweep(blocking);
  set_sign(blocking, 0, lambda);
  return false;
}

// Frees the fused variable whose slope most exceeds lambda, if any does.
bool QuadraticModel::release(double lambda) {
  double steepest = lambda + kReleaseMargin;
  int chosen = dispersion_;
  for (int j = first_penalised_; j < dispersion_; ++j) {
    if (std::abs(slope_[j]) > steepest && !hessian_.swept(j) && !hessian_.aliased(j)) {
      steepest = std::abs(slope_[j]);
      chosen = j;
    }
  }
  if (chosen == dispersion_) return false;
  hessian_.sweep(chosen);
  set_sign(chosen, -std::copysign(1, slope_[chosen]), lambda);
  return true;
}

}  // namespace panelboot
