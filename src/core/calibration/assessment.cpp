#include "core/calibration/assessment.hpp"

#include <cstdint>

namespace panelboot::calibration {
namespace {

void add(AssessedArea& total, const AssessedArea& area) {
  total.observed += area.observed;
  total.expected += area.expected;
  total.expected_without_years += area.expected_without_years;
}

}  // namespace

bool has_counts(const Protocol& protocol, const Cohort& cohort) {
  return none_missing(cohort.values(protocol.cohort.columns.count, protocol.assessment_year));
}

Outcomes assessment_outcomes(const Protocol& protocol, const Cohort& cohort) {
  const CohortRules& rules = protocol.cohort;
  const std::vector year{protocol.assessment_year};
  return {static_cast<int>(cohort.areas.size()),
          by_year_and_area(cohort, rules.columns.count, year),
          by_year_and_area(cohort, rules.columns.exposure, year, rules.exposure_unit)};
}

std::vector<AssessedArea> assess(const Outcomes& assessed, const Covariates& covariates,
                                 const Model& frozen, const Model* without_years) {
  const Doubles expected = carry_forward(frozen, covariates, assessed.exposure);
  const Doubles refitted = without_years
                               ? carry_forward(*without_years, covariates, assessed.exposure)
                               : Doubles(assessed.areas, kMissing);
  std::vector<AssessedArea> areas(assessed.areas);
  for (int a = 0; a < assessed.areas; ++a) areas[a] = {assessed.count[a], expected[a], refitted[a]};
  return areas;
}

Ratios ratios_of(const AssessedArea& total) {
  return {total.observed / total.expected, total.observed / total.expected_without_years};
}

AssessedArea total_of(std::span<const AssessedArea> areas) {
  AssessedArea total;
  for (const AssessedArea& area : areas) add(total, area);
  return total;
}

// These two loops work on a copy of the generator, which can stay in registers.
Ratios resample(std::span<const AssessedArea> areas, Generator& generator) {
  const auto size = static_cast<std::uint32_t>(areas.size());
  Generator own = generator;
  AssessedArea total;
  for (std::uint32_t i = 0; i < size; ++i) add(total, areas[own.below(size)]);
  generator = own;
  return ratios_of(total);
}

void skip_resamples(int areas, int draws, Generator& generator) {
  Generator own = generator;
  for (std::int64_t left = std::int64_t{areas} * draws; left > 0; --left) own.below(areas);
  generator = own;
}

}  // namespace panelboot::calibration
