#pragma once

#include <optional>
#include <span>

#include "core/model/absorbed_factor.hpp"
#include "core/model/count_terms.hpp"
#include "core/model/design_matrix.hpp"
#include "core/resampling/interval.hpp"

namespace panelboot {

// The smooth part of what both solvers minimise: the mean NB2 negative log likelihood plus the
// ridge. A point is the design's coefficients followed by log(alpha).
class Objective {
 public:
  Objective(const Design& design, CountTerms& count_terms);

  const Design& design() const { return design_; }
  int size() const { return matrix_.layout().size + 1; }
  int dispersion() const { return size() - 1; }  // the place of log(alpha)
  bool has_events() const { return sample_.total(sample_.count) > 0; }
  Interval log_alpha_bounds() const;
  // 1 for each coefficient of a penalised block, and otherwise 0.
  const Doubles& penalised() const { return penalised_; }

  // Computes the gradient. All else below is at this point too.
  void move_to(std::span<const double> point);
  // The same but for rounding, and quicker if the point is near.
  void step_to(std::span<const double> point);

  // Both may be read to their padded size.
  std::span<const double> point() const { return std::span(point_).first(size()); }
  std::span<const double> gradient() const { return std::span(gradient_).first(size()); }
  double alpha() const { return alpha_; }
  double value();
  // Second derivatives: among the coefficients; then between log(alpha) and the whole point.
  // Returns a typical 1 / mu: the v for which they are most nearly in proportion to 1 / (alpha +
  // v).
  double hessian(SymmetricMatrix& hessian, double* with_log_alpha);

  // Of the objective with lambda times the absolute penalised coefficients added. The gradient is
  // that of the registered form, in which each of them is split into two non-negative parts.
  double penalised_value(double lambda);
  double projected_gradient(double lambda) const;

 private:
  void find_gradient(std::span<const double> point);
  // Both write the coefficients' gradient and return spread_. The first is the second's limit.
  double poisson_gradient();
  double nb2_gradient();

  const Design& design_;
  const Sample& sample_;
  CountTerms& count_terms_;
  DesignMatrix matrix_;
  AbsorbedFactor absorbed_;
  Doubles share_;  // of each area's rows in the mean
  // These three are padded.
  Doubles penalised_;
  Doubles point_;
  Doubles gradient_;
  Doubles mu_;
  Doubles scratch_;
  double alpha_ = 0;
  double spread_ = 0;  // the mean of log(1 + alpha * mu) / alpha
  CountTerms::Values counts_{};
  std::optional<double> value_;
};

}  // namespace panelboot
