#include "core/model/sample.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "core/model/examples.hpp"
#include "core/model/fitter.hpp"
#include "core/model/prediction.hpp"
#include "core/model/scaling.hpp"
#include "core/model/scores.hpp"

namespace panelboot {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

// The coefficients, alpha, objective and deviance of a fit on one standardised control.
std::vector<double> results(const Sample& sample, const std::vector<double>& control,
                            Family family) {
  Doubles column = sample.rows_of(control);
  learn_scaling(sample, {column}).standardise(column);
  const Design design{.sample = &sample, .columns = {{column}}, .family = family};
  const Fit fit = fit_model(design, {});
  std::vector<double> values = fit.coefficients;
  values.push_back(fit.alpha);
  values.push_back(fit.attempts.back().objective);
  values.push_back(score(sample, expected_counts(design, fit.coefficients)).deviance);
  return values;
}

TEST(Sample, ARaggedWeightedPanelIsItsPresentRows) {
  constexpr int areas = 23;
  Generator generator(1);
  std::vector<double> weights(areas);
  for (double& weight : weights) weight = 0.1 + 2 * generator.uniform();
  Outcomes panel{areas};
  Outcomes listed;
  std::vector<double> control;
  std::vector<double> listed_control;
  std::vector<double> listed_weights;
  for (int row = 0; row < 3 * areas; ++row) {
    const bool absent = row % areas == 0 || row == 1 || generator.below(4) == 0;
    panel.count.push_back(absent ? kMissing : negative_binomial(generator, 9, 0.3));
    panel.exposure.push_back(absent ? 0 : 1 + generator.uniform());
    control.push_back(absent ? kMissing : 1e6 + normal(generator));
    if (absent) continue;
    ++listed.areas;
    listed.count.push_back(panel.count.back());
    listed.exposure.push_back(panel.exposure.back());
    listed_control.push_back(control.back());
    listed_weights.push_back(weights[row % areas]);
  }
  Sample ragged(panel, std::vector(areas, 1.0), {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}});
  ragged.reweigh(weights);
  const Sample rows(listed, listed_weights, training_years(1));
  EXPECT_NEAR(ragged.weight, rows.weight, 1e-12);
  for (const Family family : {Family::poisson, Family::nb2}) {
    EXPECT_THAT(results(ragged, control, family),
                Pointwise(DoubleNear(1e-6), results(rows, listed_control, family)));
  }
}

TEST(Sample, ACellTakesItsFirstPresentRow) {
  const Outcomes outcomes{3, {kMissing, kMissing, 1, kMissing, 2, 3}, std::vector(6, 1.0)};
  const Sample sample(outcomes, std::vector(3, 1.0), training_years(2));
  ASSERT_EQ(sample.distinct_areas, 2);
  const Doubles cells = sample.cells_of(std::vector{0.0, 1.0, 2.0, 3.0, 4.0, 5.0});
  EXPECT_EQ(cells[0], 4);
  EXPECT_EQ(cells[1], 2);
  EXPECT_FALSE(sample.present(0));
  EXPECT_TRUE(sample.present(1));
}

TEST(Design, DecodesItsCoefficientsAndThoseOfANestedFit) {
  const Design design{.training_years = 3, .columns = {{}}, .factors = {{{}, 4, 1, true}}};
  const std::vector<double> fit{9, 1, 2, 7, 0.5, 3, 4};
  EXPECT_THAT(design.year_effects(fit), testing::ElementsAre(0, 1, 2));
  EXPECT_EQ(design.layout().columns.of(fit)[0], 7);
  EXPECT_THAT(design.level_effects(0, fit), testing::ElementsAre(0.5, 0, 3, 7));
  EXPECT_THAT(design.level_effects(0, std::span(fit).first(4)), testing::Each(0));
}

// A band with no training events can be given any mean, however far from its counts.
TEST(Scores, AreFiniteForAnyFiniteMean) {
  for (const double y : {0.0, 1.0, 7.0, 1e6}) {
    const Sample sample({1, {y}, {1}}, std::vector{1}, {SampleYear{}});
    for (const double mu : {1e-300, 1e-20, 0.3, 1e7, 1e17, 1e300}) {
      const double expected = 2 * ((y > 0 ? y * (std::log(y) - std::log(mu)) : 0) - (y - mu));
      EXPECT_NEAR(score(sample, Doubles(sample.rows(), mu)).deviance, expected, 1e-14 * expected)
          << y << ", " << mu;
    }
  }
}

}  // namespace
}  // namespace panelboot
