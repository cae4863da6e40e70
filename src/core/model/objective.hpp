#pragma once

#include <memory>
#include <span>

#include "core/kernels/symmetric_matrix.hpp"
#include "core/model/count_terms.hpp"
#include "core/model/design.hpp"
#include "core/resampling/interval.hpp"

namespace panelboot {

// The smooth part of what both solvers minimise: the mean NB2 negative log likelihood plus the
// ridge. A point is the design's coefficients followed by log(alpha). What passes over the rows
// is in rows/likelihood.cpp.
class Objective {
 public:
  virtual ~Objective() = default;

  const Design& design() const { return design_; }
  int size() const { return size_; }
  int dispersion() const { return size() - 1; }  // the place of log(alpha)
  bool has_events() const { return design_.sample->total(design_.sample->count) > 0; }
  Interval log_alpha_bounds() const;
  // 1 for each coefficient of a penalised block, and otherwise 0.
  const Doubles& penalised() const { return penalised_; }

  // Computes the gradient. All else below is at this point too.
  virtual void move_to(std::span<const double> point) = 0;
  // The same but for rounding, and quicker if the point is near.
  virtual void step_to(std::span<const double> point) = 0;
  // To a point found from the data alone.
  virtual void move_to_start() = 0;

  // Both may be read to their padded size.
  std::span<const double> point() const { return std::span(point_).first(size()); }
  std::span<const double> gradient() const { return std::span(gradient_).first(size()); }
  double alpha() const { return alpha_; }
  virtual double value() = 0;
  // Second derivatives: among the coefficients; then between log(alpha) and the whole point.
  // Returns a typical 1 / mu: the v for which they are most nearly in proportion to 1 / (alpha +
  // v).
  virtual double hessian(SymmetricMatrix& hessian, double* with_log_alpha) = 0;

  // Of the objective with lambda times the absolute penalised coefficients added. The gradient is
  // that of the registered form, in which each of them is split into two non-negative parts.
  double penalised_value(double lambda);
  double projected_gradient(double lambda) const;

 protected:
  explicit Objective(const Design& design);

  const Design& design_;
  int size_;
  double alpha_ = 0;
  // These three are padded.
  Doubles point_;
  Doubles gradient_;
  Doubles penalised_;
};

// 8 with AVX-512, and otherwise 4. It changes no bit of any result.
int lanes_in_use();

std::unique_ptr<Objective> make_objective(const Design& design, CountTerms& count_terms,
                                          int lanes = lanes_in_use());

}  // namespace panelboot
