// With r = 1 / alpha, a row's negative log likelihood is
//
//     r log(1 + alpha mu) + y log(y (1 + alpha mu) / (mu (1 + alpha y))) + CountTerms' value,
//
// a form in which nothing large cancels, at the Poisson limit or at large counts. Its derivative in
// log(mu) is the score (mu - y) / (1 + alpha mu), and that in log(alpha) is
//
//     score - r log(1 + alpha mu) + CountTerms' slope.

#include "core/model/rows/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/kernels/exp_log.hpp"
#include "core/model/rows/absorbed_factor.hpp"
#include "core/model/rows/design_matrix.hpp"
#include "core/model/rows/start.hpp"

namespace panelboot {
namespace {

using namespace lanes;

class Likelihood final : public Objective {
 public:
  Likelihood(const Design& design, CountTerms& count_terms);

  void move_to_start() override { move_to(starting_point(design_, matrix_, log_alpha_bounds())); }
  void move_to(std::span<const double> point) override;
  void step_to(std::span<const double> point) override;
  double value() override;
  double hessian(SymmetricMatrix& hessian, double* with_log_alpha) override;

 private:
  void find_gradient(std::span<const double> point);
  // Both write the coefficients' gradient and return spread_. The first is the second's limit.
  double poisson_gradient();
  double nb2_gradient();

  const Sample& sample_;
  CountTerms& count_terms_;
  DesignMatrix matrix_;
  AbsorbedFactor absorbed_;
  Doubles share_;  // of each area's rows in the mean
  Doubles mu_;
  Doubles scratch_;
  double spread_ = 0;  // the mean of log(1 + alpha * mu) / alpha
  CountTerms::Values counts_{};
  std::optional<double> value_;
};

Likelihood::Likelihood(const Design& design, CountTerms& count_terms)
    : Objective(design),
      sample_(*design.sample),
      count_terms_(count_terms),
      matrix_(design),
      absorbed_(design),
      share_(sample_.width()),
      mu_(sample_.rows()),
      scratch_(sample_.rows()) {
  for (int a = 0; a < sample_.width(); a += kLanes) {
    store(&share_[a], load(&sample_.copies[a]) / sample_.weight);
  }
}

void Likelihood::move_to(std::span<const double> point) {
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

void Likelihood::step_to(std::span<const double> point) {
  const bool scalable = design_.absorbed.empty() && std::isfinite(spread_);
  if (scalable && matrix_.rescale(point.data(), mu_.data())) {
    find_gradient(point);
  } else {
    move_to(point);
  }
}

// Given the means there.
void Likelihood::find_gradient(std::span<const double> point) {
  std::ranges::copy(point, point_.begin());
  value_.reset();
  alpha_ = std::exp(point.back());
  counts_ = count_terms_.at(point.back());
  spread_ = design_.family == Family::poisson ? poisson_gradient() : nb2_gradient();
  gradient_[dispersion()] =
      gradient_[CoefficientLayout::kIntercept] - spread_ + counts_.slope / sample_.weight;
}

double Likelihood::poisson_gradient() {
  const double* share = share_.data();
  Sum expected;
  const auto scores = [&](long first) {
    return [=, &expected, mu = &mu_[first], count = &sample_.count[first]](long a) {
      expected.add(load(share + a), load(mu + a));
      return load(share + a) * (load(mu + a) - load(count + a));
    };
  };
  matrix_.gradient(scores, gradient_.data());
  return sum(expected);
}

double Likelihood::nb2_gradient() {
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
      store(excess + a, mul_add(load(excess + a), spread, z));
      return score;
    };
  };
  matrix_.gradient(scores, gradient_.data());
  Quad log_spread{};
  for (int p = 0; p < products; ++p, excess += width) {
    const auto spread = [=](long a) {
      return reduced_log(1 + load(excess + a), all(1), load(excess + a));
    };
    log_spread += weighted_logs(width, [=](long a) { return load(share + a); }, spread, excess);
  }
  return sum(log_spread) / alpha;
}

double Likelihood::value() {
  if (value_) return *value_;
  const double alpha = alpha_;
  const long width = sample_.width();
  const double* share = share_.data();
  Quad logs{};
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

double Likelihood::hessian(SymmetricMatrix& hessian, double* with_log_alpha) {
  const double alpha = alpha_;
  Doubles weights(sample_.rows());
  double* mixed = scratch_.data();  // the score's derivative in log(alpha)
  const long width = sample_.width();
  const double* share = share_.data();
  const double* count = sample_.count.data();
  const double* mu = mu_.data();
  double* weight = weights.data();
  Sum poisson_part;
  Sum squares;
  for (long i = 0, rows = sample_.rows(); i < rows;) {
    for (long a = 0; a < width; a += kLanes, i += kLanes) {
      const Lanes y = load(count + i);
      const Lanes mean = load(mu + i);
      const Lanes shrink = 1 / mul_add(alpha, mean, 1);
      const Lanes common = load(share + a) * mean * shrink * shrink;
      store(mixed + i, alpha * common * (y - mean));
      store(weight + i, common * mul_add(alpha, y, 1));
      poisson_part += common;
      squares.add(common, mean);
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

}  // namespace

template <>
[[gnu::used]] std::unique_ptr<Objective> make_likelihood<kLanes>(const Design& design,
                                                                 CountTerms& count_terms) {
  return std::make_unique<Likelihood>(design, count_terms);
}

}  // namespace panelboot
