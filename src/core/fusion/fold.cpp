#include "core/fusion/fold.hpp"

#include <utility>

namespace panelboot::fusion {

Fold temporal_fold(const Panel& panel, int year, const std::vector<int>& region_copies) {
  const int earlier_years = year - panel.protocol.first_year;
  return {region_copies, region_copies, earlier_years, earlier_years};
}

Fold geographic_fold(const Panel& panel, int region) {
  Fold fold{std::vector(panel.regions, 1), std::vector(panel.regions, 0), panel.years,
            panel.years - 1};
  std::swap(fold.training[region], fold.assessed[region]);
  return fold;
}

std::vector<Fold> point_folds(const Panel& panel) {
  std::vector<Fold> folds;
  folds.reserve(panel.protocol.assessment_years.size() + panel.regions);
  for (const int year : panel.protocol.assessment_years) {
    folds.push_back(temporal_fold(panel, year, std::vector(panel.regions, 1)));
  }
  for (int region = 0; region < panel.regions; ++region) {
    folds.push_back(geographic_fold(panel, region));
  }
  return folds;
}

Terms assessed_terms(const Panel& panel, const Fold& fold, const Learned& learned, Scope scope) {
  return {panel, panel.assessed_sample(fold.assessed, fold.assessed_year, fold.training_years),
          scope, learned, fold.assessed_areas()};
}

}  // namespace panelboot::fusion
