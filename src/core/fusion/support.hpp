#pragma once

#include <vector>

#include "core/fusion/terms.hpp"

namespace panelboot::fusion {

// What one feature's bands hold in training, as [vintage][band]. Copies add to neither.
struct BandSupport {
  std::vector<double> areas;
  std::vector<double> events;
};

std::vector<BandSupport> band_support(const Panel& panel, const Terms& training);

enum class Shortfall { none, events, areas };  // from best to worst

// Over every training vintage and every run of bands between the kept boundaries.
Shortfall shortfall(const BandSupport& support, const std::vector<bool>& kept,
                    const SupportRule& rule);

}  // namespace panelboot::fusion
