#pragma once

#include <cmath>
#include <vector>

#include "core/kernels/doubles.hpp"
#include "core/missing.hpp"
#include "core/model/solver_options.hpp"

namespace panelboot {

enum class Termination {
  tolerance,        // a stopping test was met
  iteration_limit,  //
  line_search,      // no acceptable step was found
  not_finite,       // the objective or its gradient
};

struct Attempt {
  Solver solver = Solver::newton;
  Termination termination = Termination::not_finite;
  int iterations = 0;
  int evaluations = 0;
  // Both at the returned point, penalty included.
  double objective = kMissing;
  double projected_gradient = kMissing;
};

// Newton's, and then the registered procedure's two.
inline constexpr int kMostAttempts = 3;

inline constexpr double kLeastAlpha = 1e-8;
inline constexpr double kGreatestAlpha = 100;

// Not converging is a result, not an error.
struct Fit {
  std::vector<double> coefficients;  // in the design's order
  double alpha = kMissing;           // 0 for the Poisson family
  bool converged = false;
  Pooled<Attempt> attempts;

  bool at_poisson_limit() const { return alpha == kLeastAlpha; }
};

}  // namespace panelboot
