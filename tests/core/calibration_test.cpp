#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/calibration/spatial_folds.hpp"
#include "core/calibration/study.hpp"

namespace panelboot::calibration {
namespace {

using testing::ElementsAre;

std::vector<Point> on_a_line(int areas) {
  std::vector<Point> points(areas);
  for (int a = 0; a < areas; ++a) points[a] = {1.0 * a, 0};
  return points;
}

std::vector<Level> one_region(std::size_t areas) { return std::vector<Level>(areas, 0); }

TEST(SpatialFolds, RoundEachCutToTheNearestArea) {
  // 7 areas go 3 : 4 to 2 : 3 parts; then 3 go 2 : 1, 4 go 1 : 3, and those 3 go 2 : 1.
  EXPECT_THAT(spatial_folds(on_a_line(7), one_region(7), 5), ElementsAre(0, 0, 1, 2, 3, 3, 4));
}

TEST(SpatialFolds, CutTheWiderAxisAndBreakTiesByAxisThenCode) {
  const auto halves = [](const std::vector<Point>& points) {
    return spatial_folds(points, one_region(4), 2);
  };
  EXPECT_THAT(halves({{0, 0}, {0, 2}, {1, 0}, {1, 2}}), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(halves({{0, 0}, {0, 1}, {1, 0}, {1, 1}}), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(halves({{1, 0}, {1, 0}, {1, 0}, {0, 0}}), ElementsAre(0, 1, 1, 0));
}

TEST(SpatialFolds, NeverHoldOutAWholeRegion) {
  for (int parts = 2; parts <= 12; ++parts) {
    const std::vector folds = spatial_folds(on_a_line(2), one_region(2), parts);
    EXPECT_NE(folds[0], folds[1]);
  }
}

TEST(Centroids, ShrinkLongitudeByTheMeanLatitude) {
  const std::vector points = centroids(std::vector{4.0, -2.0}, std::vector{50.0, 70.0});
  EXPECT_NEAR(points[0][0], 2, 1e-14);
  EXPECT_NEAR(points[1][0], -1, 1e-14);
  EXPECT_EQ(points[1][1], 70);
}

TEST(Centroids, AreTheSameHoweverLongitudesAreWritten) {
  EXPECT_THAT(unbroken_arc(std::vector{358.4, 0.0, 1.5}), ElementsAre(-1.6, 0, 1.5));
  EXPECT_THAT(unbroken_arc(std::vector{179.0, -178.5}), ElementsAre(179, 181.5));
  EXPECT_THAT(unbroken_arc(std::vector{179.0, 181.5}), ElementsAre(179, 181.5));
}

TEST(SpatialFolds, AreDealtWithinRegionsWithoutCoordinates) {
  EXPECT_THAT(dealt_folds(std::vector<Level>{0, 1, 0, 0, 1, 0}, 3), ElementsAre(0, 0, 1, 2, 1, 0));
}

TEST(Neighbours, AreThoseOfAFullSearchEvenAmongDuplicates) {
  Generator generator(1);
  for (const int grid : {1, 3, 10, 1000}) {
    std::vector<Point> points(150);
    for (Point& point : points) point = {1.0 * generator.below(grid), 1.0 * generator.below(grid)};
    std::set<Join> joins;
    for (int area = 0; area < std::ssize(points); ++area) {
      std::set<std::pair<double, int>> others;
      for (int other = 0; other < std::ssize(points); ++other) {
        const double across = points[area][0] - points[other][0];
        const double up = points[area][1] - points[other][1];
        if (other != area) others.emplace(across * across + up * up, other);
      }
      std::for_each_n(others.begin(), 4,
                      [&](const auto& near) { joins.emplace(std::minmax(area, near.second)); });
    }
    EXPECT_THAT(nearest_neighbour_joins(points, 4), testing::ElementsAreArray(joins));
  }
}

// Crime in 49 neighbourhoods of Columbus, Ohio (Anselin, Spatial Econometrics, 1988), as in spdep's
// `oldcol`. The value is that of the example for moran.test in spdep's manual, with style "B".
TEST(Moran, GivesThePublishedValueForColumbus) {
  std::vector<double> crime{
      18.801754, 32.387760, 38.425858, 0.178269,  15.725980, 30.626781, 50.731510,
      26.066658, 48.585487, 34.000835, 36.868774, 20.048504, 19.145592, 18.905146,
      27.822861, 16.241299, 0.223797,  30.515917, 33.705048, 40.969742, 52.794430,
      41.968163, 39.175053, 53.710938, 25.962263, 22.541491, 26.645266, 29.028488,
      36.663612, 42.445076, 56.919785, 61.299175, 60.750446, 68.892044, 38.297871,
      54.838711, 56.705669, 62.275448, 46.716129, 57.066132, 54.521965, 43.962486,
      40.074074, 23.974028, 17.677214, 14.305556, 19.100863, 16.530533, 16.491890};
  // Each area's later neighbours, counted from 1 and ended by 0.
  const std::vector contiguous{
      2,  5,  6,  0,  3,  6,  7,  0,  4,  7,  37, 38, 39, 0,  37, 39, 40, 0,  6,  0,  7,
      0,  8,  9,  18, 36, 38, 0,  18, 0,  18, 20, 32, 36, 38, 0,  11, 17, 18, 19, 0,  12,
      17, 0,  13, 17, 0,  14, 16, 17, 0,  15, 16, 0,  16, 0,  17, 23, 0,  18, 19, 21, 22,
      23, 0,  19, 20, 0,  20, 21, 31, 0,  31, 32, 0,  22, 31, 0,  23, 31, 0,  24, 25, 29,
      31, 0,  25, 29, 30, 31, 33, 0,  26, 27, 29, 0,  27, 28, 0,  28, 29, 0,  29, 30, 0,
      30, 0,  31, 33, 34, 0,  32, 33, 0,  33, 34, 35, 36, 0,  34, 35, 0,  35, 43, 0,  36,
      41, 42, 43, 0,  37, 38, 40, 42, 0,  38, 39, 40, 42, 0,  0,  40, 0,  41, 42, 0,  42,
      0,  0,  44, 0,  45, 46, 49, 0,  46, 0,  47, 48, 49, 0,  48, 0,  0,  0};
  const double mean = std::reduce(crime.begin(), crime.end()) / crime.size();
  for (double& value : crime) value -= mean;
  std::vector<Join> joins;
  for (int area = 0; const int other : contiguous) {
    if (other > 0) joins.emplace_back(area, other - 1);
    area += other == 0;
  }
  EXPECT_NEAR(morans_i(crime, joins), 0.52063815, 5e-9);
}

// From spdep 1.2-7, with each z as below:
//   i <- 1:30; xy <- cbind((37 * i) %% 101, (13 * i^2) %% 97)
//   w <- nb2listw(knn2nb(knearneigh(xy, 4), sym = TRUE), style = "B")
//   moran(z, w, 30, Szero(w)); moran.mc(z, w, 99999)
TEST(Moran, AgreesWithSpdep) {
  std::vector<Point> points;
  std::vector<double> noise;
  std::vector<double> trend;
  std::vector<Level> parity;
  for (int i = 1; i <= 30; ++i) {
    points.push_back({1.0 * (37 * i % 101), 1.0 * (13 * i * i % 97)});
    noise.push_back(std::sin(i));
    trend.push_back(std::sin(i) + points.back()[0] / 50);
    parity.push_back(i % 2);
  }
  EXPECT_NEAR(moran_test(trend, points, one_region(30), {4, 1}, 1).i, 0.287599964812093, 1e-13);
  // z - ave(z, i %% 2)
  EXPECT_NEAR(moran_test(trend, points, parity, {4, 1}, 1).i, 0.286565767937014, 1e-13);

  const MoranTest test = moran_test(noise, points, one_region(30), {4, 99'999}, 1);
  EXPECT_EQ(2 * test.joins, 140);
  EXPECT_NEAR(test.i, -0.0685496171011613, 1e-13);
  EXPECT_NEAR(test.at_least / 1e5, 0.58859, 0.007);  // three standard errors of the difference
  EXPECT_DOUBLE_EQ(test.p, 2 * (1 + test.at_most) / 1e5);
}

TEST(Moran, CountsTheObservedArrangementInItsPValue) {
  std::vector<double> gradient(40);
  std::ranges::iota(gradient, 0);
  EXPECT_DOUBLE_EQ(moran_test(gradient, on_a_line(40), one_region(40), {2, 99}, 1).p, 0.02);
}

TEST(Moran, PermutesOnlyWithinRegions) {
  // Each region is one joined pair, so no permutation within it can change I.
  const std::vector<Point> pairs{{0, 0}, {1, 0}, {10, 0}, {11, 0}, {20, 0}, {21, 0}};
  const std::vector<Level> region{0, 0, 1, 1, 2, 2};
  const MoranTest test = moran_test({1, 2, 30, 10, -5, 0}, pairs, region, {1, 50}, 1);
  EXPECT_DOUBLE_EQ(test.i, -1);
  EXPECT_EQ(std::pair(test.at_least, test.at_most), std::pair(50, 50));
  EXPECT_EQ(test.p, 1);
}

TEST(Moran, IsNotAssessedWhereAllAreJoinedOrNothingVaries) {
  const auto assessed = [](const std::vector<double>& residuals) {
    const int areas = residuals.size();
    return !std::isnan(moran_test(residuals, on_a_line(areas), one_region(areas), {4, 9}, 1).p);
  };
  EXPECT_FALSE(assessed({1, 5, 2, 4, 3}));
  EXPECT_TRUE(assessed({1, 5, 2, 4, 3, 9}));
  EXPECT_FALSE(assessed(std::vector(9, 0.1)));
  EXPECT_TRUE(
      std::isnan(moran_test({1, 5, 2, 4}, std::vector<Point>(4), one_region(4), {1, 9}, 1).i));
}

int chosen(const std::vector<Standing>& candidates) {
  return choose(candidates, 0.01).value_or(Choice{-1}).candidate;
}

TEST(Selection, PrefersFewerParametersThenScoreThenPoisson) {
  EXPECT_EQ(chosen({{100, 18}, {101, 15}, {101.1, 11}}), 1);
  EXPECT_EQ(chosen({{100.5, 15, Family::poisson}, {100, 15, Family::nb2}}), 1);
  EXPECT_EQ(chosen({{100, 15, Family::nb2}, {100, 15, Family::poisson}}), 1);
  EXPECT_EQ(chosen({{100 - 1e-8, 15, Family::nb2}, {100, 15, Family::poisson}}), 1);
}

TEST(Selection, PassesOverDisqualifiedCandidates) {
  EXPECT_EQ(chosen({{kMissing, 1}, {100, 18}}), 1);
  EXPECT_EQ(chosen({{kMissing, 1}}), -1);
}

TEST(Contrast, NeedsAreasAndRangeAndThenBands) {
  const std::vector values{6.4, 8.0, 9.0, 12.0, 16.4};
  const std::vector bands{1.0, 1.0, 4.0, 9.0, 9.0};
  const ContrastRule rule{
      .top_bands = {9, 10}, .areas = 5, .range = 10, .band_areas = 2, .bands = 2};
  const Contrast contrast = measure_contrast(values, bands, rule);
  EXPECT_THAT(contrast.populated_bands, ElementsAre(1, 4, 9));
  EXPECT_THAT(contrast.supported_bands, ElementsAre(1, 9));
  EXPECT_THAT(contrast.top_band_areas, ElementsAre(2, 0));

  const auto flags = [&](auto tighten) {
    ContrastRule tighter = rule;
    tighten(tighter);
    const Contrast found = measure_contrast(values, bands, tighter);
    return std::pair(found.continuous, found.categorical);
  };
  EXPECT_EQ(flags([](ContrastRule&) {}), std::pair(true, true));
  EXPECT_EQ(flags([](ContrastRule& r) { r.areas = 6; }), std::pair(false, false));
  EXPECT_EQ(flags([](ContrastRule& r) { r.range = 10.001; }), std::pair(false, false));
  EXPECT_EQ(flags([](ContrastRule& r) { r.bands = 3; }), std::pair(true, false));
}

// What keeps a region of ten areas from passing, once its sound evidence has been changed.
std::string obstacles(void (*change)(Evidence&, Scope&)) {
  Evidence evidence{{}, true, true, true, {}, 1.1, true, true};
  Scope scope{"region", true, std::vector(10, 0)};
  change(evidence, scope);
  const Gates gates =
      judge(scope, evidence, {.contrast = ContrastRule(), .gates = {{0.95, 1.05}, {0.9, 1.1}, 10}});
  std::string found;
  if (gates.implementation_complete != true) found += "incomplete";
  if (gates.numerically_valid != true) found += "invalid";
  if (gates.calibrated != true) found += "miscalibrated";
  if (gates.contrast != true) found += "flat";
  if (gates.categorical_contrast != true) found += "unsupported";
  if (gates.qualified) found += "qualified";
  EXPECT_EQ(gates.passed, found.empty());
  return found;
}

TEST(CalibrationGates, AProtocolWithoutContrastIsJudgedOnTheRest) {
  const Evidence evidence{{}, true, true, true, {}, 1.0};
  EXPECT_TRUE(judge({kOverall}, evidence, {.gates = {{0.95, 1.05}}}).passed);
  EXPECT_FALSE(judge({kOverall}, evidence, {.gates = {{1.01, 1.05}}}).passed);
}

TEST(CalibrationGates, EachFailsAlone) {
  EXPECT_EQ(obstacles([](auto&, auto&) {}), "");
  EXPECT_EQ(obstacles([](auto& e, auto&) { e.not_computed = {"moran"}; }), "incomplete");
  EXPECT_EQ(obstacles([](auto& e, auto&) { e.regions_without_events = {"a"}; }), "invalid");
  EXPECT_EQ(obstacles([](auto& e, auto&) { e.categorical_contrast = false; }), "unsupported");
  EXPECT_EQ(obstacles([](auto& e, auto&) { e.converged = false; }), "invalid");
  EXPECT_EQ(obstacles([](auto& e, auto&) { e.full_rank = false; }), "invalid");
  EXPECT_EQ(obstacles([](auto& e, auto&) { e.finite_predictions = false; }), "invalid");
  EXPECT_EQ(obstacles([](auto& e, auto&) { e.oe = 1.101; }), "miscalibrated");
  EXPECT_EQ(obstacles([](auto& e, auto&) { e.oe = 0.899; }), "miscalibrated");
  EXPECT_EQ(obstacles([](auto& e, auto&) { e.continuous_contrast = false; }), "flat");
  EXPECT_EQ(obstacles([](auto& e, auto&) { e.continuous_contrast.reset(); }), "flat");
  EXPECT_EQ(obstacles([](auto&, auto& scope) { scope.areas.pop_back(); }), "qualified");
  // The whole cohort has the narrower tolerance, and is never qualified.
  EXPECT_EQ(obstacles([](auto&, auto& scope) { scope = {kOverall}; }), "miscalibrated");
}

double deviance(double y, double mu) { return 2 * (y * std::log(y / mu) - (y - mu)); }

// The whole study of one region, with a unit of exposure. With year effects alone, a Poisson fit is
// each year's mean. `counts` is [area][year], for two development years and the assessed one.
Results study_of(const std::vector<double>& counts) {
  Cohort cohort{{"all"}, std::vector<Area>(counts.size() / 3), {1, 2, 3}};
  cohort.columns["count"].values = counts;
  cohort.columns[""].values.assign(counts.size(), 1);
  for (const double count : counts) cohort.absent.push_back(std::isnan(count));
  const Setting setting({.cohort = {.columns = {.count = "count"}, .available = true},
                         .development_years = {1, 2},
                         .assessment_year = 3,
                         .candidates = {Candidate()},
                         .selection = {.spatial_folds = 5},
                         .bootstrap = {.seed = 1, .replicates = 200, .level = 0.95},
                         .gates = {{0.9, 1.1}}},
                        cohort);
  return assess(setting, cohort, develop(setting));
}

TEST(CalibrationStudy, ScoresDispersionAndRatioOfAWorkedExample) {
  const Results results = study_of({2, 8, 30, 6, 16, 12});
  const DevelopmentScore score = valid_score(results.parts.selection.candidates[0]);
  EXPECT_NEAR(score.temporal, (deviance(8, 4) + deviance(16, 4)) / 2, 1e-6);
  EXPECT_NEAR(score.spatial,
              (deviance(2, 6) + deviance(6, 2) + deviance(8, 16) + deviance(16, 8)) / 4, 1e-6);
  EXPECT_EQ(results.frozen_dispersion.degrees_of_freedom, 2);
  EXPECT_NEAR(results.frozen_dispersion.poisson, (2 * 4.0 / 4 + 2 * 16.0 / 12) / 2, 1e-6);
  const Calibration& overall = results.scopes.at(0).frozen;
  EXPECT_NEAR(overall.oe, 42.0 / 24, 1e-6);
  EXPECT_NEAR(overall.registered.interval.lower, 12.0 / 12, 1e-6);
  EXPECT_NEAR(overall.registered.interval.upper, 30.0 / 12, 1e-6);
}

TEST(CalibrationStudy, UsesTheRowsThatAreAvailable) {
  // The third area starts late, the fourth has a gap, and the first is not assessed.
  const Results results = study_of({2, 8, kMissing, 6, 16, 12, kMissing, 6, 9, 7, kMissing, 9});
  const DevelopmentScore score = valid_score(results.parts.selection.candidates[0]);
  EXPECT_NEAR(score.temporal, (deviance(8, 5) + deviance(16, 5)) / 2, 1e-6);
  EXPECT_NEAR(score.spatial,
              (deviance(2, 6.5) + deviance(6, 4.5) + deviance(7, 4) + deviance(8, 11) +
               deviance(16, 7) + deviance(6, 12)) /
                  6,
              1e-6);
  EXPECT_THAT(results.scopes.at(0).scope.areas, ElementsAre(1, 2, 3));
  EXPECT_NEAR(results.scopes[0].frozen.oe, 1, 1e-6);
  EXPECT_TRUE(results.scopes[0].gates.passed);
}

TEST(CalibrationStudy, DrawsDoNotDependOnTheOrderOfBatches) {
  const Results results = study_of({2, 8, 30, 6, 16, 12, 5, 5, 5});
  ASSERT_TRUE(results.assessment);
  Resampler resampler(results.assessment.value(), 1);  // NOLINT(bugprone-unchecked-optional-access)
  for (const int first : {100, 0, 150, 50}) {
    const auto from = results.parts.draws[0].oe.begin() + first;
    EXPECT_EQ(resampler.draws(first, 50)[0].oe, std::vector(from, from + 50));
  }
}

}  // namespace
}  // namespace panelboot::calibration
