#include "core/calibration/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace panelboot::calibration {

Contrast measure_contrast(std::span<const double> values, std::span<const double> bands,
                          const ContrastRule& rule) {
  const auto [lowest, highest] = std::ranges::minmax(values);
  Contrast contrast{highest - lowest};
  std::map<double, int> areas;
  for (const double band : bands) ++areas[band];
  for (const auto& [band, count] : areas) {
    contrast.populated_bands.push_back(band);
    if (count >= rule.band_areas) contrast.supported_bands.push_back(band);
  }
  for (const int band : rule.top_bands) contrast.top_band_areas.push_back(areas[band]);

  // From 6.4 to 16.4 is a range of 10, though the nearest doubles are a little less apart.
  const double rounding = 0x1p-52 * (std::abs(lowest) + std::abs(highest));
  contrast.continuous = std::ssize(values) >= rule.areas && contrast.range + rounding >= rule.range;
  contrast.categorical = contrast.continuous && std::ssize(contrast.supported_bands) >= rule.bands;
  return contrast;
}

}  // namespace panelboot::calibration
