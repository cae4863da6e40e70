#pragma once

#include <span>
#include <vector>

#include "core/model/column_kernels.hpp"
#include "core/model/design.hpp"
#include "core/model/symmetric_matrix.hpp"

namespace panelboot {

// Products with a design's matrix X, which is never formed: years and levels are indices, and
// what is constant within a cell is handled once per cell. They are taken by effect, which is like
// by coefficient except that each factor has an element for every level.
class DesignMatrix {
 public:
  explicit DesignMatrix(const Design& design);

  // log(exposure) + X b, by row.
  void predictor(const double* coefficients, double* by_row);
  // X' v.
  void transposed_times(const double* by_row, double* by_coefficient);
  // X' v plus the ridge's gradient, and the ridge's value, at the last predictor's coefficients.
  void gradient(const double* by_row, double* by_coefficient);
  double ridge_value() const;
  // X' diag(w) X plus the ridge's Hessian.
  void gram(const double* weights, const Ridge& ridge, SymmetricMatrix& product);

 private:
  void add_row_products(const double* by_row, std::span<const Placed<double>> columns,
                        double* by_cell);
  void finish_products(const double* by_row, double* by_coefficient);

  void weigh_column(int j, const double* weights, double* by_cell);
  void levels_by_columns(int first, const Doubles& by_cell, SymmetricMatrix& product) const;
  void levels_by_own_levels(double ridge, SymmetricMatrix& product) const;
  void levels_by_other_levels(SymmetricMatrix& product) const;

  const Design& design_;
  const Sample& sample_;
  std::vector<Placed<double>> row_columns_;
  std::vector<Placed<double>> cell_columns_;
  std::vector<Placed<Level>> factors_;
  Doubles effects_;
  Doubles ridge_;  // by effect
  Doubles by_effect_;
  Doubles by_cell_;
};

}  // namespace panelboot
