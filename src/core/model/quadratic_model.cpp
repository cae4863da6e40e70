#include "core/model/quadratic_model.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/lanes.hpp"

namespace panelboot {
namespace {

using namespace lanes;

// Far below the stopping tolerance, since along aliased bands only the ridge gives any slope.
constexpr double kReleaseMargin = 1e-12;
// Below this a pivot is rounding error, as it is for aliased columns without a ridge.
constexpr double kLeastPivot = 1e-14;

}  // namespace

QuadraticModel::QuadraticModel(int size, const Doubles& penalised)
    : size_(size),
      penalised_(penalised),
      hessian_(size, kLeastPivot),
      sign_(padded(size), 0),
      slope_(padded(size)),
      step_(padded(size)) {}

void QuadraticModel::start_from(const Doubles& point, double lambda) {
  for (int j = padded(size_) - kLanes; j >= 0; j -= kLanes) {
    const Lanes x = load(&point[j]);
    const auto has_kink = lambda * load(&penalised_[j]) > 0;
    const Lanes sign = (x > 0 ? all(1) : Lanes{}) - (x < 0 ? all(1) : Lanes{});
    store(&sign_[j], has_kink ? sign : Lanes{});
    const Lanes free = has_kink ? abs(sign) : all(1);
    if (!any(free != load(hessian_.swept_mask() + j))) continue;
    for (int k = std::min(j + kLanes, size_) - 1; k >= j; --k) {
      if (free[k - j] > 0 && !hessian_.swept(k)) hessian_.sweep(k);
      if (free[k - j] == 0 && hessian_.swept(k)) hessian_.unsweep(k);
    }
  }
}

bool QuadraticModel::minimise(Doubles& point, Doubles& gradient, double lambda) {
  // Every change lowers the model, so none recurs; the limit is for rounding error.
  int changes = 0;
  aim(gradient, lambda);
  for (; changes < 10 * size_ + 10; ++changes) {
    if (const int blocking = advance(point, gradient); blocking < size_) {
      point[blocking] = sign_[blocking] = 0;
      hessian_.unsweep(blocking);
      aim(gradient, lambda);
    } else if (const int steepest = steepest_fused(gradient, lambda); steepest < size_) {
      sign_[steepest] = -std::copysign(1, gradient[steepest]);
      hessian_.sweep(steepest);
      std::ranges::fill(slope_, 0.0);
      slope_[steepest] = gradient[steepest] + lambda * sign_[steepest];
      hessian_.last_swept_times(slope_[steepest], step_.data());
    } else {
      break;
    }
  }
  return changes > 0;
}

// Finds the step to the minimum over the free variables.
void QuadraticModel::aim(const Doubles& gradient, double lambda) {
  const double* free = hessian_.swept_mask();
  for (std::size_t j = 0; j < slope_.size(); j += kLanes) {
    store(&slope_[j], load(free + j) * (load(&gradient[j]) + lambda * load(&sign_[j])));
  }
  hessian_.times(slope_.data(), step_.data());
}

// Takes that step, as far as the first variable to reach 0. Returns that variable, or size_.
int QuadraticModel::advance(Doubles& point, Doubles& gradient) {
  const int stride = padded(size_);
  const double* free = hessian_.swept_mask();
  const double* sign = sign_.data();
  const double* slope = slope_.data();
  const double* step = step_.data();
  double* x = point.data();
  double* g = gradient.data();
  double length = 1;
  int blocking = size_;
  for (int j = 0; j < stride; j += kLanes) {
    if (!any(load(free + j) * load(sign + j) * (load(x + j) + load(step + j)) < 0)) continue;
    for (int k = j; k < j + kLanes; ++k) {
      if (free[k] * sign[k] * (x[k] + length * step[k]) < 0) {
        length = -x[k] / step[k];
        blocking = k;
      }
    }
  }
  for (int j = 0; j < stride; j += kLanes) {
    const Lanes move = load(free + j) * load(step + j);
    add(x + j, length, move);
    add(g + j, -length, load(slope + j) + (load(step + j) - move));
  }
  return blocking;
}

// The fused variable whose slope most exceeds lambda, or size_ if none does.
int QuadraticModel::steepest_fused(const Doubles& gradient, double lambda) const {
  const double* free = hessian_.swept_mask();
  const auto slope = [&](int j) {
    return load(&penalised_[j]) * (1 - load(free + j)) * abs(load(&gradient[j]));
  };
  for (double ceiling = INFINITY;;) {
    Lanes steepest{};
    for (int j = 0; j < size_; j += kLanes) {
      steepest = max(steepest, slope(j) < ceiling ? slope(j) : Lanes{});
    }
    if (!any(steepest > lambda + kReleaseMargin)) return size_;
    ceiling = largest(steepest);
    Lanes place{};
    for (int j = 0; j < size_; j += kLanes) {
      place = max(place, slope(j) == ceiling ? kLaneNumbers + j : Lanes{});
    }
    if (const int chosen = largest(place); !hessian_.aliased(chosen)) return chosen;
  }
}

}  // namespace panelboot
