#pragma once

#include <span>

#include "core/interval.hpp"
#include "core/model/swept_matrix.hpp"

namespace panelboot {

// What one Newton step minimises: a quadratic, plus lambda times the absolute values of the
// variables from `first_penalised` up to the last. The last is the dispersion, which has bounds.
class QuadraticModel {
 public:
  QuadraticModel(int size, int first_penalised);

  SweptMatrix& hessian() { return hessian_; }

  // Moves `point`, where the quadratic has this gradient, to the exact minimum. Active sets: fused
  // variables are released one at a time, and one that reaches 0 is fused again.
  void minimise(std::span<double> point, std::span<const double> gradient, double lambda,
                Interval dispersion_bounds);

 private:
  void set_sign(int j, double sign, double lambda);
  bool advance(std::span<double> point, double lambda, Interval dispersion_bounds);
  bool release(double lambda);

  int first_penalised_;
  int dispersion_;
  SweptMatrix hessian_;
  Doubles sign_;   // of each free, penalised variable; else 0
  Doubles slope_;  // the quadratic's, plus lambda * sign
  Doubles step_;
};

}  // namespace panelboot
