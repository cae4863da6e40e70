#include "core/kernels/exp_log.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "core/resampling/generator.hpp"
#include "core/resampling/interval.hpp"

namespace panelboot {
namespace {

constexpr double kUlp = std::numeric_limits<double>::epsilon();

TEST(Lanes, MatchTheStandardLibrary) {
  Generator generator(1);
  for (int i = 0; i < 20000; ++i) {
    const double x = (2 * generator.uniform() - 1) * (i % 2 == 0 ? 700 : 2);
    const double y = std::exp(x);
    ASSERT_NEAR(lanes::exp(lanes::all(x))[i % kLanes], y, 3 * kUlp * y) << x;
    ASSERT_NEAR(lanes::log(lanes::all(y))[0], std::log(y), 4 * kUlp * std::abs(x)) << y;
    const double z = i % 4 == 1 ? -generator.uniform() : y;
    ASSERT_NEAR(lanes::log1p(lanes::all(z))[0], std::log1p(z), 4 * kUlp * std::abs(std::log1p(z)));
  }
  EXPECT_TRUE(std::isnan(lanes::exp(lanes::all(kMissing))[0]));
}

template <std::size_t Degree>
void expect_exact_within_reach(lanes::ExpSeries<Degree> series) {
  for (int i = -100; i <= 100; ++i) {
    const double x = series.kReach * i / 100;
    ASSERT_NEAR(series(lanes::all(x))[0], std::exp(x), 2 * kUlp) << x;
  }
}

TEST(Lanes, SeriesOfExpAreExactWithinTheirReach) {
  expect_exact_within_reach(lanes::ExpSeries<3>{});
  expect_exact_within_reach(lanes::ExpSeries<6>{});
  expect_exact_within_reach(lanes::ExpSeries<11>{});
}

}  // namespace
}  // namespace panelboot
