#include "core/model/fitter.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/model/examples.hpp"
#include "core/model/prediction.hpp"
#include "core/model/rank.hpp"
#include "core/model/scaling.hpp"

namespace panelboot {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

Sample one_year(const std::vector<double>& counts, std::vector<int> copies = {}) {
  copies.resize(counts.size(), 1);
  return {{static_cast<int>(counts.size()), counts, std::vector<double>(counts.size(), 1)},
          copies,
          training_years(1)};
}

class EitherSolver : public testing::TestWithParam<Solver> {
 protected:
  SolverOptions options{.method = GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Fitter, EitherSolver, testing::Values(Solver::newton, Solver::lbfgsb),
                         [](const auto& solver) {
                           return solver.index == 0 ? "newton" : "lbfgsb";
                         });

// McCullagh and Nelder's ship damage incidents, against Stata's nbreg.
TEST_P(EitherSolver, GivesThePublishedShipsFit) {
  const std::vector<double> accidents{0, 0, 3, 4, 6, 18, 11, 39, 29, 58, 53, 12, 44, 18, 1, 1,  0,
                                      1, 6, 2, 1, 0, 0,  0,  0,  2,  11, 4,  0,  7,  7,  5, 12, 1};
  const std::vector<double> months{127,   63,    1095, 1095,  1512, 3353, 2244, 44882, 17176,
                                   28609, 20370, 7064, 13099, 7117, 1179, 552,  781,   676,
                                   783,   1948,  274,  251,   105,  288,  192,  349,   1208,
                                   2051,  45,    789,  437,   1157, 2161, 542};
  const std::vector<double> built{1, 1, 2, 2, 3, 3, 4, 1, 1, 2, 2, 3, 3, 4, 1, 1, 2,
                                  2, 3, 3, 4, 1, 1, 2, 2, 3, 3, 4, 1, 2, 2, 3, 3, 4};
  const std::vector<double> later{0, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1, 1, 0, 1, 0,
                                  1, 0, 1, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 0, 1, 1};
  const int ships = static_cast<int>(accidents.size());
  const Sample sample({ships, accidents, months}, std::vector<int>(ships, 1), training_years(1));
  const Doubles built_rows = sample.rows_of(built);
  const Doubles later_rows = sample.rows_of(later);
  const Fit fit = fit_model({&sample, 1, {{built_rows}, {later_rows}}}, options);
  ASSERT_TRUE(fit.converged);
  EXPECT_THAT(fit.coefficients,
              Pointwise(DoubleNear(2e-6), {-6.5908639034, 0.2850376255, 0.1712700354}));
  EXPECT_NEAR(fit.alpha, 0.2457422083, 2e-6);
  EXPECT_NEAR(-ships * fit.attempts.back().objective, -82.4911561246, 1e-8);
}

// Student's yeast cells, against MASS.
TEST_P(EitherSolver, TakesCopiesAsWeights) {
  const Sample sample = one_year({0, 1, 2, 3, 4, 5}, {213, 128, 37, 18, 3, 1});
  const Fit fit = fit_model({&sample}, options);
  EXPECT_NEAR(fit.coefficients[0], -0.38199, 1e-5);
  EXPECT_NEAR(1 / fit.alpha, 3.586087, 1e-4);
}

TEST_P(EitherSolver, ConvergesOnUnderDispersedCounts) {
  for (const Sample& sample : {one_year({9, 10, 11}, {20, 20, 20}), one_year({10}, {60})}) {
    const Fit fit = fit_model({&sample}, options);
    EXPECT_TRUE(fit.converged);
    EXPECT_TRUE(fit.at_poisson_limit());
    EXPECT_NEAR(fit.coefficients[0], std::numbers::ln10, 1e-7);
  }
}

TEST_P(EitherSolver, ConvergesOnLargeCountsWithAnUnscaledControl) {
  Example example(5, 8000, 0.02);
  for (double& x : example.by_row) x = 5000 + 800 * x;
  EXPECT_TRUE(fit_model(example.design, {}).converged);
  learn_scaling(example.sample, {example.by_row}).standardise(example.by_row);  // as studies do
  EXPECT_TRUE(fit_model(example.design, options).converged);
}

TEST_P(EitherSolver, FitsPoissonMeansExactly) {
  const Sample sample = one_year({0, 1, 50, 3, 900, 12, 7, 7});
  const std::vector<Level> group{0, 0, 0, 0, 1, 1, 1, 1};
  const Fit fit = fit_model({&sample, 1, {}, {{group, 2}}, {}, Family::poisson}, options);
  EXPECT_THAT(fit.coefficients,
              Pointwise(DoubleNear(1e-7), {std::log(54.0 / 4), std::log(926.0 / 54)}));
  EXPECT_EQ(fit.alpha, 0);
}

std::vector<Fit> path(const Design& design, const SolverOptions& options) {
  CountTerms terms(*design.sample);
  Design baseline = design;
  baseline.factors.clear();
  // One lambda_max for either solver, so that their objectives can be compared.
  const Fit exact = fit_model(baseline, {});
  const double lambda_max = Fitter(design, terms, {}, &exact).largest_factor_slope();
  std::vector<Fit> fits{Fitter(baseline, terms, options).fit()};
  Fitter fitter(design, terms, options, &fits.front());
  for (const double ratio : {1.0001, 0.5, 0.1, 0.01, 0.0}) {
    fits.push_back(fitter.fit(ratio * lambda_max));
  }
  return fits;
}

TEST(Fitter, SolversAgreeOnFullRankPaths) {
  for (const auto& [mean, alpha] : {std::pair{0.7, 1.0}, {15, 0.2}, {900, 0.01}}) {
    const Example example(6, mean, alpha);
    const auto newton = path(example.design, {.method = Solver::newton});
    const auto registered = path(example.design, {.method = Solver::lbfgsb});
    for (std::size_t i = 0; i < newton.size(); ++i) {
      ASSERT_TRUE(registered[i].converged);
      EXPECT_THAT(newton[i].coefficients, Pointwise(DoubleNear(2e-5), registered[i].coefficients));
      EXPECT_NEAR(newton[i].alpha / registered[i].alpha, 1, 1e-4);
      EXPECT_LE(newton[i].attempts.back().objective,
                registered[i].attempts.back().objective + 1e-13);
    }
  }
}

TEST(Fitter, LambdaMaxIsWhereTheFirstStepIsReleased) {
  Example example(7, 15, 0.2);
  example.design.factors[1].ordered = true;
  const auto fits = path(example.design, {});
  const auto steps = [&](int i) {
    return std::vector(fits[i].coefficients.begin() + example.design.layout().factors[0].first,
                       fits[i].coefficients.end());
  };
  EXPECT_THAT(steps(1), testing::Each(0));
  EXPECT_THAT(steps(2), testing::Contains(testing::Ne(0)));
}

TEST_P(EitherSolver, PenalisesOnlyOrderedFactors) {
  const Example example(7, 15, 0.2);
  CountTerms terms(example.sample);
  const Fit fit = Fitter(example.design, terms, options).fit(100);
  EXPECT_TRUE(fit.converged);
  EXPECT_THAT(example.design.level_effects(0, fit.coefficients), testing::Each(0));
  EXPECT_NE(example.design.level_effects(1, fit.coefficients)[1], 0);
}

TEST(Fitter, NewtonNeedsNoHelpOnAwkwardProblems) {
  Generator generator(8);
  for (int trial = 0; trial < 400; ++trial) {
    const double mean = std::exp(-3.5 + 16 * generator.uniform());
    const double alpha = trial % 3 == 0 ? 0 : std::exp(-10 + 12 * generator.uniform());
    Example example(trial, mean, alpha);
    if (trial % 4 == 1) std::ranges::replace(example.band, 1, 3);  // an empty band
    if (trial % 4 == 2) example.design.factors[1] = example.design.factors[0];
    if (trial % 8 == 2) example.design.ridge = {};
    for (const Fit& fit : path(example.design, {})) {
      ASSERT_EQ(fit.attempts.size(), 1) << trial << ": " << mean << ", " << alpha;
      // Without a ridge, a level with no events has no finite optimum to settle on.
      if (trial % 8 != 2) {
        ASSERT_EQ(fit.attempts[0].termination, Termination::tolerance) << trial;
      }
      ASSERT_LE(fit.attempts[0].projected_gradient, 1e-7);
    }
  }
}

TEST_P(EitherSolver, ConvergesAlongAPathWithNoEvents) {
  Example example(10, 1, 0.1);
  std::ranges::fill(example.sample.count, 0.0);
  for (const Fit& fit : path(example.design, options)) {
    EXPECT_TRUE(fit.converged);
    EXPECT_EQ(fit.attempts.front().termination, Termination::tolerance);
    EXPECT_GT(fit.coefficients.front(), -40);
  }
}

TEST(Fitter, TheRidgeSharesAliasedEffectsEqually) {
  Example example(9, 500, 0.02);
  example.design.factors[1] = example.design.factors[0];
  const auto fits = path(example.design, {});
  for (std::size_t i = 1; i < fits.size(); ++i) {
    const double* steps = &fits[i].coefficients[example.design.layout().factors[0].first];
    for (int j = 0; j < 4; ++j) EXPECT_NEAR(steps[j], steps[4 + j], 1e-7) << i;
  }
}

TEST(Fitter, ArchivesEveryAttemptOfAFitThatFails) {
  Example example(10, 15, 0.2);
  const Fit cut_short = fit_model(example.design, {.method = Solver::lbfgsb, .max_iterations = 1});
  EXPECT_FALSE(cut_short.converged);
  ASSERT_EQ(cut_short.attempts.size(), 2);
  EXPECT_EQ(cut_short.attempts[1].termination, Termination::iteration_limit);

  example.by_row[3] = kMissing;
  const Fit broken = fit_model(example.design, {});
  EXPECT_FALSE(broken.converged);
  ASSERT_EQ(broken.attempts.size(), kMostAttempts);
  EXPECT_EQ(broken.attempts[0].termination, Termination::not_finite);
}

TEST(Scaling, CountsCopiesAndDropsConstants) {
  const Sample sample = one_year({0, 0}, {1, 3});
  const Scaling scaling = learn_scaling(sample, {sample.rows_of(std::vector{5.0, 1.0})});
  EXPECT_DOUBLE_EQ(scaling.mean, 2);
  EXPECT_DOUBLE_EQ(scaling.deviation, std::numbers::sqrt3);
  EXPECT_TRUE(learn_scaling(sample, {sample.rows_of(std::vector{0.1, 0.1})}).dropped());
}

TEST(Scaling, DoesNotDependOnTheUnit) {
  const Sample sample = one_year({0, 0}, {1, 3});
  for (const double unit : {1e-300, 1e-180, 1e180, 1e307}) {
    Doubles values = sample.rows_of(std::vector{5 * unit, unit});
    learn_scaling(sample, {values}).standardise(values);
    EXPECT_NEAR(values[0], std::numbers::sqrt3, 1e-15) << unit;
  }
  EXPECT_FALSE(learn_scaling(sample, {sample.rows_of(std::vector{HUGE_VAL, 1.0})}).dropped());
}

TEST(Rank, SeesAliasedAndEmptyLevelsButNotDroppedColumns) {
  Example example(11, 15, 0.2);
  std::ranges::fill(example.by_row, 0);
  EXPECT_TRUE(RankTest(example.design).full());
  std::ranges::replace(example.band, 0, 1);
  EXPECT_FALSE(RankTest(example.design).full());
  EXPECT_TRUE(RankTest(example.design).full({false, true, true, true, true, true}));
  example.design.factors = {example.design.factors[1], example.design.factors[1]};
  EXPECT_FALSE(RankTest(example.design).full());
}

}  // namespace
}  // namespace panelboot
