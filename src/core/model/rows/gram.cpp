// DesignMatrix::gram. "Column" here is any coefficient before the factors': the intercept and the
// years too.

#include <algorithm>

#include "core/model/rows/design_matrix.hpp"

namespace panelboot {

using namespace lanes;

namespace {

// The sums of products of M columns with N others. Three by four fill the registers, so four lanes
// make a pass for each half of a group of rows, and add what a Sum would.
template <std::size_t M, std::size_t N>
[[gnu::always_inline]] inline auto folded_products(long rows,
                                                   const std::array<Placed<double>, M>& weighted,
                                                   const std::array<Placed<double>, N> others) {
  std::array<std::array<Quad, kQuad>, M> folded{};
  for (long half = 0; half < kRowGroup; half += kLanes) {
    std::array<std::array<Lanes, N>, M> sums{};
    for (long i = half; i < rows; i += kRowGroup) {
      for (std::size_t k = 0; k < N; ++k) {
        const Lanes other = load(others[k].values + i);
        for (std::size_t j = 0; j < M; ++j)
          sums[j][k] = mul_add(load(weighted[j].values + i), other, sums[j][k]);
      }
    }
    for (std::size_t j = 0; j < M; ++j) {
      for (std::size_t k = 0; k < N; ++k) folded[j][k] += fold(sums[j][k]);
    }
  }
  return folded;
}

template <std::size_t M>
void write_products(long rows, const std::array<Placed<double>, M>& weighted,
                    std::span<const Placed<double>> others, SymmetricMatrix& product) {
  in_groups<kQuad>(others, [&]<std::size_t N>(const std::array<Placed<double>, N> group) {
    const auto folded = folded_products(rows, weighted, group);
    for (std::size_t j = 0; j < M; ++j) {
      const Quad totals = sum_each(folded[j]);
      for (std::size_t k = 0; k < N; ++k) product(weighted[j].place, group[k].place) = totals[k];
    }
  });
}

// A difference moves every level beyond it, seen from the reference.
void cumulate_rows(const Factor& factor, double* table, long width) {
  const auto add_row = [=](int from, int to) {
    for (long j = 0; j < width; j += kQuad)
      add(table + to * width + j, load<Quad>(table + from * width + j));
  };
  for (int l = 1; l < factor.reference; ++l) add_row(l - 1, l);
  for (int l = factor.levels - 2; l > factor.reference; --l) add_row(l + 1, l);
}

}  // namespace

// Writes each weighted column's sums by cell, and the products that need more than those sums.
void DesignMatrix::columns_by_rows(const double* weights, double* sums, SymmetricMatrix& product) {
  const long rows = sample_.rows();
  const long cells = std::ssize(by_cell_);
  const auto sum_up = [&](auto weighted, int j) {
    std::fill_n(by_effect_.begin(), layout_.years.end(), 0.0);
    add_row_sums(weighted, kNoColumns, sums + j * cells);
    std::copy_n(by_effect_.begin(), j == 0 ? 1 : layout_.years.end(), product[j]);
  };
  sum_up([=](long first) { return [=](long a) { return load(weights + first + a); }; }, 0);
  for (int j = 1; j < layout_.years.end(); ++j) product[j][0] = by_effect_[j];
  const std::span<const Placed<double>> columns = row_columns_;
  Doubles weighted(3 * rows);
  std::size_t taken = 0;
  in_groups<3>(columns, [&](auto group) {
    double* to = weighted.data();
    for (auto& [values, place] : group) {
      const auto times_weights = [weights, x = values](long first) {
        return [=](long a) { return load(weights + first + a) * load(x + first + a); };
      };
      sum_up(stored(times_weights, to), place);
      values = to;
      to += rows;
    }
    taken += group.size();
    write_products(rows, group, columns.first(taken), product);
  });
  for (const auto& [values, place] : cell_columns_) {
    multiply(cells, sums, values, sums + place * cells);
  }
}

// Each column that is given by cell, with the years and then with the other columns up to itself.
void DesignMatrix::columns_by_cells(const double* weights, const double* sums,
                                    SymmetricMatrix& product) const {
  const long width = sample_.width();
  const long cells = std::ssize(by_cell_);
  Pooled<Placed<double>> others;
  others.reserve(layout_.columns.end());
  for (auto year = sample_.years.begin(); year != sample_.years.end(); others.clear()) {
    const int epoch = year->epoch;
    for (; year != sample_.years.end() && year->epoch == epoch; ++year, weights += width) {
      if (year->effect > 0) others.push_back({weights, year->effect});
    }
    in_groups<3, Placed<double>>(cell_columns_, [&](auto group) {
      for (Placed<double>& column : group) column.values += epoch * width;
      write_products(width, group, others, product);
    });
  }
  others.push_back({sums, CoefficientLayout::kIntercept});
  for (const auto& [values, place] : row_columns_) others.push_back({sums + place * cells, place});
  in_groups<3, Placed<double>>(cell_columns_, [&](const auto& group) {
    for (const auto& [values, place] : group) others.push_back({sums + place * cells, place});
    write_products(cells, group, others, product);
  });
}

// A year's sums by cell are its own rows' weights.
void DesignMatrix::years_by_cells(const double* weights, double* sums) const {
  const long width = sample_.width();
  const long cells = std::ssize(by_cell_);
  std::fill_n(sums + cells, layout_.years.size * cells, 0.0);
  for (const SampleYear& year : sample_.years) {
    if (year.effect > 0)
      std::copy_n(weights, width, sums + year.effect * cells + year.epoch * width);
    weights += width;
  }
}

// Four columns at a time, each in its own lane.
void DesignMatrix::levels_by_columns(const double* sums, SymmetricMatrix& product) const {
  const long cells = std::ssize(by_cell_);
  const int columns = layout_.columns.end();
  Pooled<Quad> by_effect(effects_.size());
  Pooled<Quad> by_coefficient(product.size());
  for (int first = 0; first < columns; first += kQuad, sums += kQuad * cells) {
    const auto by_cell = [=](long c) {
      const double* at = sums + c;
      return transposed({load<Quad>(at), load<Quad>(at + cells), load<Quad>(at + 2 * cells),
                         load<Quad>(at + 3 * cells)});
    };
    std::ranges::fill(by_effect, Quad{});
    add_by_level(cells, factors_, by_cell, by_effect.data());
    by_coefficients(by_effect.data(), by_coefficient.data());
    for (int row = columns; row < product.size(); ++row) {
      store(product[row] + first, by_coefficient[row]);
    }
  }
}

// Two steps on one side of the reference share the rows, and the levels, beyond the outer one.
// The weight of those rows is that step's product with the intercept.
void DesignMatrix::levels_by_own_levels(double ridge, SymmetricMatrix& product) const {
  for (std::size_t f = 0; f < factors_.size(); ++f) {
    const Factor& factor = design_.factors[f];
    const auto [first, size, penalised] = layout_.factors[f];
    const double* above = nullptr;
    for (int i = 0; i < size; ++i) {
      double* row = product[first + i];
      const bool below = i < factor.reference;
      const int beyond = below ? i + 1 : size - i;
      const double own = row[first + i] = row[0] + ridge * (factor.ordered ? beyond : 1);
      for (int j = below ? 0 : factor.reference; factor.ordered && j < i; ++j) {
        row[first + j] = below ? above[first + j] : own;
      }
      above = row;
    }
  }
}

// From each pair of factors' two-way table of weights.
void DesignMatrix::levels_by_other_levels(const double* weight, SymmetricMatrix& product) const {
  const long cells = std::ssize(by_cell_);
  for (std::size_t f = 1; f < factors_.size(); ++f) {
    const Factor factor = design_.factors[f];
    // A row of the table for each of this factor's levels, and a column for each earlier level.
    const int first_place = factors_.front().place;
    const long width = padded(factors_[f].place - first_place);
    Doubles storage(factor.levels * width, 0.0);
    double* table = storage.data();
    in_groups<4>(std::span(factors_).first(f), [=](const auto earlier) {
      const Level* own = factor.level.data();
#pragma GCC unroll 4
      for (long c = 0; c < cells; ++c) {
        const long row = own[c] * width;
        const double w = weight[c];
        for (const auto& [level, place] : earlier)
          (table + (place - first_place))[row + level[c]] += w;
      }
    });
    if (factor.ordered) cumulate_rows(factor, table, width);

    for (std::size_t e = 0; e < f; ++e) {
      const Factor earlier = design_.factors[e];
      const double* by_level = table + (factors_[e].place - first_place);
      for (int j = 0; j < factor.levels - 1; ++j) {
        earlier.by_coefficient(by_level + (j < factor.reference ? j : j + 1) * width,
                               product[layout_.factors[f].first + j] + layout_.factors[e].first);
      }
    }
  }
}

void DesignMatrix::gram(const double* weights, const Ridge& ridge, SymmetricMatrix& product) {
  const int columns = layout_.columns.end();
  const long cells = std::ssize(by_cell_);
  product.clear();
  Doubles sums(padded(columns) * cells);  // [column][cell]
  columns_by_rows(weights, sums.data(), product);
  columns_by_cells(weights, sums.data(), product);
  for (int j = 1; j < layout_.years.end(); ++j) product[j][j] = product[j][0] + ridge.effects;
  for (int j = layout_.years.end(); j < columns; ++j) product[j][j] += ridge.columns;
  if (factors_.empty()) return;
  years_by_cells(weights, sums.data());
  std::fill(sums.begin() + columns * cells, sums.end(), 0.0);
  levels_by_columns(sums.data(), product);
  levels_by_own_levels(ridge.effects, product);
  levels_by_other_levels(sums.data(), product);
}

}  // namespace panelboot
