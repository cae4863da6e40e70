#include "core/regression/regression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

#include "core/input_error.hpp"
#include "core/model/fitter.hpp"
#include "core/model/rows/design_matrix.hpp"
#include "core/regression/estimability.hpp"

namespace panelboot::regression {
namespace {

// Of the fixed effects that are not absorbed. A step costs the cube of their number.
constexpr int kMostLevels = 5000;
constexpr double kFirstAlpha = 0.1;

bool determines(const FixedEffect& finer, const FixedEffect& coarser) {
  std::vector<int> parent(finer.levels, -1);
  for (std::size_t i = 0; i < finer.level.size(); ++i) {
    const int before = std::exchange(parent[finer.level[i]], coarser.level[i]);
    if (before >= 0 && before != coarser.level[i]) return false;
  }
  return true;
}

// The fixed effects that no other makes redundant, the largest first.
std::vector<int> needed(const std::vector<FixedEffect>& effects) {
  std::vector<int> order(effects.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](int f) { return std::pair(-effects[f].levels, f); });
  std::vector<int> kept;
  int levels = 0;
  for (const int f : order) {
    if (std::ranges::any_of(kept, [&](int k) { return determines(effects[k], effects[f]); }))
      continue;
    levels += kept.empty() ? 0 : effects[f].levels;
    kept.push_back(f);
    if (levels <= kMostLevels) continue;
    throw InputError(
        fmt::format("the fixed effect \"{}\" has {} levels: those other than the largest, \"{}\", "
                    "may have {} in "
                    "all",
                    effects[f].name, effects[f].levels, effects[kept.front()].name, kMostLevels));
  }
  return kept;
}

// Puts the rows of each level together. `level` may be one of the data's.
void sort_rows(Data& data, const std::vector<int>& level) {
  if (std::ranges::is_sorted(level)) return;
  std::vector<int> order(level.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](int row) { return std::pair(level[row], row); });
  const auto arrange = [&](auto& values) {
    const auto before = values;
    std::ranges::transform(order, values.begin(), [&](int row) { return before[row]; });
  };
  arrange(data.count);
  arrange(data.exposure);
  arrange(data.cluster);
  for (Term& term : data.terms) arrange(term.values);
  for (FixedEffect& effect : data.fixed_effects) arrange(effect.level);
}

// For each row, the one of its level that has the largest count.
std::vector<int> origins(const std::vector<int>& level, const std::vector<double>& count) {
  std::vector<int> origin;
  for (auto first = level.begin(); first != level.end();) {
    const auto end = std::upper_bound(first, level.end(), *first);
    const auto own = std::span(count).subspan(origin.size(), end - first);
    origin.insert(origin.end(), own.size(), &*std::ranges::max_element(own) - count.data());
    first = end;
  }
  return origin;
}

// Measures a term from those rows, which changes no coefficient and leaves little to
// cancel. Then divides it by its largest value, the unit that it returns, so that a step in its
// coefficient bounds the change in every log mean.
double rescale(std::vector<double>& values, const std::vector<int>& origin) {
  const std::vector<double> given = values;
  double unit = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double change = given[i] - given[origin[i]];
    values[i] = std::abs(change) > 0x1p-48 * std::abs(given[i]) ? change : 0;  // else only rounding
    unit = std::max(unit, std::abs(values[i]));
  }
  for (double& value : values) value = unit > 0 ? value / unit : 0;
  return unit;
}

// Takes the weight from the rows of each level that has rows but no events, and lists those levels.
std::vector<std::vector<int>> leave_out_levels(const std::vector<FixedEffect>& effects,
                                               const std::vector<double>& count, Doubles& weights) {
  struct Seen {
    bool rows = false;
    bool events = false;
  };
  std::vector<std::vector<Seen>> seen;
  for (const FixedEffect& effect : effects) {
    Seen* levels = seen.emplace_back(effect.levels).data();
    for (std::size_t i = 0; i < count.size(); ++i) {
      if (weights[i] == 0) continue;
      Seen& level = levels[effect.level[i]];
      level.rows = true;
      level.events |= count[i] > 0;
    }
  }
  std::vector<std::vector<int>> left_out(effects.size());
  for (std::size_t f = 0; f < effects.size(); ++f) {
    for (int level = 0; level < effects[f].levels; ++level) {
      if (seen[f][level].rows && !seen[f][level].events) left_out[f].push_back(level);
    }
    for (std::size_t i = 0; !left_out[f].empty() && i < count.size(); ++i) {
      if (!seen[f][effects[f].level[i]].events) weights[i] = 0;
    }
  }
  return left_out;
}

}  // namespace

// The rows that have weight, as a design whose sample has one year and an area for each row.
struct Regression::Rows {
  Rows(const Regression& regression, const Doubles& weights)
      : sample(regression.outcomes_, weights, {SampleYear{}}),
        design{.sample = &sample, .family = regression.data_.family} {
    const std::vector<int>& absorbed = regression.absorbed_;
    const Pooled<int>& source = sample.areas;
    for (int i = 1; i < sample.distinct_areas; ++i) {
      if (absorbed[source[i]] != absorbed[source[i - 1]]) ends.push_back(i);
    }
    ends.push_back(sample.distinct_areas);
    design.absorbed = ends;
    if (!regression.start_.empty()) sample.log_exposure = sample.rows_of(regression.start_);
    for (const Term& term : regression.data_.terms) {
      design.columns.push_back({columns.emplace_back(sample.rows_of(term.values))});
    }
    for (const int f : regression.factors_) {
      const FixedEffect& effect = regression.data_.fixed_effects[f];
      std::vector<int> number(effect.levels, -1);  // among the levels that have rows
      int present = 0;
      Pooled<Level>& level = levels.emplace_back(sample.rows());
      for (int i = 0; i < sample.rows(); ++i) {
        int& own = number[effect.level[source[i]]];
        if (own < 0) own = present++;
        level[i] = own;
      }
      design.factors.push_back({level, present});
    }
  }

  // Merges these coefficients' levels with their references, which changes no fitted mean.
  void drop_levels(const std::vector<int>& aliased) {
    const CoefficientLayout layout = design.layout();
    std::vector<char> dropped(layout.size, 0);
    for (const int j : aliased) dropped[j] = 1;
    for (std::size_t f = 0; f < levels.size(); ++f) {
      const char* by_level = &dropped[layout.factors[f].first - 1];
      for (Level& level : levels[f]) level = by_level[level] ? 0 : level;
    }
  }

  // Returns the first term that is not identified, or else -1 and any separated rows.
  std::pair<int, std::vector<int>> examine() {
    Doubles with_events(sample.rows(), 0.0);
    for (int i = 0; i < sample.distinct_areas; ++i) {
      with_events[i] = std::min(sample.count[i], 1.0);
    }
    Dependencies among_events(design, with_events);
    if (among_events.aliased().empty()) return {-1, {}};

    Doubles present(sample.rows(), 0.0);
    std::fill_n(present.begin(), sample.distinct_areas, 1.0);
    const std::vector<int> aliased =
        present == with_events ? among_events.aliased() : Dependencies(design, present).aliased();
    const Block terms = design.layout().columns;
    for (const int j : aliased) {
      if (j < terms.end()) return {j - terms.first, {}};
    }
    std::vector<Doubles> directions;
    for (const int j : among_events.aliased()) {
      if (!std::ranges::binary_search(aliased, j)) directions.push_back(among_events.residual(j));
    }
    drop_levels(aliased);
    return {-1, separated_rows(sample, directions)};
  }

  Sample sample;
  std::vector<int> ends;
  std::vector<Doubles> columns;
  std::vector<Pooled<Level>> levels;
  Design design;
};

Regression::Regression(Data data) : data_(std::move(data)), factors_(needed(data_.fixed_effects)) {
  if (factors_.empty()) {
    absorbed_.assign(data_.count.size(), 0);  // the intercept
  } else {
    sort_rows(data_, data_.fixed_effects[factors_.front()].level);
    absorbed_ = data_.fixed_effects[factors_.front()].level;
    factors_.erase(factors_.begin());
  }
  const std::vector<int> origin = origins(absorbed_, data_.count);
  for (Term& term : data_.terms) units_.push_back(rescale(term.values, origin));
  const int rows = static_cast<int>(absorbed_.size());
  outcomes_ = {rows, std::move(data_.count), std::move(data_.exposure)};

  std::vector<double> offsets(rows, kMissing);
  whole_ = estimate(Doubles(rows, 1.0), &offsets);
  if (whole_.status == Status::fitted) start_ = std::move(offsets);
}

Estimate Regression::refit(std::span<const double> cluster_weights) const {
  Doubles weights(data_.cluster.size());
  std::ranges::transform(data_.cluster, weights.begin(),
                         [&](int cluster) { return cluster_weights[cluster]; });
  return estimate(std::move(weights), nullptr);
}

Estimate Regression::estimate(Doubles weights, std::vector<double>* offsets) const {
  const int given = outcomes_.areas - static_cast<int>(std::ranges::count(weights, 0.0));
  Estimate result;
  result.levels_without_events = leave_out_levels(data_.fixed_effects, outcomes_.count, weights);
  // What the whole data separate, any part of them does.
  for (int i = 0; whole_.rows_left_out > 0 && i < std::ssize(start_); ++i) {
    if (std::isnan(start_[i])) weights[i] = 0;
  }
  const auto has_events = [&](int i) { return weights[i] > 0 && outcomes_.count[i] > 0; };
  if (std::ranges::none_of(std::views::iota(0, outcomes_.areas), has_events)) {
    result.status = Status::no_events;
    return result;
  }
  for (Status fault = Status::not_identified;; fault = Status::no_finite_estimate) {
    Rows rows(*this, weights);
    result.rows = rows.sample.distinct_areas;
    result.rows_left_out = given - result.rows;

    const auto [term, separated] = rows.examine();
    result.status = fault;
    result.term = term;
    if (term >= 0) return result;
    for (const int row : separated) weights[rows.sample.areas[row]] = 0;
    if (!separated.empty()) continue;
    fit(rows.design, result, offsets);
    return result;
  }
}

// With the whole data's linear predictor as its offset, a refit starts from that fit, and finds the
// change.
void Regression::fit(const Design& design, Estimate& result, std::vector<double>* offsets) const {
  const Sample& sample = *design.sample;
  const bool warm = !start_.empty();
  // Rare events give small gradients far from the optimum, and huge counts large ones at it.
  const double mean = sample.total(sample.count) / sample.weight;
  SolverOptions options;
  options.gtol = std::clamp(options.gtol, 1e-12 * mean, 1e-8 * mean);
  options.converged_gradient = 1000 * options.gtol;
  CountTerms count_terms(sample);
  const Fit start{.alpha = warm ? whole_.alpha : kFirstAlpha};
  const Fit fit = Fitter(design, count_terms, options, &start).fit();
  result.status = fit.converged ? Status::fitted : Status::not_converged;
  if (!fit.converged) return;

  const std::span<const double> slopes = design.layout().columns.of(fit.coefficients);
  for (std::size_t k = 0; k < slopes.size(); ++k) {
    result.coefficients.push_back(slopes[k] / units_[k] + (warm ? whole_.coefficients[k] : 0));
  }
  result.alpha = fit.alpha;
  result.log_likelihood = -sample.weight * fit.attempts.back().objective;
  if (offsets == nullptr) return;
  Doubles fitted(sample.rows());
  DesignMatrix(design).predictor(fit.coefficients.data(), fitted.data());
  for (int i = 0; i < sample.distinct_areas; ++i) (*offsets)[sample.areas[i]] = fitted[i];
}

std::string Regression::cause(const Estimate& estimate) const {
  switch (estimate.status) {
    case Status::fitted:
      return "";
    case Status::no_events:
      return "no row has an event";
    case Status::not_identified:
      return fmt::format(
          "the term \"{}\" cannot be identified: it is constant, or a combination of the fixed "
          "effects and the terms before it",
          data_.terms[estimate.term].name);
    case Status::no_finite_estimate:
      return fmt::format(
          "the term \"{}\" has no finite estimate: it sets apart rows that have no events",
          data_.terms[estimate.term].name);
    case Status::not_converged:
      break;
  }
  return "the fit did not converge";
}

}  // namespace panelboot::regression
