#include "core/power/variation.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <functional>

#include "core/missing.hpp"
#include "core/power/population.hpp"
#include "core/resampling/distributions.hpp"

namespace panelboot::power {
namespace {

constexpr Variation kParts{.region = 0.12, .area = 0.2, .region_year = 0.08, .alpha = 0.03};

// Areas of unequal size, in regions of unequal size.
struct Example : Population {
  Example(int areas, int regions, int years, double mean, Variation parts) {
    variation = parts;
    cohort.regions.resize(regions);
    cohort.years.resize(years);
    Generator generator(3);
    for (int area = 0; area < areas; ++area) {
      const int region = area < regions ? area : static_cast<int>(generator.below(regions));
      cohort.areas.push_back({.region = region});
      expected.insert(expected.end(), years, mean * std::exp(0.5 * normal(generator)));
    }
    planted.assign(expected.size(), 0);
  }

  std::vector<double> draw(double size, std::uint64_t seed, int simulation) const {
    return draw_counts(cohort, *this, size, seed, simulation);
  }

  Cohort cohort;
};

using LevelOf = std::function<int(const FittedRow&)>;

// A rate for each level: the NB2 fit with this alpha, by fixed-point iteration.
FittedRows fit_levels(const Example& population, const std::vector<double>& counts, int levels,
                      const LevelOf& level_of, double alpha) {
  FittedRows fit{.alpha = alpha};
  const int years = std::ssize(population.cohort.years);
  for (int cell = 0; cell < std::ssize(counts); ++cell) {
    if (std::isnan(counts[cell])) continue;
    const int area = cell / years;
    fit.rows.push_back({population.cohort.areas[area].region, area, cell % years, counts[cell],
                        population.expected[cell]});
  }
  for (int pass = 0; pass < 4; ++pass) {
    std::vector<double> observed(levels);
    std::vector<double> expected(levels);
    for (const FittedRow& row : fit.rows) {
      observed[level_of(row)] += row.count / (1 + alpha * row.expected);
      expected[level_of(row)] += row.expected / (1 + alpha * row.expected);
    }
    for (FittedRow& row : fit.rows)
      row.expected *= observed[level_of(row)] / expected[level_of(row)];
  }
  fit.columns.assign(levels, std::vector<double>(fit.rows.size()));
  for (std::size_t i = 0; i < fit.rows.size(); ++i) fit.columns[level_of(fit.rows[i])][i] = 1;
  return fit;
}

int one_level(const FittedRow& /*row*/) { return 0; }

// The mean, over simulated panels, of the region, area and region-year variances, and of alpha.
std::array<double, 4> mean_parts(const Example& population, int panels, int levels = 1,
                                 const LevelOf& level_of = one_level) {
  std::array<double, 4> mean{};
  for (int s = 0; s < panels; ++s) {
    const auto [region, area, region_year, alpha] =
        split_variation(fit_levels(population, population.draw(0, 1, s), levels, level_of, 0.08));
    const std::array parts{region * region, area * area, region_year * region_year, alpha};
    for (int k = 0; k < 4; ++k) mean[k] += parts[k] / panels;
  }
  return mean;
}

void expect_parts(const std::array<double, 4>& found, const Variation& known, double relative) {
  const std::array parts{known.region * known.region, known.area * known.area,
                         known.region_year * known.region_year, known.alpha};
  for (int k = 0; k < 4; ++k) EXPECT_NEAR(found[k], parts[k], relative * parts[k] + 1e-12) << k;
}

TEST(Variation, RecoversKnownParts) {
  expect_parts(mean_parts(Example(400, 40, 5, 100, kParts), 60), kParts, 0.1);
}

TEST(Variation, AllowsForPoissonNoiseThatIsTenTimesTheDispersion) {
  expect_parts(mean_parts(Example(1500, 40, 5, 3, kParts), 40), kParts, 0.12);
}

// Uncorrected, 20 rates for 60 areas would take a third of the areas' part.
TEST(Variation, AllowsForTheCoefficientsFitted) {
  const Example population(60, 12, 4, 100, {.area = 0.15, .alpha = 0.02});
  const auto found =
      mean_parts(population, 150, 20, [](const FittedRow& row) { return row.area % 20; });
  EXPECT_NEAR(found[0] + found[1], 0.15 * 0.15, 0.0025);
  EXPECT_NEAR(found[2] + found[3], 0.02, 0.002);
}

TEST(Variation, RecoversThePartsOfARaggedPanel) {
  Example population(500, 40, 6, 100, kParts);
  Generator generator(8);
  for (double& expected : population.expected) {
    if (generator.below(3) == 0) expected = kMissing;
  }
  expect_parts(mean_parts(population, 60), kParts, 0.1);
}

TEST(Variation, FittedRegionsLeaveNoPartOfTheirOwn) {
  Variation left = kParts;
  left.region = 0;
  expect_parts(mean_parts(Example(400, 10, 5, 100, kParts), 60, 10, &FittedRow::region), left, 0.1);
}

TEST(Variation, PartsThatCannotBeToldApartGoToTheLastingOne) {
  const auto one_year = mean_parts(Example(800, 40, 1, 100, kParts), 60);
  expect_parts(one_year, {.region = std::hypot(0.12, 0.08), .area = std::sqrt(0.07)}, 0.1);
  const auto own_regions = mean_parts(Example(400, 400, 4, 100, kParts), 20);
  expect_parts(own_regions, {.area = std::hypot(0.12, 0.2), .alpha = 0.0364}, 0.1);
}

TEST(Variation, NoPartIsNegative) {
  const Example population(40, 4, 3, 50, {});
  std::vector<double> too_even = population.expected;
  for (double& count : too_even) count = std::round(count);
  const auto [region, area, region_year, alpha] =
      split_variation(fit_levels(population, too_even, 1, one_level, 0));
  EXPECT_EQ(region + area + region_year + alpha, 0);
}

TEST(Variation, ADependentColumnChangesNothing) {
  const Example population(60, 6, 3, 50, kParts);
  FittedRows fit = fit_levels(population, population.draw(0, 1, 0), 3, &FittedRow::year, 0.05);
  const Variation before = split_variation(fit);
  fit.columns.emplace_back(fit.rows.size(), 1);
  fit.columns.emplace_back(fit.rows.size(), 0);
  EXPECT_EQ(split_variation(fit).area, before.area);
  EXPECT_GT(before.area, 0.1);
}

TEST(Variation, EffectsOfRegionsAreTheSameAsTheirColumns) {
  const Example population(90, 7, 4, 50, kParts);
  FittedRows listed = fit_levels(population, population.draw(0, 1, 0), 7, &FittedRow::region, 0.05);
  Generator generator(5);
  for (int column = 0; column < 3; ++column) {
    for (double& value : listed.columns.emplace_back(listed.rows.size())) value = normal(generator);
  }
  FittedRows flagged = listed;
  flagged.columns.erase(flagged.columns.begin() + 1, flagged.columns.begin() + 7);
  flagged.region_effects = true;
  const Variation expected = split_variation(listed);
  const Variation found = split_variation(flagged);
  EXPECT_GT(expected.area * expected.region_year * expected.alpha, 0);
  EXPECT_NEAR(found.area, expected.area, 1e-12);
  EXPECT_NEAR(found.region_year, expected.region_year, 1e-12);
  EXPECT_NEAR(found.alpha, expected.alpha, 1e-12);
}

TEST(Population, CountsHaveTheExpectedMeanTimesThePlantedEffect) {
  Example population(200, 200, 2, 40, kParts);
  for (std::size_t cell = 1; cell < population.planted.size(); cell += 2) {
    population.planted[cell] = 1;
  }
  std::array<double, 2> ratio{};
  for (int s = 0; s < 200; ++s) {
    const std::vector<double> counts = population.draw(0.5, 4, s);
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      ratio[cell % 2] += counts[cell] / population.expected[cell] / (200 * 200);
    }
  }
  EXPECT_NEAR(ratio[0], 1, 0.007);
  EXPECT_NEAR(ratio[1], std::exp(0.5), 0.012);
}

TEST(Population, ASimulationHasOneStreamForEverySize) {
  Example population(50, 5, 2, 300, kParts);
  population.planted[0] = 1;
  population.expected[3] = kMissing;
  const std::vector<double> plain = population.draw(0, 7, 2);
  const std::vector<double> stepped = population.draw(1, 7, 2);
  EXPECT_GT(stepped[0], 2 * plain[0]);
  EXPECT_TRUE(std::isnan(plain[3]));
  EXPECT_TRUE(std::equal(plain.begin() + 4, plain.end(), stepped.begin() + 4));
  for (const auto& other :
       {population.draw(0, 7, 3), population.draw(0, 8, 1), population.draw(0, 6, 3)}) {
    EXPECT_FALSE(std::equal(plain.begin() + 4, plain.end(), other.begin() + 4));
  }
}

}  // namespace
}  // namespace panelboot::power
