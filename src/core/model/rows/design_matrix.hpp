#pragma once

#include <algorithm>
#include <span>

#include "core/kernels/symmetric_matrix.hpp"
#include "core/model/design.hpp"
#include "core/model/rows/column_kernels.hpp"

namespace panelboot {

// Products with a design's matrix X, which is never formed: years and levels are indices, and
// what is constant within a cell is handled once per cell. They are taken by effect, which is like
// by coefficient except that each factor has an element for every level.
//
// A vector v over the rows is given as a function, so that it is computed in the pass that uses
// it: v(first row of a year) returns a function from a place in that year to Lanes.
class DesignMatrix {
 public:
  explicit DesignMatrix(const Design& design);

  const CoefficientLayout& layout() const { return layout_; }

  // log(exposure) + X b, by row.
  void predictor(const double* coefficients, double* by_row);
  // Takes exp(predictor) from the last coefficients given to these, by a series that is exact to
  // rounding. Returns false, and leaves it as it is, if they are too far apart for that.
  bool rescale(const double* coefficients, double* means);
  // X' v.
  void transposed_times(const double* by_row, double* by_coefficient);
  // X' v plus the ridge's gradient, and the ridge's value, at the last coefficients given.
  template <class Vector>
  void gradient(Vector v, double* by_coefficient) {
    lanes::multiply(std::ssize(ridge_), ridge_.data(), effects_.data(), by_effect_.data());
    add_row_products(v);
    finish_products(by_coefficient);
  }
  double ridge_value() const;
  // X' diag(w) X plus the ridge's Hessian.
  void gram(const double* weights, const Ridge& ridge, SymmetricMatrix& product);

 private:
  // Adds to by_effect_ the products of v with the intercept, the years and these columns, and
  // writes its sums by cell.
  template <class Vector, std::size_t N>
  void add_row_sums(Vector v, const std::array<Placed<double>, N> columns, double* by_cell) {
    using namespace lanes;
    const long width = sample_.width();
    std::fill_n(by_cell, by_cell_.size(), 0.0);
    std::array<Sum, N> products;
    long first = 0;
    for (const SampleYear& year : sample_.years) {
      double* cell = by_cell + year.epoch * width;
      const auto of_year = v(first);
      Sum year_total;
      each_row(width, [&](long a) {
        const Lanes row = of_year(a);
        add(cell + a, row);
        year_total += row;
        for (std::size_t k = 0; k < N; ++k)
          products[k].add(row, load(columns[k].values + first + a));
      });
      const double total = sum(year_total);
      by_effect_[CoefficientLayout::kIntercept] += total;
      if (year.effect > 0) by_effect_[year.effect] += total;
      first += width;
    }
    for (std::size_t k = 0; k < N; ++k) by_effect_[columns[k].place] += sum(products[k]);
  }

  // The same for all columns that are given by row, with the sums in by_cell_.
  template <class Vector>
  void add_row_products(Vector v) {
    using namespace lanes;
    const std::span<const Placed<double>> columns = row_columns_;
    if (columns.size() <= kGroup) {
      with_first(columns, [&](auto all) { add_row_sums(v, all, by_cell_.data()); });
      return;
    }
    Doubles by_row(sample_.rows());
    add_row_sums(stored(v, by_row.data()), kNoColumns, by_cell_.data());
    add_products(sample_.rows(), columns, by_row.data(), by_effect_.data());
  }

  // v, which now also writes its values.
  template <class Vector>
  static auto stored(Vector v, double* by_row) {
    return [=](long first) {
      return [of_year = v(first), to = by_row + first](long a) {
        const Lanes values = of_year(a);
        lanes::store(to + a, values);
        return values;
      };
    };
  }

  void take_effects(const double* coefficients);
  void predict_cells(const double* effects);
  template <class Use>
  void predict_rows(const double* effects, Use use) const;
  double largest_change();
  void finish_products(double* by_coefficient);

  // The factors' part of a vector of derivatives, from by level to by coefficient.
  template <class Number>
  void by_coefficients(const Number* by_effect, Number* result) const {
    for (std::size_t f = 0; f < factors_.size(); ++f) {
      design_.factors[f].by_coefficient(by_effect + factors_[f].place,
                                        result + layout_.factors[f].first);
    }
  }

  void columns_by_rows(const double* weights, double* sums, SymmetricMatrix& product);
  void columns_by_cells(const double* weights, const double* sums, SymmetricMatrix& product) const;
  void years_by_cells(const double* weights, double* sums) const;
  void levels_by_columns(const double* sums, SymmetricMatrix& product) const;
  void levels_by_own_levels(double ridge, SymmetricMatrix& product) const;
  void levels_by_other_levels(const double* weight, SymmetricMatrix& product) const;

  static constexpr std::array<Placed<double>, 0> kNoColumns{};

  const Design& design_;
  const Sample& sample_;
  CoefficientLayout layout_;
  Pooled<Placed<double>> row_columns_;
  Pooled<Placed<double>> cell_columns_;
  Pooled<Placed<Level>> factors_;
  bool few_levels_ = true;  // in every factor
  Doubles effects_;
  Doubles change_;  // of the effects
  Doubles ridge_;   // by effect
  Doubles reach_;   // the largest absolute value of each column that is given by row
  Doubles by_effect_;
  Doubles by_cell_;
};

}  // namespace panelboot
