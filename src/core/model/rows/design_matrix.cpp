#include "core/model/rows/design_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/exp_log.hpp"

namespace panelboot {

using namespace lanes;

DesignMatrix::DesignMatrix(const Design& design)
    : design_(design),
      sample_(*design.sample),
      layout_(design.layout()),
      by_cell_(sample_.cells()) {
  row_columns_.reserve(design.columns.size());
  cell_columns_.reserve(design.columns.size());
  factors_.reserve(design.factors.size());
  int place = layout_.columns.first;
  for (const Column& column : design.columns) {
    (column.by_cell ? cell_columns_ : row_columns_).push_back({column.values.data(), place++});
  }
  int end = place;
  for (const Factor& factor : design.factors) {
    factors_.push_back({factor.level.data(), place});
    few_levels_ = few_levels_ && factor.levels <= kFewLevels;
    end = place + std::max(factor.levels, kFewLevels);
    place += factor.levels;
  }
  effects_.assign(padded(end, kRowGroup), 0.0);
  by_effect_.resize(effects_.size());
  ridge_.assign(effects_.size(), design.ridge.effects);
  ridge_[CoefficientLayout::kIntercept] = 0;
  std::fill_n(ridge_.begin() + layout_.columns.first, layout_.columns.size, design.ridge.columns);
}

void DesignMatrix::take_effects(const double* coefficients) {
  std::copy_n(coefficients, layout_.columns.end(), effects_.data());
  for (std::size_t f = 0; f < factors_.size(); ++f) {
    design_.factors[f].effects(coefficients + layout_.factors[f].first,
                               &effects_[factors_[f].place]);
  }
}

void DesignMatrix::predict_cells(const double* effects) {
  const long cells = std::ssize(by_cell_);
  double* by_cell = by_cell_.data();
  const double intercept = effects[CoefficientLayout::kIntercept];
  const auto other_cell_columns =
      with_first(std::span<const Placed<double>>(cell_columns_), [=](const auto& group) {
        const auto plus = plus_effects(group, effects);
        for (long c = 0; c < cells; c += kLanes) store(by_cell + c, plus(all(intercept), c));
      });
  add_effects(cells, other_cell_columns, effects, by_cell);
  if (few_levels_) {
    add_level_effects<FewEffects>(cells, factors_, effects, by_cell);
  } else {
    add_level_effects<EffectsInMemory>(cells, factors_, effects, by_cell);
  }
}

// Calls use(i, X * effects in the rows from i), once the cells' part is known.
template <class Use>
void DesignMatrix::predict_rows(const double* effects, Use use) const {
  const long width = sample_.width();
  const double* by_cell = by_cell_.data();
  const auto by_rows = [&](const auto& columns, auto take) {
    const auto plus = plus_effects(columns, effects);
    long i = 0;
    for (const SampleYear& year : sample_.years) {
      const double effect = year.effect > 0 ? effects[year.effect] : 0;
      const long to_cell = year.epoch * width - i;
      for (const long end = i + width; i < end; i += kLanes) {
        take(i, plus(load(by_cell + to_cell + i) + effect, i));
      }
    }
  };
  const std::span<const Placed<double>> columns = row_columns_;
  if (columns.size() <= kGroup) {
    with_first(columns, [&](const auto& all) { by_rows(all, use); });
    return;
  }
  Doubles sums(sample_.rows());
  double* sum = sums.data();
  by_rows(kNoColumns, [=](long i, Lanes part) { store(sum + i, part); });
  add_effects(sample_.rows(), columns, effects, sum);
  for (long i = 0, end = sample_.rows(); i < end; i += kLanes) use(i, load(sum + i));
}

void DesignMatrix::predictor(const double* coefficients, double* by_row) {
  take_effects(coefficients);
  predict_cells(effects_.data());
  const double* offset = sample_.log_exposure.data();
  predict_rows(effects_.data(),
               [=](long i, Lanes sum) { store(by_row + i, sum + load(offset + i)); });
}

// A bound on any row's, once the cells' are predicted.
double DesignMatrix::largest_change() {
  double bound = 0;
  for (int j = 1; j < layout_.years.end(); ++j) bound = std::max(std::abs(change_[j]), bound);
  for (std::size_t k = 0; k < row_columns_.size(); ++k) {
    if (k == reach_.size()) reach_.push_back(magnitude(sample_.rows(), row_columns_[k].values));
    bound += reach_[k] * std::abs(change_[row_columns_[k].place]);
  }
  return bound + magnitude(std::ssize(by_cell_), by_cell_.data());
}

bool DesignMatrix::rescale(const double* coefficients, double* means) {
  change_ = effects_;
  take_effects(coefficients);
  for (std::size_t j = 0; j < change_.size(); j += kLanes) {
    store(&change_[j], load(&effects_[j]) - load(&change_[j]));
  }
  predict_cells(change_.data());
  const double bound = largest_change();
  const auto by_series = [&]<std::size_t Degree>(ExpSeries<Degree> series) {
    if (!(bound <= series.kReach)) return false;
    predict_rows(change_.data(),
                 [=](long i, Lanes change) { store(means + i, load(means + i) * series(change)); });
    return true;
  };
  return by_series(ExpSeries<3>{}) || by_series(ExpSeries<6>{}) || by_series(ExpSeries<11>{});
}

// Adds the products that need only the sums by cell, and gives the result by coefficient.
void DesignMatrix::finish_products(double* by_coefficient) {
  const double* by_cell = by_cell_.data();
  add_products(std::ssize(by_cell_), cell_columns_, by_cell, by_effect_.data());
  const auto cells = [=](long c) {
    return std::array{by_cell[c], by_cell[c + 1], by_cell[c + 2], by_cell[c + 3]};
  };
  add_by_level(std::ssize(by_cell_), factors_, cells, by_effect_.data());
  std::copy_n(by_effect_.data(), layout_.columns.end(), by_coefficient);
  by_coefficients(by_effect_.data(), by_coefficient);
}

void DesignMatrix::transposed_times(const double* by_row, double* by_coefficient) {
  std::ranges::fill(by_effect_, 0.0);
  add_row_products([=](long first) { return [=](long a) { return load(by_row + first + a); }; });
  finish_products(by_coefficient);
}

double DesignMatrix::ridge_value() const {
  return total(static_cast<int>(effects_.size()), [&](long j) {
    return load(&ridge_[j]) * load(&effects_[j]) * load(&effects_[j]) / 2;
  });
}

}  // namespace panelboot
