#pragma once

#include <span>
#include <vector>

#include "core/model/design.hpp"
#include "core/model/square_matrix.hpp"

namespace panelboot {

// Products with a design's matrix X, which is never formed: years and levels are indices, and
// what is constant within a cell is handled once per cell.
class DesignMatrix {
 public:
  explicit DesignMatrix(const Design& design);

  // log(exposure) + X b, by row.
  void predictor(const double* coefficients, double* by_row);
  // X' v.
  void transposed_times(const double* by_row, double* by_coefficient);
  // X' diag(w) X plus the ridge's Hessian, in the leading part of `product`; zeros elsewhere.
  void gram(const double* weights, const Ridge& ridge, SquareMatrix& product);

 private:
  void sum_within_cells(const double* by_row, double* by_year);
  void cell_products(const double* by_cell, int first, int count, double* by_coefficient);
  void factor_products(const Ridge& ridge, SquareMatrix& product);

  const Design& design_;
  const Sample& sample_;
  std::vector<int> row_columns_;
  std::vector<int> cell_columns_;
  Doubles by_cell_;
  Doubles by_level_;
};

// The expected count of each row of the design's sample. The coefficients may be those of a nested
// design, which lead this one's.
Doubles expected_counts(const Design& design, std::span<const double> coefficients);

}  // namespace panelboot
