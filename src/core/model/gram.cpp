// DesignMatrix::gram. "Column" here is any coefficient before the factors': the intercept and the
// years too.

#include <algorithm>

#include "core/model/design_matrix.hpp"

namespace panelboot {

using namespace lanes;

namespace {

// The products of some weighted columns with others. Three by four fill the registers.
template <std::size_t M>
void write_products(long rows, const std::array<Placed<double>, M>& weighted,
                    std::span<const Placed<double>> others, SymmetricMatrix& product) {
  in_groups(others, [&]<std::size_t N>(const std::array<Placed<double>, N> group) {
    std::array<std::array<Lanes, kLanes>, M> sums{};
    for (long i = 0; i < rows; i += kLanes) {
      for (std::size_t k = 0; k < N; ++k) {
        const Lanes other = load(group[k].values + i);
        for (std::size_t j = 0; j < M; ++j) sums[j][k] += load(weighted[j].values + i) * other;
      }
    }
    for (std::size_t j = 0; j < M; ++j) {
      const Lanes totals = sum_each(sums[j]);
      for (std::size_t k = 0; k < N; ++k) product(weighted[j].place, group[k].place) = totals[k];
    }
  });
}

}  // namespace

// Writes each weighted column's sums by cell, and the products that need more than those sums.
void DesignMatrix::columns_by_rows(const double* weights, double* sums, SymmetricMatrix& product) {
  const long width = sample_.width();
  const long rows = sample_.rows();
  const long cells = std::ssize(by_cell_);
  const auto sum_up = [&](const double* weighted, int j) {
    std::fill_n(by_effect_.begin(), design_.first_column(), 0.0);
    add_row_sums(weighted, sums + j * cells);
    for (int k = 0; k < design_.first_column(); ++k) product(j, k) = by_effect_[k];
  };
  sum_up(weights, 0);
  const std::span<const Placed<double>> columns = row_columns_;
  Doubles weighted(3 * rows);
  std::size_t taken = 0;
  in_groups<3>(columns, [&](auto group) {
    double* to = weighted.data();
    for (auto& [values, place] : group) {
      multiply(rows, weights, values, to);
      sum_up(to, place);
      values = to;
      to += rows;
    }
    taken += group.size();
    write_products(rows, group, columns.first(taken), product);
  });
  std::fill_n(sums + cells, (design_.first_column() - 1) * cells, 0.0);
  for (const SampleYear& year : sample_.years) {
    if (year.effect > 0)
      std::copy_n(weights, width, sums + year.effect * cells + year.epoch * width);
    weights += width;
  }
  for (const auto& [values, place] : cell_columns_) {
    multiply(cells, sums, values, sums + place * cells);
  }
}

// Each column that is given by cell, with itself, the earlier such columns and all others.
void DesignMatrix::columns_by_cells(const double* sums, SymmetricMatrix& product) {
  const long cells = std::ssize(by_cell_);
  Pooled<Placed<double>> others;
  others.reserve(design_.first_factor());
  const auto include = [&](int j) { others.push_back({sums + j * cells, j}); };
  for (int j = 0; j < design_.first_column(); ++j) include(j);
  for (const Placed<double>& column : row_columns_) include(column.place);
  for (const auto& [values, place] : cell_columns_) {
    include(place);
    std::ranges::fill(by_effect_, 0.0);
    add_products(cells, others, values, by_effect_);
    for (const Placed<double>& other : others)
      product(place, other.place) = by_effect_[other.place];
  }
}

// kLanes columns at a time, each in its own lane.
void DesignMatrix::levels_by_columns(const double* sums, SymmetricMatrix& product) const {
  const long cells = std::ssize(by_cell_);
  Pooled<Lanes> interleaved(cells);
  Pooled<Lanes> by_effect(effects_.size());
  Pooled<Lanes> by_coefficient(product.size());
  for (int first = 0; first < design_.first_factor(); first += kLanes, sums += kLanes * cells) {
    auto* to = reinterpret_cast<double*>(interleaved.data());
    for (const double* at = sums; at < sums + cells; at += kLanes) {
      for (const Lanes cell :
           transposed({load(at), load(at + cells), load(at + 2 * cells), load(at + 3 * cells)})) {
        store(to, cell);
        to += kLanes;
      }
    }
    std::ranges::fill(by_effect, Lanes{});
    add_products(cells, factors_, interleaved.data(), by_effect.data());
    by_coefficients(by_effect.data(), by_coefficient.data());
    for (int row = design_.first_factor(); row < product.size(); ++row) {
      store(product[row] + first, by_coefficient[row]);
    }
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
void DesignMatrix::levels_by_other_levels(const double* weight, SymmetricMatrix& product) const {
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
  const long cells = std::ssize(by_cell_);
  product.clear();
  Doubles sums(padded(columns) * cells);  // [column][cell]
  std::fill(sums.begin() + columns * cells, sums.end(), 0.0);
  columns_by_rows(weights, sums.data(), product);
  columns_by_cells(sums.data(), product);
  for (int j = 1; j < design_.first_column(); ++j) product[j][j] = product[j][0] + ridge.effects;
  for (int j = design_.first_column(); j < columns; ++j) product[j][j] += ridge.columns;
  if (factors_.empty()) return;
  levels_by_columns(sums.data(), product);
  levels_by_own_levels(ridge.effects, product);
  levels_by_other_levels(sums.data(), product);
}

}  // namespace panelboot
