#pragma once

namespace panelboot {

enum class Solver { newton, lbfgsb };

// The defaults are the registered settings.
struct SolverOptions {
  Solver method = Solver::newton;
  // A fit is converged when its largest projected gradient <= converged_gradient.
  double converged_gradient = 1e-4;
  // Either solver stops when the largest projected gradient <= gtol.
  double gtol = 1e-7;
  // L-BFGS-B also stops when |f_previous - f| <= ftol * max(|f_previous|, |f|, 1).
  double ftol = 1e-13;
  double second_ftol = 1e-15;
  int max_iterations = 4000;
  int max_line_search = 60;
  int memory = 10;
  // Newton's method has no use for the objective's value at the optimum, which costs a pass of
  // logarithms. Without this, its attempts leave that missing.
  bool record_objective = true;
};

}  // namespace panelboot
