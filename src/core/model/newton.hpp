#pragma once

#include "core/model/fit.hpp"
#include "core/model/objective.hpp"
#include "core/model/quadratic_model.hpp"

namespace panelboot {

// Proximal Newton steps from the objective's current point. The Hessian is kept, from step to step
// and from one penalty to the next, for as long as the steps shrink quickly.
class Newton {
 public:
  explicit Newton(Objective& objective);

  // Takes at least one step, and leaves the objective at the best point found.
  Attempt minimise(double lambda, double gtol);

 private:
  void read_objective();
  void refresh_hessian();
  void move_objective(double length);
  double line_search(double lambda, double step, Attempt& attempt);

  Objective& objective_;
  QuadraticModel model_;
  bool has_hessian_ = false;
  double drift_ = 0;
  // The variance of a log count is about alpha + 1 / mu. In the logarithm of that the likelihood is
  // nearly quadratic, right down to the Poisson limit, so that is the last variable here.
  double poisson_variance_;
  Interval log_alpha_bounds_;
  Interval bounds_;
  Doubles point_;
  Doubles gradient_;
  Doubles target_;
  Doubles trial_;
};

}  // namespace panelboot
