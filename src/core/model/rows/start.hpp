#pragma once

#include "core/model/rows/design_matrix.hpp"
#include "core/resampling/interval.hpp"

namespace panelboot {

// A starting point from the data alone: weighted least squares on the log counts, and then alpha
// by moments.
Doubles starting_point(const Design& design, DesignMatrix& matrix, Interval log_alpha_bounds);

}  // namespace panelboot
