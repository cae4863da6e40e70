#pragma once

#include <cstddef>

namespace panelboot {

inline constexpr int kMaxAreas = 200'000;
inline constexpr int kMaxRegions = 1'000;
inline constexpr int kLastYear = 9'999;
inline constexpr std::size_t kMaxPanelRows = 5'000'000;
inline constexpr std::size_t kMaxPanelValues = 50'000'000;  // areas x years x columns read
inline constexpr std::size_t kMaxLabels = 1'000;            // of one column
inline constexpr std::size_t kMaxNameBytes = 500;

// Sums of counts stay exact, and squares of other values finite.
inline constexpr double kMaxCount = 1e12;
inline constexpr double kMaxMagnitude = 1e100;

}  // namespace panelboot
