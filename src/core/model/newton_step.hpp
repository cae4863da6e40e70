#pragma once

#include <optional>

#include "core/model/objective.hpp"
#include "core/model/quadratic_model.hpp"

namespace panelboot {

// Steps are measured by their largest element. Over this, the objective is close to a quadratic.
inline constexpr double kShortStep = 0.25;

// The step to the minimum of a second-order model of the penalised objective.
//
// The variance of a log count is about v = alpha + 1 / mu, and the objective is about
// D(b) / v + log(v) / 2. So v times its gradient is nearly linear in b and v, right down to the
// Poisson limit, with derivatives that hardly change along a path. The model is of that product.
class NewtonStep {
 public:
  explicit NewtonStep(Objective& objective);

  // Takes the second derivatives at the objective's point. They serve nearby points too.
  void refresh();
  // From the objective's point, with v changed by a factor of at most 1 + reach. Returns the
  // largest change of a coefficient or, relatively, of v.
  double solve(double lambda, double reach);

  // Writes the point that lies this fraction of the way along the step.
  void point_at(double length, Doubles& point) const;
  // The penalised objective's change from the start to its present point, by the trapezoid rule.
  double change_in_value(double lambda) const;

 private:
  struct Position {
    Doubles coefficients;
    Doubles gradient;  // times v over the reference v
    double alpha = 0;
  };

  void start(double lambda);
  void find_response(double lambda);
  double growth_correction(double growth, double lambda);
  void correct_intercept(double growth);
  double size(double growth) const;

  Objective& objective_;
  int size_;  // the number of coefficients
  QuadraticModel model_;
  Interval log_alpha_bounds_;
  Interval alpha_bounds_;

  // At the last refresh. The derivatives are of v * gradient, in v.
  double poisson_variance_ = 0;
  double reference_variance_ = 0;
  Doubles reference_;  // the coefficients
  double intercept_curvature_ = 0;
  Doubles mixed_;
  double curvature_ = 0;

  Position start_;
  Position target_;
  double variance_ = 0;     // at the start
  double scale_ = 1;        // that over the reference v
  double alpha_slope_ = 0;  // the objective's, at the start

  // How the free coefficients answer a growth of v, and what that takes from its curvature.
  Doubles push_;
  Doubles response_;
  double response_curvature_ = 0;
  std::optional<double> response_lambda_;  // none once the free set or the Hessian has changed
};

}  // namespace panelboot
