#pragma once

#include "io/calibration/results.hpp"
#include "io/json.hpp"

namespace panelboot::calibration {

// The study's own keys of summary.json.
Json summary(const Setting& setting, const Results& results);

}  // namespace panelboot::calibration
