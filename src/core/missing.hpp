#pragma once

#include <limits>

namespace panelboot {

// A number that does not exist: NaN in memory and in the archive, null in JSON, blank in CSV.
inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

}  // namespace panelboot
