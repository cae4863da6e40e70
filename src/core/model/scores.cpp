#include "core/model/scores.hpp"

#include "core/model/lanes.hpp"

namespace panelboot {

Scores& Scores::operator+=(const Scores& other) {
  deviance += other.deviance;
  observed += other.observed;
  expected += other.expected;
  absolute_residual += other.absolute_residual;
  exposure += other.exposure;
  return *this;
}

Scores score(const Sample& assessed, std::span<const double> expected) {
  using namespace lanes;
  Lanes half_deviance{};
  Lanes total_count{};
  Lanes total_expected{};
  Lanes residual{};
  Lanes exposure{};
  const int width = assessed.width();
  for (int year = 0; year < assessed.rows(); year += width) {
    for (int a = 0; a < width; a += kLanes) {
      const Lanes copies = load(&assessed.copies[a]);
      const Lanes y = load(&assessed.count[year + a]);
      const Lanes mu = load(&expected[year + a]);
      half_deviance += copies * (y * log(max(y, all(1)) / mu) - (y - mu));
      total_count += copies * y;
      total_expected += copies * mu;
      residual += copies * abs(y - mu);
      exposure += copies * load(&assessed.exposure[year + a]);
    }
  }
  return {2 * sum(half_deviance), sum(total_count), sum(total_expected), sum(residual),
          sum(exposure)};
}

}  // namespace panelboot
