#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <ranges>

#include "core/resampling/inference.hpp"
#include "core/resampling/quantiles.hpp"
#include "core/resampling/scheme.hpp"

namespace panelboot {
namespace {

Replicates one_to(int n) {
  std::vector<double> values(n);
  std::ranges::iota(values | std::views::reverse, 1);
  return Replicates(values);
}

// The mean of `data` in each of a scheme's samples.
std::vector<double> means(const Scheme& scheme, const std::vector<double>& data) {
  std::vector<double> values(scheme.count());
  for (std::int64_t i = 0; i < scheme.count(); ++i) {
    const std::vector<double> weights = scheme.weights(i);
    values[i] = std::inner_product(weights.begin(), weights.end(), data.begin(), 0.0) /
                std::reduce(weights.begin(), weights.end());
  }
  return values;
}

TEST(Quantiles, AreThoseOfR) {
  EXPECT_NEAR(student_quantile(1, 0.975), 12.706204736174694, 1e-12);
  EXPECT_NEAR(student_quantile(2, 0.975), 4.302652729749462, 1e-13);
  EXPECT_NEAR(student_quantile(8, 0.975), 2.306004135204166, 1e-13);
  EXPECT_NEAR(student_quantile(47, 0.995), 2.684555617866524, 1e-12);
  EXPECT_NEAR(student_quantile(5, 0.05), -2.015048373333023, 1e-13);
  EXPECT_NEAR(student_quantile(2000, 0.975), 1.9611508260994377, 1e-12);
  EXPECT_NEAR(student_quantile(2001, 0.975), 1.9611502326224413, 1e-14);
  EXPECT_NEAR(student_quantile(2001, 0.99995), 3.8984497273517853, 1e-13);
  EXPECT_NEAR(student_quantile(99999, 0.975), 1.959987707771844, 1e-11);
  EXPECT_NEAR(normal_quantile(0.975), 1.959963984540054, 1e-14);
  EXPECT_NEAR(normal_quantile(1e-10), -6.361340902404056, 1e-14);
  EXPECT_TRUE(std::isnan(student_quantile(0, 0.975)));
}

TEST(Replicates, InterpolateLikeNumPy) {
  const Replicates five({8, 1, 4, 2, 16});
  EXPECT_NEAR(five.percentile(0.9).lower, 1.2, 1e-14);
  EXPECT_NEAR(five.percentile(0.9).upper, 14.4, 1e-14);
  EXPECT_EQ(five.median(), 4);
  EXPECT_DOUBLE_EQ(five.standard_deviation(), std::sqrt(37.2));
  EXPECT_EQ(Replicates({3.0}).percentile(0.95).upper, 3);
}

TEST(Replicates, AreMissingWithoutValuesToOrder) {
  EXPECT_TRUE(std::isnan(Replicates().percentile(0.95).lower));
  EXPECT_TRUE(std::isnan(Replicates().standard_deviation()));
  EXPECT_TRUE(std::isnan(Replicates({1, kMissing}).mean()));
}

TEST(Replicates, KeepTheirSpreadAtAnyScale) {
  EXPECT_DOUBLE_EQ(Replicates({1e300, 2e300, 3e300}).standard_deviation(), 1e300);
  EXPECT_EQ(Replicates(std::vector(9999, 0.1)).standard_deviation(), 0);
}

TEST(Replicates, WaysThatReachTheLevelExactlyCount) {
  const Interval interval = Replicates({3, 1, 2}, {1, 1, 38}).percentile(0.95);
  EXPECT_EQ(interval.lower, 1);
  EXPECT_EQ(interval.upper, 2);
}

TEST(Replicates, MonteCarloRangeOfAMedianIsTheTextbookOne) {
  const Interval range = one_to(100).monte_carlo(0).lower;
  EXPECT_EQ(range.lower, 40);
  EXPECT_EQ(range.upper, 61);
}

TEST(Replicates, FewDrawsCannotBoundATail) {
  const MonteCarloRanges ranges = one_to(39).monte_carlo(0.95);
  EXPECT_TRUE(std::isnan(ranges.lower.lower));
  EXPECT_EQ(ranges.lower.upper, 4);
  EXPECT_EQ(ranges.upper.lower, 36);
  EXPECT_TRUE(std::isnan(ranges.upper.upper));
  EXPECT_EQ(fewest_replicates(0.95), 39);
  EXPECT_EQ(fewest_replicates(0.9), 19);
  EXPECT_EQ(fewest_replicates(0.97), 66);
}

// R: t.test(c(1, 2, 4, 8, 16))
TEST(Inference, OfAMeanIsTheTextbookTInterval) {
  const std::vector<double> data{1, 2, 4, 8, 16};
  const Exact exact(5);
  std::vector<double> ways(exact.count());
  for (std::int64_t i = 0; i < exact.count(); ++i) ways[i] = exact.ways(i);
  const Inference made =
      infer(6.2, Replicates(means(exact, data), ways), means(LeaveOneOut(5), data), 5, 0.95);
  const double half = 2.776445105197793 * std::sqrt(37.2 / 5);
  EXPECT_NEAR(made.bias, 0, 1e-14);
  EXPECT_NEAR(made.t.ends.upper, 6.2 + half, 1e-12);
  EXPECT_NEAR(made.jackknife.ends.lower, 6.2 - half, 1e-12);
  EXPECT_GT(made.bca.ends.upper, made.percentile.ends.upper);  // the data are skewed upwards

  const Replicates reweighted(means(Reweighting(1, 5, 40000), data));
  EXPECT_NEAR(reweighted_interval(6.2, reweighted, 5, 0.95).upper, 6.2 + half, 0.02 * half);
}

TEST(Inference, MonteCarloRangesHoldTheExactValuesAtTheirLevel) {
  const std::vector<double> data{1, 2, 4, 8, 16};
  int means_held = 0;
  int spreads_held = 0;
  for (int seed = 0; seed < 400; ++seed) {
    const Replicates draws(means(Draws(seed, 5, 199), data));
    means_held += draws.mean_range().contains(6.2);
    spreads_held += draws.standard_deviation_range().contains(std::sqrt(37.2 * 4 / 25));
  }
  EXPECT_NEAR(means_held, 380, 13);  // three binomial standard deviations
  EXPECT_NEAR(spreads_held, 380, 13);
}

TEST(Inference, SaysWhyAnIntervalDoesNotExist) {
  const auto reason = [](double value, const std::vector<double>& left_out) {
    const IntervalOrReason bca = infer(value, one_to(99), left_out, 3, 0.95).bca;
    EXPECT_EQ(bca.reason.empty(), !std::isnan(bca.ends.lower));
    return bca.reason;
  };
  EXPECT_EQ(reason(50, {1, 2, 4}), "");
  EXPECT_EQ(reason(0, {1, 2, 4}), "every replicate lies on one side of the value");
  EXPECT_EQ(reason(50, {0.1, 0.1, 0.1}), "the value is the same whichever cluster is left out");
  EXPECT_EQ(reason(50, {1, kMissing, 4}), "the statistic fails without some cluster");
  EXPECT_EQ(reason(50, {}), "the clusters have not each been left out");
  EXPECT_EQ(infer(1, one_to(9), {}, 1, 0.95).t.reason, "there is only one cluster");
  EXPECT_EQ(infer(1, {}, {}, 3, 0.95).basic.reason, "no replicate is complete");
}

}  // namespace
}  // namespace panelboot
