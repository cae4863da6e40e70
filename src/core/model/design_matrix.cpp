#include "core/model/design_matrix.hpp"

#include <algorithm>

namespace panelboot {

using namespace lanes;

DesignMatrix::DesignMatrix(const Design& design)
    : design_(design), sample_(*design.sample), by_cell_(sample_.cells()) {
  row_columns_.reserve(design.columns.size());
  cell_columns_.reserve(design.columns.size());
  factors_.reserve(design.factors.size());
  int place = design.first_column();
  for (const Column& column : design.columns) {
    (column.by_cell ? cell_columns_ : row_columns_).push_back({column.values.data(), place++});
  }
  for (const Factor& factor : design.factors) {
    factors_.push_back({factor.level.data(), place});
    place += factor.levels;
  }
  effects_.assign(padded(place), 0.0);
  by_effect_.resize(effects_.size());
  ridge_.assign(effects_.size(), design.ridge.effects);
  ridge_[0] = 0;
  std::fill_n(ridge_.begin() + design.first_column(), design.columns.size(), design.ridge.columns);
}

void DesignMatrix::predictor(const double* coefficients, double* by_row) {
  double* effects = effects_.data();
  std::copy_n(coefficients, design_.first_factor(), effects);
  const double* own = coefficients + design_.first_factor();
  for (std::size_t f = 0; f < factors_.size(); ++f) {
    design_.factors[f].effects(own, effects + factors_[f].place);
    own += design_.factors[f].levels - 1;
  }
  std::ranges::fill(by_cell_, 0.0);
  add_effects<double>(std::ssize(by_cell_), cell_columns_, effects, by_cell_.data());
  add_effects<Level>(std::ssize(by_cell_), factors_, effects, by_cell_.data());

  const long width = sample_.width();
  const double* offset = sample_.log_exposure.data();
  double* row = by_row;
  for (const SampleYear& year : sample_.years) {
    const double effect = effects[0] + (year.effect > 0 ? effects[year.effect] : 0);
    const double* cell = &by_cell_[year.epoch * width];
#pragma GCC unroll 2
    for (long a = 0; a < width; a += kLanes) {
      store(row + a, load(offset + a) + load(cell + a) + effect);
    }
    row += width;
    offset += width;
  }
  add_effects<double>(row - by_row, row_columns_, effects, by_row);
}

// Adds the products with the intercept and the years, and sums the rows by cell.
void DesignMatrix::add_row_sums(const double* by_row, double* by_cell) {
  const int width = sample_.width();
  std::fill_n(by_cell, by_cell_.size(), 0.0);
  for (const SampleYear& year : sample_.years) {
    double* cell = by_cell + year.epoch * width;
    const double year_total = total(width, [=](long a) {
      const Lanes row = load(by_row + a);
      add(cell + a, row);
      return row;
    });
    by_effect_[0] += year_total;
    if (year.effect > 0) by_effect_[year.effect] += year_total;
    by_row += width;
  }
}

// Adds X' v to by_effect_, and gives the result by coefficient.
void DesignMatrix::finish_products(const double* by_row, double* by_coefficient) {
  add_products(sample_.rows(), row_columns_, by_row, by_effect_);
  add_row_sums(by_row, by_cell_.data());
  add_products(std::ssize(by_cell_), cell_columns_, by_cell_.data(), by_effect_);
  add_products(std::ssize(by_cell_), factors_, by_cell_.data(), by_effect_.data());
  std::copy_n(by_effect_.data(), design_.first_factor(), by_coefficient);
  by_coefficients(by_effect_.data(), by_coefficient);
}

void DesignMatrix::transposed_times(const double* by_row, double* by_coefficient) {
  std::ranges::fill(by_effect_, 0.0);
  finish_products(by_row, by_coefficient);
}

void DesignMatrix::gradient(const double* by_row, double* by_coefficient) {
  multiply(std::ssize(ridge_), ridge_.data(), effects_.data(), by_effect_.data());
  finish_products(by_row, by_coefficient);
}

double DesignMatrix::ridge_value() const {
  return total(static_cast<int>(effects_.size()), [&](long j) {
    return load(&ridge_[j]) * load(&effects_[j]) * load(&effects_[j]) / 2;
  });
}

}  // namespace panelboot
