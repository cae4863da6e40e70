#pragma once

#include <span>
#include <vector>

#include "core/fusion/terms.hpp"
#include "core/model/count_terms.hpp"
#include "core/model/fit.hpp"

namespace panelboot::fusion {

struct Path {
  double lambda_max = kMissing;
  // By ratio. The first is B's fit, and has no band coefficients; the last is DE's.
  std::vector<Fit> fits;
};

Path fit_path(std::span<const double> ratios, const SolverOptions& solver, const Terms& training,
              CountTerms& count_terms);

// C-linear, C-smooth or Q, starting from B's fit.
Fit fit_comparator(const SolverOptions& solver, const Terms& training, CountTerms& count_terms,
                   Model model, const Fit& baseline);

// Each feature's log rate ratios, bands 1 to K, at the ratio with this index.
std::vector<std::vector<double>> band_effects(const Protocol& protocol, const Path& path,
                                              int ratio);

}  // namespace panelboot::fusion
