#include "core/calibration/development.hpp"

#include <algorithm>
#include <utility>

#include "core/calibration/spatial_folds.hpp"

namespace panelboot::calibration {

Development::Development(const Protocol& protocol, const Cohort& cohort)
    : covariates(cohort, covariate_columns(protocol), protocol.development_years) {
  const std::vector<int>& years = covariates.years;
  const CohortRules& rules = protocol.cohort;
  outcomes = {covariates.areas(), by_year_and_area(cohort, rules.columns.count, years),
              by_year_and_area(cohort, rules.columns.exposure, years, rules.exposure_unit)};
  points = centroids(cohort.values(protocol.longitude, years.back()),
                     cohort.values(protocol.latitude, years.back()));
  spatial_fold = spatial_folds(points, covariates.region, protocol.selection.spatial_folds);
}

Sample Development::sample(std::span<const int> areas, std::span<const int> years) const {
  std::vector<SampleYear> sample_years(years.size());
  for (int t = 0; t < std::ssize(years); ++t) {
    sample_years[t] = {.source = covariates.source(years[t]), .effect = t};
  }
  return {outcomes, areas, std::move(sample_years)};
}

bool Development::has_values(std::span<const Term> terms) const {
  return std::ranges::all_of(
      terms, [&](const Term& term) { return none_missing(covariates.controls.at(term.column)); });
}

}  // namespace panelboot::calibration
