#pragma once

#include <vector>

#include "core/fusion/terms.hpp"

namespace panelboot::fusion {

// Trains on the first `training_years` of some regions, and assesses one year.
struct Fold {
  std::vector<int> training;  // copies of each region
  std::vector<int> assessed;
  int training_years = 0;
  int assessed_year = 0;  // from the protocol's first year

  Areas assessed_areas() const { return assessed == training ? Areas::trained : Areas::held_out; }
};

Fold temporal_fold(const Panel& panel, int year, const std::vector<int>& region_copies);
Fold geographic_fold(const Panel& panel, int region);
// The temporal folds of the cohort itself, and then the geographic ones.
std::vector<Fold> point_folds(const Panel& panel);

Terms assessed_terms(const Panel& panel, const Fold& fold, const Learned& learned, Scope scope);

}  // namespace panelboot::fusion
