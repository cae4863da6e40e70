#pragma once

#include "io/fusion/results.hpp"
#include "io/json.hpp"

namespace panelboot::fusion {

// The study's own keys of summary.json.
Json summary(const Panel& panel, const PointFolds& folds, const Resamplings& resamplings);

}  // namespace panelboot::fusion
