#pragma once

#include <cmath>
#include <limits>

namespace panelboot {

// A number that does not exist: NaN in memory and in the archive, null in JSON, blank in CSV.
inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// The sign of a NaN that arithmetic makes depends on the instructions, so it must not be archived.
inline double canonical(double value) { return std::isnan(value) ? kMissing : value; }

}  // namespace panelboot
