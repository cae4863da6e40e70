#pragma once

#include <span>
#include <vector>

#include "core/fusion/fold.hpp"
#include "core/model/design.hpp"

namespace panelboot::fusion {

// A feature's K - 1 ascending cutpoints for each vintage in turn; missing for a vintage that no
// training row has.
using Cutpoints = std::vector<double>;

// Whether a fold's cutpoints depend on its regions' weights, and not only on which regions it has.
inline bool cutpoints_count_copies(const Panel& panel, const Fold& fold) {
  return panel.protocol.bands.count_copies && fold.kind == SchemeKind::draws;
}

// Each cell's band, from 0 for the highest scores. Empty if a cell's vintage has no cutpoints.
Pooled<Level> assign_bands(const FeatureScores& feature, const Sample& sample,
                           const Cutpoints& cutpoints, int bands);

// Each feature's cutpoints, and the bands of the training cells that they were learned from.
struct Banding {
  std::vector<Cutpoints> cutpoints;
  Pooled<Pooled<Level>> bands;
};

Banding learn_banding(const Panel& panel, const Fold& fold, const Sample& training);

// The band of each row of the panel's first years, as [year][area], under the cutpoints of all
// those rows; -1 for an absent row.
std::vector<int> bands_by_row(const Panel& panel, int feature, int years);

// Whether the boundary after each band but the last is kept.
std::vector<bool> kept_boundaries(std::span<const double> effects, double fusion_threshold);

}  // namespace panelboot::fusion
