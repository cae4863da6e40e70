#include "core/model/design_matrix.hpp"

#include <algorithm>

#include "core/model/lanes.hpp"

namespace panelboot {
namespace {

using namespace lanes;

int most_levels(const Design& design) {
  int most = 0;
  for (const Factor& factor : design.factors) most = std::max(most, factor.levels);
  return most;
}

}  // namespace

DesignMatrix::DesignMatrix(const Design& design)
    : design_(design),
      sample_(*design.sample),
      by_cell_(sample_.cells()),
      by_level_(most_levels(design)) {
  for (int k = 0; k < std::ssize(design.columns); ++k) {
    (design.columns[k].by_cell ? cell_columns_ : row_columns_).push_back(k);
  }
}

void DesignMatrix::predictor(const double* coefficients, double* by_row) {
  const int cells = sample_.cells();
  const int width = sample_.width();
  const double* slopes = coefficients + design_.first_column();
  double* by_cell = by_cell_.data();
  std::fill_n(by_cell, cells, coefficients[0]);
  for (const int k : cell_columns_) {
    const double* x = design_.columns[k].values.data();
    const double slope = slopes[k];
    for (int c = 0; c < cells; c += kLanes) add(by_cell + c, slope * load(x + c));
  }
  const double* own = coefficients + design_.first_factor();
  for (const Factor& factor : design_.factors) {
    double* effects = by_level_.data();
    const Level* level = factor.level.data();
    factor.effects(own, effects);
    for (int c = 0; c < cells; c += kLanes) add(by_cell + c, gather(effects, level + c));
    own += factor.levels - 1;
  }
  const double* offset = sample_.log_exposure.data();
  int i = 0;
  for (const SampleYear& year : sample_.years) {
    const double effect = year.effect > 0 ? coefficients[year.effect] : 0;
    const double* cell = by_cell + year.epoch * width;
    for (int a = 0; a < width; a += kLanes, i += kLanes) {
      store(by_row + i, load(offset + i) + load(cell + a) + effect);
    }
  }
  for (const int k : row_columns_) {
    const double* x = design_.columns[k].values.data();
    const double slope = slopes[k];
    for (int r = 0; r < i; r += kLanes) add(by_row + r, slope * load(x + r));
  }
}

// Leaves the sums by cell in by_cell_, and adds the intercept's and the years' products.
void DesignMatrix::sum_within_cells(const double* by_row, double* by_year) {
  const int width = sample_.width();
  std::ranges::fill(by_cell_, 0);
  for (const SampleYear& year : sample_.years) {
    double* cell = by_cell_.data() + year.epoch * width;
    const double year_total = total(width, [&](int a) {
      add(cell + a, load(by_row + a));
      return load(by_row + a);
    });
    by_year[0] += year_total;
    if (year.effect > 0) by_year[year.effect] += year_total;
    by_row += width;
  }
}

// Adds the products with the cell columns and the factors, over `count` cells from `first`.
void DesignMatrix::cell_products(const double* by_cell, int first, int count,
                                 double* by_coefficient) {
  for (const int k : cell_columns_) {
    by_coefficient[design_.first_column() + k] +=
        dot(count, by_cell, design_.columns[k].values.data() + first);
  }
  double* own = by_coefficient + design_.first_factor();
  double* by_level = by_level_.data();
  for (const Factor& factor : design_.factors) {
    const Level* level = factor.level.data() + first;
    std::fill_n(by_level, factor.levels, 0);
#pragma GCC unroll 4
    for (int c = 0; c < count; ++c) by_level[level[c]] += by_cell[c];
    factor.add_by_coefficient(by_level, own);
    own += factor.levels - 1;
  }
}

void DesignMatrix::transposed_times(const double* by_row, double* by_coefficient) {
  std::fill_n(by_coefficient, design_.coefficients(), 0);
  sum_within_cells(by_row, by_coefficient);
  for (const int k : row_columns_) {
    by_coefficient[design_.first_column() + k] =
        dot(sample_.rows(), by_row, design_.columns[k].values.data());
  }
  cell_products(by_cell_.data(), 0, sample_.cells(), by_coefficient);
}

// The blocks on and above the diagonal that pair two factors, from the weights in by_cell_.
void DesignMatrix::factor_products(const Ridge& ridge, SquareMatrix& product) {
  const int most = static_cast<int>(by_level_.size());
  const int cells = sample_.cells();
  Doubles table(most * most);
  int first_row = design_.first_factor();
  for (auto one = design_.factors.begin(); one != design_.factors.end(); ++one) {
    int first_column = first_row;
    for (auto other = one; other != design_.factors.end(); ++other) {
      std::ranges::fill(table, 0);
      for (int c = 0; c < cells; ++c) table[one->level[c] * most + other->level[c]] += by_cell_[c];
      for (int l = 0; l < one->levels; ++l) {
        if (l == one->reference) continue;
        if (other == one) table[l * most + l] += ridge.effects;
        other->add_by_coefficient(&table[l * most],
                                  product[first_row + one->coefficient_of(l)] + first_column);
      }
      first_column += other->levels - 1;
    }
    if (one->ordered) {
      const auto add_row = [&](int from, int to) {
        for (int j = first_row / kLanes * kLanes; j < product.stride(); j += kLanes) {
          add(product[first_row + to] + j, load(product[first_row + from] + j));
        }
      };
      for (int i = 1; i < one->reference; ++i) add_row(i - 1, i);
      for (int i = one->levels - 2; i > one->reference; --i) add_row(i, i - 1);
    }
    first_row += one->levels - 1;
  }
}

void DesignMatrix::gram(const double* weights, const Ridge& ridge, SquareMatrix& product) {
  const int width = sample_.width();
  const int rows = sample_.rows();
  const int cells = sample_.cells();
  const int first_column = design_.first_column();
  const int size = design_.coefficients();
  product.clear();

  Doubles weighted(rows);
  for (const int k : row_columns_) {
    const double* x = design_.columns[k].values.data();
    for (int i = 0; i < rows; i += kLanes) store(&weighted[i], load(weights + i) * load(x + i));
    transposed_times(weighted.data(), product[first_column + k]);
  }
  transposed_times(weights, product[0]);
  factor_products(ridge, product);
  for (const int k : cell_columns_) {
    const double* x = design_.columns[k].values.data();
    for (int c = 0; c < cells; c += kLanes) store(&weighted[c], load(&by_cell_[c]) * load(x + c));
    cell_products(weighted.data(), 0, cells, product[first_column + k]);
    for (const int j : row_columns_) {
      product[first_column + k][first_column + j] = product[first_column + j][first_column + k];
    }
  }
  for (int t = 0; t < std::ssize(sample_.years); ++t) {
    const auto [source, effect, epoch] = sample_.years[t];
    if (effect == 0) continue;
    cell_products(weights + t * width, epoch * width, width, product[effect]);
    product[effect][effect] = product[0][effect] + ridge.effects;
    for (const int j : row_columns_) {
      product[effect][first_column + j] = product[first_column + j][effect];
    }
  }
  for (int j = first_column; j < design_.first_factor(); ++j) product[j][j] += ridge.columns;
  for (int i = 1; i < size; ++i) {
    for (int j = 0; j < i; ++j) product[i][j] = product[j][i];
  }
}

Doubles expected_counts(const Design& design, std::span<const double> coefficients) {
  Doubles expected(design.sample->rows());
  Doubles whole(design.coefficients(), 0);
  std::copy_n(coefficients.begin(), std::min(coefficients.size(), whole.size()), whole.begin());
  DesignMatrix(design).predictor(whole.data(), expected.data());
  for (std::size_t i = 0; i < expected.size(); i += kLanes) {
    store(&expected[i], exp(load(&expected[i])));
  }
  return expected;
}

}  // namespace panelboot
