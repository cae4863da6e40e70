#pragma once

#include <span>

#include "core/model/design.hpp"

namespace panelboot {

// The expected count of each row of the design's sample. The coefficients may be those of a nested
// design, which lead this one's.
Doubles expected_counts(const Design& design, std::span<const double> coefficients);

}  // namespace panelboot
