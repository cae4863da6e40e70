#pragma once

#include <span>

#include "core/kernels/symmetric_matrix.hpp"
#include "core/model/design.hpp"

namespace panelboot {

// A design's absorbed effects are no part of a solver's point. Each is set to its best value given
// the rest, so that the objective is their profile, and its Hessian a Schur complement.
class AbsorbedFactor {
 public:
  explicit AbsorbedFactor(const Design& design);

  // Takes each level's largest log mean from its others, so that their exponentials are in range.
  void subtract_largest(double* log_mu) const;
  // Multiplies each level's means by the rate that maximises its likelihood.
  void fit_rates(double family_alpha, double* mu);
  // Makes X' diag(w) X that of the columns less their weighted means within levels. A column that
  // the levels explain, such as the intercept, is left with exact zeros.
  void eliminate(const double* weights, SymmetricMatrix& gram) const;
  // Takes from v each level's sum, in proportion to the weights. Returns sum^2 / weight, summed.
  double centre(const double* weights, double* v) const;

 private:
  const Design& design_;
  Doubles rates_;  // the last ones, from which the next are sought
};

}  // namespace panelboot
