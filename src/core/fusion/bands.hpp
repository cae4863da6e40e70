#pragma once

#include <span>
#include <vector>

#include "core/fusion/panel.hpp"
#include "core/model/design.hpp"

namespace panelboot::fusion {

// A feature's K - 1 ascending cutpoints for each vintage in turn; missing for a vintage that no
// training row has.
using Cutpoints = std::vector<double>;

Cutpoints learn_cutpoints(const FeatureScores& feature, const Sample& training,
                          const BandRule& rule);

// Each cell's band, from 0 for the highest scores. Empty if a cell's vintage has no cutpoints.
std::vector<Level> assign_bands(const FeatureScores& feature, const Sample& sample,
                                const Cutpoints& cutpoints, int bands);

// Whether the boundary after each band but the last is kept.
std::vector<bool> kept_boundaries(std::span<const double> effects, double fusion_threshold);

}  // namespace panelboot::fusion
