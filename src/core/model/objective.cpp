// With r = 1 / alpha, a row's negative log likelihood is
//
//     r log(1 + alpha mu) + y log(y (1 + alpha mu) / (mu (1 + alpha y))) + CountTerms' value,
//
// a form in which nothing large cancels, at the Poisson limit or at large counts. Its derivative in
// log(mu) is the score (mu - y) / (1 + alpha mu), and that in log(alpha) is
//
//     score - r log(1 + alpha mu) + CountTerms' slope.

#include "core/model/objective.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/lanes.hpp"
#include "core/model/fit.hpp"

namespace panelboot {

using namespace lanes;

Objective::Objective(const Design& design, CountTerms& count_terms)
    : design_(design),
      sample_(*design.sample),
      count_terms_(count_terms),
      matrix_(design),
      absorbed_(design),
      share_(sample_.width()),
      penalised_(padded(size()), 0.0),
      point_(penalised_),
      gradient_(penalised_),
      mu_(sample_.rows()),
      scratch_(sample_.rows()) {
  for (const Block& block : matrix_.layout().factors) {
    std::fill_n(penalised_.begin() + block.first, block.size, block.penalised ? 1 : 0);
  }
  for (int a = 0; a < sample_.width(); a += kLanes) {
    store(&share_[a], load(&sample_.copies[a]) / sample_.weight);
  }
}

Interval Objective::log_alpha_bounds() const {
  // NB2 with so small an alpha is Poisson to the last bit.
  if (design_.family == Family::poisson) return {-100, -100};
  return {std::log(kLeastAlpha), std::log(kGreatestAlpha)};
}

void Objective::move_to(std::span<const double> point) {
  double* mu = mu_.data();
  matrix_.predictor(point.data(), mu);
  absorbed_.subtract_largest(mu);
  exponentiate(mu_);
  if (!design_.absorbed.empty()) absorbed_.fit_rates(std::exp(point.back()), mu);
  // With no events and none expected, an absent row adds exactly 0 to every sum.
  for (int i = 0; sample_.ragged() && i < sample_.rows(); i += kLanes) {
    store(mu + i, load(sample_.row_copies(i)) > 0 ? load(mu + i) : Lanes{});
  }
  find_gradient(point);
}

void Objective::step_to(std::span<const double> point) {
  const bool scalable = design_.absorbed.empty() && std::isfinite(spread_);
  if (scalable && matrix_.rescale(point.data(), mu_.data())) {
    find_gradient(point);
  } else {
    move_to(point);
  }
}

// Given the means there.
void Objective::find_gradient(std::span<const double> point) {
  std::ranges::copy(point, point_.begin());
  value_.reset();
  alpha_ = std::exp(point.back());
  counts_ = count_terms_.at(point.back());
  spread_ = design_.family == Family::poisson ? poisson_gradient() : nb2_gradient();
  gradient_[dispersion()] =
      gradient_[CoefficientLayout::kIntercept] - spread_ + counts_.slope / sample_.weight;
}

double Objective::poisson_gradient() {
  const double* share = share_.data();
  Lanes expected{};
  const auto scores = [&](long first) {
    return [=, &expected, mu = &mu_[first], count = &sample_.count[first]](long a) {
      expected += load(share + a) * load(mu + a);
      return load(share + a) * (load(mu + a) - load(count + a));
    };
  };
  matrix_.gradient(scores, gradient_.data());
  return sum(expected);
}

double Objective::nb2_gradient() {
  const double alpha = alpha_;
  const int width = sample_.width();
  const double* share = share_.data();
  // An area's rows have equal weight, so one logarithm serves the product of several years' terms.
  constexpr int years_to_a_product = 8;
  const int products = (std::ssize(sample_.years) - 1) / years_to_a_product + 1;
  double* excess = scratch_.data();  // each such product, less 1
  std::fill_n(excess, products * width, 0.0);
  int year = 0;
  const auto scores = [&](long first) {
    return [=, mu = &mu_[first], count = &sample_.count[first],
            excess = excess + year++ / years_to_a_product * width](long a) {
      const Lanes z = alpha * load(mu + a);
      const Lanes spread = 1 + z;
      const Lanes score = load(share + a) * (load(mu + a) - load(count + a)) / spread;
      store(excess + a, load(excess + a) * spread + z);
      return score;
    };
  };
  matrix_.gradient(scores, gradient_.data());
  Lanes log_spread{};
  for (int p = 0; p < products; ++p, excess += width) {
    const auto spread = [=](long a) {
      return reduced_log(1 + load(excess + a), all(1), load(excess + a));
    };
    log_spread += weighted_logs(width, [=](long a) { return load(share + a); }, spread, excess);
  }
  return sum(log_spread) / alpha;
}

double Objective::value() {
  if (value_) return *value_;
  const double alpha = alpha_;
  const long width = sample_.width();
  const double* share = share_.data();
  Lanes logs{};
  for (long year = 0, rows = sample_.rows(); year < rows; year += width) {
    const double* count = &sample_.count[year];
    const auto ratio = [=, mu = &mu_[year]](long a) {
      const Lanes y = load(count + a);
      const Lanes shared = alpha * y * load(mu + a);
      const ReducedLog own = reduced_log(y + shared, load(mu + a) + shared, y - load(mu + a));
      return ReducedLog{own.power, y > 0 ? own.ratio : Lanes{}};
    };
    logs += weighted_logs(
        width, [=](long a) { return load(share + a) * load(count + a); }, ratio, scratch_.data());
  }
  return value_.emplace(spread_ + counts_.value / sample_.weight + sum(logs) +
                        matrix_.ridge_value());
}

double Objective::hessian(SymmetricMatrix& hessian, double* with_log_alpha) {
  const double alpha = alpha_;
  Doubles weights(sample_.rows());
  double* mixed = scratch_.data();  // the score's derivative in log(alpha)
  const long width = sample_.width();
  const double* share = share_.data();
  const double* count = sample_.count.data();
  const double* mu = mu_.data();
  double* weight = weights.data();
  Lanes poisson_part{};
  Lanes squares{};
  for (long i = 0, rows = sample_.rows(); i < rows;) {
    for (long a = 0; a < width; a += kLanes, i += kLanes) {
      const Lanes y = load(count + i);
      const Lanes mean = load(mu + i);
      const Lanes shrink = 1 / (1 + alpha * mean);
      const Lanes common = load(share + a) * mean * shrink * shrink;
      store(mixed + i, alpha * common * (y - mean));
      store(weight + i, common * (1 + alpha * y));
      poisson_part += common;
      squares += common * mean;
    }
  }
  double information = sum(poisson_part) + alpha * sum(squares);
  matrix_.gram(weights.data(), design_.ridge, hessian);
  if (!design_.absorbed.empty()) {
    absorbed_.eliminate(weights.data(), hessian);
    information -= total(sample_.rows(), mixed);  // which centring takes from the intercept
    information += absorbed_.centre(weights.data(), mixed);
  }
  matrix_.transposed_times(mixed, with_log_alpha);
  with_log_alpha[dispersion()] =
      with_log_alpha[0] + spread_ - information + counts_.curvature / sample_.weight;
  return sum(poisson_part) / sum(squares);
}

double Objective::penalised_value(double lambda) {
  return value() + lambda * total(padded(size()), [&](long j) {
                     return load(&penalised_[j]) * abs(load(&point_[j]));
                   });
}

double Objective::projected_gradient(double lambda) const {
  const int last = dispersion();
  const Interval bounds = log_alpha_bounds();
  Lanes steepest = all(std::abs(
      std::clamp(gradient_[last], point_[last] - bounds.upper, point_[last] - bounds.lower)));
  Lanes together{};  // not finite if an element is not
  for (int j = 0; j <= last; j += kLanes) {
    const Lanes slope = load(&gradient_[j]);
    const Lanes up = min(lambda + slope, max(load(&point_[j]), Lanes{}));
    const Lanes down = min(lambda - slope, max(-load(&point_[j]), Lanes{}));
    const Lanes own = lambda * load(&penalised_[j]) > 0 ? max(abs(up), abs(down)) : abs(slope);
    steepest = max(steepest, kLaneNumbers < last - j ? own : Lanes{});
    together += slope;
  }
  return std::isfinite(sum(together)) ? largest(steepest) : kMissing;
}

}  // namespace panelboot
