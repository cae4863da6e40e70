#include "core/model/scores.hpp"

#include "core/kernels/exp_log.hpp"

namespace panelboot {
namespace {

using namespace lanes;

Lanes row_deviance(Lanes y, Lanes mu) {
  const Lanes positive = max(y, all(1));
  const Lanes half = y * log_ratio(positive, mu, positive - mu) - (y - mu);
  // What is left of an exact fit is the solver's tolerance, which must not decide anything.
  return abs(y - mu) <= 1e-7 * y ? Lanes{} : 2 * half;
}

}  // namespace

Scores& Scores::operator+=(const Scores& other) {
  deviance += other.deviance;
  observed += other.observed;
  expected += other.expected;
  absolute_residual += other.absolute_residual;
  exposure += other.exposure;
  return *this;
}

Scores score(const Sample& assessed, std::span<const double> expected) {
  Lanes deviance{};
  Lanes total_count{};
  Lanes total_expected{};
  Lanes residual{};
  Lanes exposure{};
  const int width = assessed.width();
  for (int year = 0; year < assessed.rows(); year += width) {
    for (int a = 0; a < width; a += kLanes) {
      const Lanes copies = load(assessed.row_copies(year) + a);
      const Lanes y = load(&assessed.count[year + a]);
      const Lanes mu = load(&expected[year + a]);
      deviance += copies * row_deviance(y, mu);
      total_count += copies * y;
      total_expected += copies * mu;
      residual += copies * abs(y - mu);
      exposure += copies * load(&assessed.exposure[year + a]);
    }
  }
  return {sum(deviance), sum(total_count), sum(total_expected), sum(residual), sum(exposure)};
}

Doubles row_deviances(const Sample& assessed, std::span<const double> expected) {
  Doubles deviances(assessed.rows());
  for (int year = 0; year < assessed.rows(); year += assessed.width()) {
    for (int a = 0; a < assessed.width(); a += kLanes) {
      const Lanes own = row_deviance(load(&assessed.count[year + a]), load(&expected[year + a]));
      store(&deviances[year + a], load(assessed.row_copies(year) + a) > 0 ? own : Lanes{});
    }
  }
  return deviances;
}

}  // namespace panelboot
