#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "core/fusion/refit.hpp"
#include "core/fusion/repeats.hpp"
#include "core/resampling/distributions.hpp"

namespace panelboot::fusion {
namespace {

using enum Eligibility;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

// One feature, whose scores above 10 raise the rate. It trains on 2001-2002 and assesses 2003.
struct Example {
  // Areas are dealt to the regions in turn.
  Example(const std::vector<double>& scores, int regions, int bands) {
    protocol.cohort.columns.count = "count";
    protocol.cohort.columns.exposure = "exposure";
    protocol.first_year = 2001;
    protocol.last_year = 2003;
    protocol.assessment_years = {2003};
    protocol.controls = {"control"};
    protocol.history = {1, 20};
    protocol.features = {{"score"}};
    protocol.bands = {bands, 1};
    protocol.penalty = {{1, 0.3, 0.03, 0}, 1e-6, 1e-7};
    protocol.tuning = {3, 0.005};
    cohort.regions.resize(regions);
    cohort.years = {2001, 2002, 2003};
    Generator generator(1);
    for (const double score : scores) {
      cohort.areas.push_back({.region = static_cast<int>(cohort.areas.size()) % regions});
      for (int t = 0; t < 3; ++t) {
        const double exposure = 1 + generator.uniform();
        column("score").push_back(score);
        column("control").push_back(normal(generator));
        column("exposure").push_back(exposure);
        column("count").push_back(
            negative_binomial(generator, exposure * (score > 10 ? 90 : 50), 0.05));
      }
    }
  }

  std::vector<double>& column(const std::string& name) { return cohort.columns[name].values; }

  void duplicate_areas_of(int region) {
    for (std::size_t a = 0, areas = cohort.areas.size(); a < areas; ++a) {
      if (cohort.areas[a].region != region) continue;
      cohort.areas.push_back(cohort.areas[a]);
      for (auto& [name, of_name] : cohort.columns) {
        for (int t = 0; t < 3; ++t) of_name.values.push_back(of_name.values[3 * a + t]);
      }
    }
  }

  FoldResult refit(const std::vector<double>& weights, SchemeKind kind = SchemeKind::draws) const {
    const Panel panel(protocol, cohort);
    return Refitter(panel).refit(temporal_fold(panel, 2003, weights, kind));
  }

  Protocol protocol;
  Cohort cohort;
};

std::vector<double> one_to(int n) {
  std::vector<double> scores(n);
  std::ranges::iota(scores, 1);
  return scores;
}

TEST(Bands, KeepTiesTogetherAndEmptyBandsInPlace) {
  std::vector<double> scores(13, 1);
  scores.resize(16, 5);
  const auto [outcome, fits] = Example(scores, 2, 10).refit({1, 1});
  EXPECT_THAT(fits.learned.features[0].cutpoints, ElementsAre(1, 1, 1, 1, 1, 1, 1, 1, 5));
  EXPECT_THAT(fits.support[0].areas, ElementsAre(0, 3, 0, 0, 0, 0, 0, 0, 0, 13));
  ASSERT_TRUE(outcome.complete());
  EXPECT_EQ(outcome.effects[0].size(), 10);
  EXPECT_FALSE(outcome.models[kDE].full_rank);
  EXPECT_TRUE(outcome.models[kB].full_rank);
}

// In floating point, 3 * 0.1 * 10 is above 3.
TEST(Bands, AreCutAtWholePositions) {
  for (int n = 2; n <= 133; ++n) {
    const FoldFits fits = Example(one_to(n), 2, 10).refit({1, 1}).fits;
    for (int j = 1; j < 10; ++j) {
      int position = 1;
      while (10 * position < j * n) ++position;
      ASSERT_EQ(fits.learned.features[0].cutpoints[j - 1], position) << n;
    }
  }
}

TEST(Bands, CountCopiesOnlyIfAskedButKnotsAlwaysDo) {
  Example example(one_to(9), 3, 3);
  const LearnedFeature distinct = example.refit({2, 1, 0}).fits.learned.features[0];
  EXPECT_THAT(distinct.cutpoints, ElementsAre(2, 5));  // of 1 2 4 5 7 8
  // numpy.quantile of two years of 1 1 2 4 4 5 7 7 8
  EXPECT_THAT(distinct.knots, Pointwise(DoubleNear(1e-12), {1.0, 10.0 / 3, 17.0 / 3, 8.0}));
  example.protocol.bands = {4, 1, /*count_copies=*/true};
  EXPECT_THAT(example.refit({2, 1, 0}).fits.learned.features[0].cutpoints, ElementsAre(2, 4, 7));
  EXPECT_THAT(example.refit({1, 2, 0}).fits.learned.features[0].cutpoints, ElementsAre(2, 5, 7));
}

TEST(Spline, LosesAColumnForEachRepeatedKnot) {
  const auto columns = [](const std::vector<double>& scores) {
    return Example(scores, 2, 2).refit({1, 1}).outcome.models[kSmooth].effective_coefficients;
  };
  EXPECT_EQ(columns({1, 2, 3, 4, 5, 6, 7, 8}), 3);
  EXPECT_EQ(columns({1, 1, 1, 1, 5, 6, 7, 8}), 2);
  EXPECT_EQ(columns({1, 1, 1, 1, 1, 1, 7, 8}), 1);
  EXPECT_EQ(columns({1, 1, 1, 1, 1, 1, 1, 1}), 0);
}

TEST(Copies, GiveTheFitsOfDuplicatedRows) {
  Example example(one_to(36), 3, 4);
  example.protocol.bands.count_copies = true;
  const FoldOutcome weighted = example.refit({2, 1, 0}).outcome;
  example.duplicate_areas_of(0);
  const FoldOutcome duplicated = example.refit({1, 1, 0}).outcome;

  ASSERT_TRUE(weighted.complete());
  EXPECT_EQ(weighted.selected, duplicated.selected);
  EXPECT_THAT(weighted.effects[0], Pointwise(DoubleNear(1e-6), duplicated.effects[0]));
  for (std::size_t i = 0; i < weighted.ratios.size(); ++i) {
    EXPECT_NEAR(weighted.ratios[i].inner_deviance / duplicated.ratios[i].inner_deviance, 1, 1e-6);
  }
  for (const Model model : kModels) {
    const ModelOutcome& one = weighted.models[model];
    const ModelOutcome& other = duplicated.models[model];
    EXPECT_NEAR(one.scores.deviance / other.scores.deviance, 1, 1e-6);
    EXPECT_NEAR(one.scores.absolute_error() / other.scores.absolute_error(), 1, 1e-6);
    EXPECT_NEAR(one.alpha / other.alpha, 1, 1e-5);
  }
}

TEST(Copies, AddNoSupport) {
  const Example example(one_to(36), 3, 4);
  const BandSupport twice = example.refit({2, 1, 0}).fits.support[0];
  EXPECT_THAT(twice.areas, ElementsAre(6, 6, 6, 6));
  EXPECT_EQ(twice.events, example.refit({1, 1, 0}).fits.support[0].events);
}

TEST(Copies, OfARegionAreNeverOnBothSidesOfASplit) {
  using Blocks = std::vector<std::vector<int>>;
  const Example example(one_to(36), 6, 4);
  const Panel panel(example.protocol, example.cohort);
  const Fold fold = temporal_fold(panel, 2003, std::vector<double>{1, 0, 3, 1, 0, 1});
  EXPECT_EQ(deal_blocks(panel, fold), (Blocks{{0, 5}, {2}, {3}}));
  const Fold inner = without_block(panel, fold, std::vector{2});
  EXPECT_THAT(inner.training, ElementsAre(1, 0, 0, 1, 0, 1));
  EXPECT_THAT(inner.assessed, ElementsAre(0, 0, 3, 0, 0, 0));
  EXPECT_EQ(Example(one_to(36), 3, 4).refit({0, 3, 0}).outcome.status, FoldStatus::too_few_regions);
}

TEST(Weights, LeaveCutpointsKnotsAndSupportAsTheCohortHasThem) {
  Example example(one_to(36), 3, 4);
  example.protocol.bands.count_copies = true;
  const FoldFits plain = example.refit({1, 1, 1}).fits;
  const FoldFits weighted = example.refit({2.5, 0.1, 0.4}, SchemeKind::weights).fits;
  EXPECT_EQ(weighted.learned.features[0].cutpoints, plain.learned.features[0].cutpoints);
  EXPECT_EQ(weighted.learned.features[0].knots, plain.learned.features[0].knots);
  EXPECT_EQ(weighted.support[0].events, plain.support[0].events);
  EXPECT_NE(weighted.learned.rate, plain.learned.rate);
}

TEST(Weights, MatterOnlyInTheirRatios) {
  const Example example(one_to(36), 3, 4);
  const FoldOutcome one = example.refit({2.5, 0.1, 0.4}, SchemeKind::weights).outcome;
  const FoldOutcome thrice = example.refit({7.5, 0.3, 1.2}, SchemeKind::weights).outcome;
  EXPECT_THAT(one.de_effects[0], Pointwise(DoubleNear(1e-7), thrice.de_effects[0]));
  EXPECT_NEAR(thrice.models[kF].scores.deviance / one.models[kF].scores.deviance, 3, 1e-6);
}

void expect_same_bits(const FoldResult& one, const FoldResult& other) {
  ASSERT_EQ(one.outcome.status, other.outcome.status);
  if (!one.outcome.complete()) return;
  for (std::size_t i = 0; i < one.outcome.ratios.size(); ++i) {
    EXPECT_EQ(one.outcome.ratios[i].inner_deviance, other.outcome.ratios[i].inner_deviance);
  }
  for (const Model model : kModels) {
    EXPECT_EQ(one.fits.of(model, 1).coefficients, other.fits.of(model, 1).coefficients);
    EXPECT_EQ(one.outcome.models[model].scores.deviance,
              other.outcome.models[model].scores.deviance);
    EXPECT_EQ(one.outcome.models[model].full_rank, other.outcome.models[model].full_rank);
  }
}

TEST(Refitter, FindsTheRanksOfContinuousTermsUnderAnyWeights) {
  for (const bool aliased : {false, true}) {
    Example example(one_to(40), 4, 4);
    if (aliased) example.column("control") = example.column("score");
    for (const auto& outcome : {example.refit({1, 2, 1, 1}).outcome,
                                example.refit({0.1, 2.5, 1, 0.4}, SchemeKind::weights).outcome}) {
      ASSERT_TRUE(outcome.complete());
      EXPECT_TRUE(outcome.models[kB].full_rank);
      EXPECT_EQ(outcome.models[kLinear].full_rank, !aliased);
      EXPECT_EQ(outcome.models[kSmooth].full_rank, !aliased);
    }
  }
}

TEST(Refitter, DoesNotDependOnWhatItFittedBefore) {
  Example example(one_to(40), 4, 4);
  if (auto& history = example.protocol.history) history->held_out = HeldOutHistory::prior;
  example.column("count")[4] = kMissing;
  for (const bool count_copies : {false, true}) {
    example.protocol.bands.count_copies = count_copies;
    const Panel panel(example.protocol, example.cohort);
    Refitter used(panel);
    for (const Fold& fold : point_folds(panel)) used.refit(fold);
    for (int i = 0; i < Exact(4).count(); ++i) {
      for (const auto& [weights, kind] : {std::pair{Exact(4).weights(i), SchemeKind::draws},
                                          {Reweighting(i, 4, 1).weights(0), SchemeKind::weights}}) {
        expect_same_bits(used.refit(weights, kind).front(), example.refit(weights, kind));
      }
    }
  }
}

TEST(Repeats, KeepTheirNumbersAsTheDrawsGrow) {
  const Example example(one_to(36), 6, 4);
  const Panel panel(example.protocol, example.cohort);
  const SharedWork fewer = find_shared_work(panel, Draws(1, 6, 600));
  const SharedWork more = find_shared_work(panel, Draws(1, 6, 3000));
  for (const auto of : {&SharedWork::inner, &SharedWork::resamples}) {
    ASSERT_GT((fewer.*of).size(), 0);
    ASSERT_GT((more.*of).size(), (fewer.*of).size());
    for (int i = 0; i < (fewer.*of).size(); ++i)
      EXPECT_EQ((more.*of).find((fewer.*of).copies(i)), i);
  }
  EXPECT_EQ(find_shared_work(panel, Exact(6)).resamples.size(), 0);
  EXPECT_EQ(find_shared_work(panel, Reweighting(1, 6, 3000)).inner.size(), 0);
}

TEST(Support, CountsAnAreaOnceInARunWhateverBandsItMovesThrough) {
  Example example(one_to(8), 2, 4);
  example.protocol.features[0].by_year = true;
  for (int area = 0; area < 8; ++area) example.column("score")[3 * area + 1] = 8 - area;
  const BandSupport support = example.refit({1, 1}).fits.support[0];
  const auto areas = [&](const std::vector<bool>& kept) {
    std::vector<double> held;
    for (const BandRun& run : band_runs(support, kept)) held.push_back(run.areas);
    return held;
  };
  EXPECT_THAT(areas({true, true, true}), ElementsAre(4, 4, 4, 4));
  EXPECT_THAT(areas({true, false, true}), ElementsAre(4, 4, 4));
  EXPECT_THAT(areas({false, true, false}), ElementsAre(8, 8));
  EXPECT_THAT(areas({false, false, false}), ElementsAre(8));
}

TEST(Tuning, TakesTheLargestEligibleRatioWithinTheTolerance) {
  using Ratios = std::vector<TunedRatio>;
  EXPECT_EQ(select_ratio(Ratios{{126}, {125}, {100}, {110}}, 0.25), 1);
  EXPECT_EQ(select_ratio(Ratios{{126}, {125}, {100}, {100}}, 0), 2);
  EXPECT_EQ(select_ratio(Ratios{{126}, {125, too_few_areas}, {100}}, 0.25), 2);
  EXPECT_EQ(select_ratio(Ratios{{126}, {125}, {100, inner_fit_failed}}, 0.25), 0);
  EXPECT_EQ(select_ratio(Ratios{{kMissing}, {125}}, 0.25), 1);
  EXPECT_EQ(select_ratio(Ratios{{1, outer_fit_failed}, {2, too_few_events}}, 0.25), std::nullopt);
}

TEST(Tuning, NamesWhatKeptABetterRatioOut) {
  using Ratios = std::vector<TunedRatio>;
  EXPECT_EQ(limiting_cause(Ratios{{126}, {125}, {100, too_few_areas}, {100}}, 0.25), eligible);
  EXPECT_EQ(limiting_cause(Ratios{{126}, {125, too_few_events}, {100}}, 0.25), too_few_events);
  // The ratio that would have won is eligible, but lost its edge when the best dropped out.
  EXPECT_EQ(limiting_cause(Ratios{{126}, {125}, {100, too_few_areas}}, 0.25), too_few_areas);
}

TEST(Support, IsNeededByEachMergedBandInEachTrainingVintage) {
  const BandSupport support{{4, 6, 10, 0, 0, 0, 10, 5, 5}, {50, 50, 100, 0, 0, 0, 50, 49, 101}};
  EXPECT_EQ(shortfall(support, {false, false}, {20, 200}), Shortfall::none);
  EXPECT_EQ(shortfall(support, {false, true}, {5, 99}), Shortfall::none);
  EXPECT_EQ(shortfall(support, {false, true}, {5, 100}), Shortfall::events);
  EXPECT_EQ(shortfall(support, {false, true}, {6, 100}), Shortfall::areas);
  EXPECT_EQ(shortfall(support, {true, false}, {5, 0}), Shortfall::areas);
}

TEST(Support, DecidesEligibilityAndThenTheFold) {
  Example example(one_to(40), 4, 4);
  const auto under = [&](SupportRule rule) {
    example.protocol.support = rule;
    return example.refit({1, 1, 1, 1}).outcome;
  };
  EXPECT_GT(under({10, 0}).selected, 0);  // the step is after the lowest ten scores
  const FoldOutcome limited = under({11, 0});
  ASSERT_TRUE(limited.complete());
  EXPECT_EQ(limited.selected, 0);
  EXPECT_EQ(limited.ratios.back().eligibility, too_few_areas);
  EXPECT_FALSE(limited.models[kDE].supported);
  EXPECT_EQ(under({10, 3000}).ratios.back().eligibility, too_few_events);
  EXPECT_EQ(under({41, 0}).status, FoldStatus::no_eligible_ratio);
}

}  // namespace
}  // namespace panelboot::fusion
