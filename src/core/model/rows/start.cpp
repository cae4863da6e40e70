#include "core/model/rows/start.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/exp_log.hpp"
#include "core/kernels/swept_matrix.hpp"

namespace panelboot {
namespace {

using namespace lanes;

// It only sets the weights, which any modest value keeps from resting on the largest counts.
constexpr double kGuessedAlpha = 0.05;

Doubles least_squares(const Design& design, DesignMatrix& matrix, double alpha) {
  const Sample& sample = *design.sample;
  Doubles weights(sample.rows());
  Doubles weighted(sample.rows());
  for (int year = 0; year < sample.rows(); year += sample.width()) {
    for (int a = 0; a < sample.width(); a += kLanes) {
      const int i = year + a;
      const Lanes y = load(&sample.count[i]) + 0.5;
      const Lanes weight =
          load(sample.row_copies(year) + a) * y / (sample.weight * (1 + alpha * y));
      store(&weights[i], weight);
      store(&weighted[i], weight * (load(&sample.log_exposure[i]) - log(y)));
    }
  }
  const int size = design.coefficients();
  SweptMatrix normal(size, 1e-10);
  normal.assign([&](SymmetricMatrix& gram) { matrix.gram(weights.data(), design.ridge, gram); });
  Doubles gradient(padded(size), 0);
  matrix.transposed_times(weighted.data(), gradient.data());
  for (int j = size - 1; j >= 0; --j) gradient[j] = normal.sweep(j) ? gradient[j] : 0;
  Doubles coefficients(padded(size));
  normal.times(gradient.data(), coefficients.data());
  coefficients.resize(size);
  for (int j = 0; j < size; ++j) coefficients[j] = normal.swept(j) ? coefficients[j] : 0;
  return coefficients;
}

}  // namespace

Doubles starting_point(const Design& design, DesignMatrix& matrix, Interval log_alpha_bounds) {
  const Sample& sample = *design.sample;
  const double guess = std::min(kGuessedAlpha, std::exp(log_alpha_bounds.upper));
  Doubles point = least_squares(design, matrix, guess);
  Doubles expected(sample.rows());
  matrix.predictor(point.data(), expected.data());
  exponentiate(expected);
  Sum events;
  Sum fitted;
  Sum excess_variance;
  Sum squares;
  for (int year = 0; year < sample.rows(); year += sample.width()) {
    for (int a = 0; a < sample.width(); a += kLanes) {
      const Lanes y = load(&sample.count[year + a]);
      const Lanes mu = load(&expected[year + a]);
      const Lanes shrink = 1 / (1 + guess * mu);
      const Lanes weight = load(sample.row_copies(year) + a) * shrink;
      events.add(weight, y);
      fitted.add(weight, mu);
      excess_variance.add(weight * shrink, (y - mu) * (y - mu) - y);
      squares.add(weight * shrink, mu * mu);
    }
  }
  // Logarithms of small counts are biased, so the level is set again from the counts themselves.
  point.front() += std::log(std::max(sum(events), 0.5) / sum(fitted));
  const double alpha = std::fmax(sum(excess_variance) / sum(squares), 0);
  point.push_back(std::clamp(std::log(alpha), log_alpha_bounds.lower, log_alpha_bounds.upper));
  return point;
}

}  // namespace panelboot
