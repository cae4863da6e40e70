#pragma once

#include <cstddef>
#include <vector>

#include "core/fusion/bands.hpp"

namespace panelboot::fusion {

// A fold's training or assessed rows, with all of them that depends on which regions it has but not
// on their weights. Resamples of the same regions, and all reweighted replicates, can share them.
struct Rows {
  std::size_t bytes() const;

  Sample sample;
  Banding banding;
  Pooled<Doubles> controls;  // unscaled
  Doubles history_count;
  Doubles history_exposure;
};

Rows training_rows(const Panel& panel, const Fold& fold);
// A feature has no bands if a row's vintage has no cutpoints.
Rows assessed_rows(const Panel& panel, const Fold& fold, const std::vector<Cutpoints>& cutpoints);

}  // namespace panelboot::fusion
