#include "core/resampling/quantiles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/missing.hpp"

namespace panelboot {
namespace {

// Where a rising function reaches `target`, by bisection.
template <class Function>
double reaching(double target, double low, double high, Function rising) {
  for (int step = 0; step < 64; ++step) {
    const double middle = (low + high) / 2;
    (rising(middle) < target ? low : high) = middle;
  }
  return high;
}

// P(|T| < sqrt(n) tan(angle)) for n degrees of freedom. In the angle the density is proportional to
// cos^(n-1), whose integral by parts is a finite sum.
double student_central(int n, double angle) {
  const double sine = std::sin(angle);
  const bool odd = n % 2 == 1;
  double term = odd ? std::cos(angle) : 1;
  double sum = 0;
  for (int k = odd ? 3 : 2; k <= n; k += 2) {
    sum += term;
    term -= term * (sine * sine * (k - 1) + 1) / k;
  }
  return odd ? 2 * (angle + sine * sum) / std::numbers::pi : sine * sum;
}

// Fisher's expansion in 1 / n (Abramowitz and Stegun, 26.7.5). Beyond kManyDegrees it is nearer
// than that long sum's rounding.
constexpr int kManyDegrees = 2000;

double student_from_normal(double n, double z) {
  const double s = z * z;
  const double first = (s + 1) / 4;
  const double second = ((5 * s + 16) * s + 3) / 96;
  const double third = (((3 * s + 19) * s + 17) * s - 15) / 384;
  const double fourth = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
  return z * (1 + (first + (second + (third + fourth / n) / n) / n) / n);
}

}  // namespace

double normal_probability(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double normal_quantile(double probability) {
  if (!(probability > 0 && probability < 1)) return kMissing;
  if (probability == 0.5) return 0;
  const double tail = std::min(probability, 1 - probability);
  return std::copysign(reaching(tail, -40, 0, normal_probability), probability - 0.5);
}

double student_quantile(int degrees_of_freedom, double probability) {
  if (degrees_of_freedom < 1 || !(probability > 0 && probability < 1)) return kMissing;
  if (degrees_of_freedom > kManyDegrees) {
    return student_from_normal(degrees_of_freedom, normal_quantile(probability));
  }
  const double angle = reaching(std::abs(2 * probability - 1), 0, std::numbers::pi / 2,
                                [&](double at) { return student_central(degrees_of_freedom, at); });
  return std::copysign(std::sqrt(degrees_of_freedom) * std::tan(angle), probability - 0.5);
}

}  // namespace panelboot
