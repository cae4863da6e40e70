#pragma once

#include <span>
#include <vector>

#include "core/calibration/protocol.hpp"

namespace panelboot::calibration {

// Whether a scope's areas differ enough in something that no model uses for a later study of it.
struct Contrast {
  double range = 0;
  std::vector<double> populated_bands;
  std::vector<double> supported_bands;  // with at least `band_areas` areas
  std::vector<int> top_band_areas;      // in the order of `top_bands`
  bool continuous = false;
  bool categorical = false;
};

// From the value and the band of each of the scope's areas.
Contrast measure_contrast(std::span<const double> values, std::span<const double> bands,
                          const ContrastRule& rule);

}  // namespace panelboot::calibration
