// DesignMatrix::gram. "Column" here is any coefficient before the factors': the intercept and the
// years too.

#include <algorithm>

#include "core/model/design_matrix.hpp"

namespace panelboot {

using namespace lanes;

// Sums the weighted column j by cell. Leaves in by_effect_ its products with other columns, such
// that each pair of columns is met from at least one side; the others are 0.
void DesignMatrix::weigh_column(int j, const double* weights, double* by_cell) {
  const long width = sample_.width();
  const long cells = std::ssize(by_cell_);
  const auto from_j = [j](const std::vector<Placed<double>>& columns) {
    return std::span(std::ranges::lower_bound(columns, j, {}, &Placed<double>::place),
                     columns.end());
  };
  std::span<const Placed<double>> cell_columns = cell_columns_;
  std::ranges::fill(by_effect_, 0.0);
  if (j == 0) {
    add_row_products(weights, row_columns_, by_cell);
    std::copy_n(by_cell, cells, by_cell_.begin());
  } else if (j < design_.first_column()) {
    std::fill_n(by_cell, cells, 0.0);
    for (const SampleYear& year : sample_.years) {
      if (year.effect == j) std::copy_n(weights, width, by_cell + year.epoch * width);
      weights += width;
    }
  } else if (const Column& column = design_.columns[j - design_.first_column()]; column.by_cell) {
    std::ranges::transform(by_cell_, column.values, by_cell, std::multiplies{});
    cell_columns = from_j(cell_columns_);
  } else {
    Doubles weighted(sample_.rows());
    std::transform(weights, weights + weighted.size(), column.values.begin(), weighted.begin(),
                   std::multiplies{});
    add_row_products(weighted.data(), from_j(row_columns_), by_cell);
  }
  add_products(cells, cell_columns, by_cell, by_effect_);
}

// For kLanes weighted columns from `first`, whose sums by cell lie one after the other.
void DesignMatrix::levels_by_columns(int first, const Doubles& by_cell,
                                     SymmetricMatrix& product) const {
  const long cells = std::ssize(by_cell_);
  LaneVector interleaved(cells);
  for (long c = 0; c < cells; c += kLanes) {
    const double* at = &by_cell[c];
    std::ranges::copy(
        transposed({load(at), load(at + cells), load(at + 2 * cells), load(at + 3 * cells)}),
        &interleaved[c]);
  }
  LaneVector by_effect(effects_.size(), Lanes{});
  add_products(cells, factors_, interleaved.data(), by_effect.data());
  int row = design_.first_factor();
  for (std::size_t f = 0; f < factors_.size(); ++f) {
    const Factor& factor = design_.factors[f];
    LaneVector own(factor.levels - 1);
    factor.by_coefficient(&by_effect[factors_[f].place], own.data());
    for (const Lanes products : own) store(product[row++] + first, products);
  }
}

// Two steps on one side of the reference share the rows, and the levels, beyond the outer one.
// The weight of those rows is that step's product with the intercept.
void DesignMatrix::levels_by_own_levels(double ridge, SymmetricMatrix& product) const {
  int first = design_.first_factor();
  for (const Factor& factor : design_.factors) {
    for (int outer = 0; outer < factor.levels - 1; ++outer) {
      const bool below = outer < factor.reference;
      const int beyond = below ? outer + 1 : factor.levels - 1 - outer;
      const int innermost = below ? factor.reference - 1 : factor.reference;
      const int last = factor.ordered ? innermost : outer;
      const double shared = product[first + outer][0] + ridge * (factor.ordered ? beyond : 1);
      for (int j = std::min(outer, last); j <= std::max(outer, last); ++j) {
        product(first + outer, first + j) = shared;
      }
    }
    first += factor.levels - 1;
  }
}

// From each pair of factors' two-way table of weights.
void DesignMatrix::levels_by_other_levels(SymmetricMatrix& product) const {
  const std::span<const Factor> factors = design_.factors;
  int first_row = design_.first_factor();
  for (std::size_t f = 1; f < factors.size(); ++f) {
    const Factor& factor = factors[f];
    first_row += factors[f - 1].levels - 1;
    // A row of the table for each of this factor's levels, and a column for each earlier level.
    const int first_place = factors_.front().place;
    const long width = padded(factors_[f].place - first_place);
    Doubles table(factor.levels * width, 0.0);
    in_groups(std::span(factors_).first(f), [&](const auto earlier) {
      const double* weight = by_cell_.data();
      const Level* own = factor.level.data();
      for (std::size_t c = 0; c < by_cell_.size(); ++c) {
        double* row = table.data() + own[c] * width;
        for (const auto& [level, place] : earlier) row[place - first_place + level[c]] += weight[c];
      }
    });
    const auto add_row = [&](int from, int to) {
      for (long j = 0; j < width; j += kLanes)
        add(&table[to * width + j], load(&table[from * width + j]));
    };
    for (int l = 1; factor.ordered && l < factor.reference; ++l) add_row(l - 1, l);
    for (int l = factor.levels - 2; factor.ordered && l > factor.reference; --l) add_row(l + 1, l);

    for (int j = 0; j < factor.levels - 1; ++j) {
      const double* by_level = &table[(j < factor.reference ? j : j + 1) * width];
      double* to = product[first_row + j] + design_.first_factor();
      for (const Factor& earlier : factors.first(f)) {
        earlier.by_coefficient(by_level, to);
        by_level += earlier.levels;
        to += earlier.levels - 1;
      }
    }
  }
}

void DesignMatrix::gram(const double* weights, const Ridge& ridge, SymmetricMatrix& product) {
  const int columns = design_.first_factor();
  const std::size_t cells = by_cell_.size();
  product.clear();
  Doubles by_cell(kLanes * cells);
  for (int first = 0; first < columns; first += kLanes) {
    for (int j = first; j < first + kLanes; ++j) {
      double* own = &by_cell[(j - first) * cells];
      if (j >= columns) {
        std::fill_n(own, cells, 0.0);
        continue;
      }
      weigh_column(j, weights, own);
      for (int k = 0; k < columns; ++k) {
        if (by_effect_[k] != 0) product(j, k) = by_effect_[k];
      }
    }
    if (!factors_.empty()) levels_by_columns(first, by_cell, product);
  }
  for (int j = 1; j < design_.first_column(); ++j) product[j][j] = product[j][0] + ridge.effects;
  for (int j = design_.first_column(); j < columns; ++j) product[j][j] += ridge.columns;
  levels_by_own_levels(ridge.effects, product);
  levels_by_other_levels(product);
}

}  // namespace panelboot
