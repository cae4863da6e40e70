#include "studies/fusion/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <optional>
#include <utility>

#include "core/fusion/predict.hpp"
#include "studies/fusion/names.hpp"

namespace panelboot::fusion {
namespace {

using Cells = std::vector<Cell>;

template <class Row>
Row joined(Row first, const Row& rest) {
  first.append_range(rest);
  return first;
}

template <class Models>
Texts for_each(const Models& models, const std::string& prefix) {
  Texts columns;
  columns.reserve(models.size());
  for (const Model model : models) columns.push_back(prefix + name_of(model));
  return columns;
}

Table scores_table(const Results& results) {
  Table table{{"scheme", "fold", "model", "deviance", "oe", "absolute_error", "alpha",
               "effective_coefficients", "full_rank", "supported"}};
  const auto add = [&](const Folds& folds, const std::string& fold, Model model,
                       const ModelOutcome& of, bool fitted) {
    const auto known = [&](bool value) {
      return logical(fitted ? std::optional(value) : std::nullopt);
    };
    table.rows.push_back({folds.kind, fold, name_of(model), of.scores.deviance, of.scores.oe(),
                          of.scores.absolute_error(), of.alpha,
                          fitted ? of.effective_coefficients : kMissing, known(of.full_rank),
                          known(of.supported)});
  };
  for (const Folds* folds : {&results.temporal, &results.geographic}) {
    for (const Model model : kModels) add(*folds, "pooled", model, {folds->pooled[model]}, false);
    for (const PointFold& fold : folds->each) {
      const FoldOutcome& outcome = fold.result.outcome;
      for (const Model model : kModels) {
        add(*folds, fold.name, model, outcome.models[model], outcome.complete());
      }
    }
  }
  return table;
}

Texts interval_columns() {
  return {"lower",
          "upper",
          "level",
          "planned",
          "complete",
          "diagnostic",
          "failed_probability",
          "lower_from",
          "lower_to",
          "upper_from",
          "upper_to"};
}

// An interval, and all that qualifies it.
Cells interval_cells(const Resampled& of, const Estimate& estimate) {
  const auto& [lower, upper] = estimate.monte_carlo;
  return {estimate.interval.lower,
          estimate.interval.upper,
          of.level,
          static_cast<double>(of.planned),
          static_cast<double>(of.complete),
          logical(of.diagnostic()),
          of.failed_probability,
          lower.lower,
          lower.upper,
          upper.lower,
          upper.upper};
}

Table intervals_table(const Results& results) {
  Table table{joined(joined({"resampling", "statistic", "against", "estimate"}, interval_columns()),
                     {"median", "bias", "standard_error", "share_f_is_b",
                      "share_decided_by_support", "describes_estimate", "decides_gates"})};
  for (const Resampling& of : results.resamplings) {
    for (const Model model : kComparators) {
      const Estimate& gain = of.gain_percent[model];
      table.rows.push_back(joined(
          joined({of.key, "gain_percent", name_of(model), gain.value}, interval_cells(of, gain)),
          {gain.median, gain.bias, gain.standard_error, of.choices.share(of.choices.f_is_b),
           of.choices.share(of.choices.limited_by_support()), logical(of.describes_estimate),
           logical(of.decides)}));
    }
  }
  return table;
}

Cells effect_row(const Results& results, const Resampling& of, std::size_t f, int band) {
  const FoldOutcome& fold = results.last_fold().result.outcome;
  const FeatureBands& bands = results.bands[f];
  const bool known = fold.complete() && bands.has_rate_ratio(band);
  const bool of_de = of.resampler == Resampler::weights;
  const std::vector<double>& kept = of.choices.boundaries_kept[f];
  const Estimate estimate = bands.has_rate_ratio(band) ? of.effects[f][band] : Estimate{};
  const Cells point{of.key,
                    results.protocol.features[f].column,
                    band + 1.0,
                    known ? fold.de_effects[f][band] : kMissing,
                    band < std::ssize(kept) ? of.choices.share(kept[band]) : kMissing,
                    known ? fold.effects[f][band] : kMissing};
  // `lower` and `upper` are always F's, so DE's interval has columns of its own.
  const Interval de = of_de ? estimate.interval : Interval{};
  return joined(joined(point, interval_cells(of, of_de ? Estimate{} : estimate)),
                {de.lower, de.upper, logical(static_cast<bool>(bands.empty[band]))});
}

Table effects_table(const Results& results) {
  Table table{joined(
      joined({"resampling", "feature", "band", "de_effect", "next_boundary_stability", "effect"},
             interval_columns()),
      {"de_lower", "de_upper", "empty"})};
  for (const Resampling& of : results.resamplings) {
    for (std::size_t f = 0; f < results.bands.size(); ++f) {
      for (int band = 0; band < results.protocol.bands.count; ++band) {
        table.rows.push_back(effect_row(results, of, f, band));
      }
    }
  }
  return table;
}

Table coefficients_table(const Results& results) {
  Table table{{"term", "level", "reference", "coefficient", "rate_ratio"}};
  for (const auto& [kind, term, value, level, reference] : coefficients(results)) {
    const bool has_levels = kind == Coefficient::Kind::year || kind == Coefficient::Kind::band;
    table.rows.push_back({term, has_levels ? level : kMissing, has_levels ? reference : kMissing,
                          value,
                          kind == Coefficient::Kind::intercept ? kMissing : std::exp(value)});
  }
  return table;
}

Table gates_table(const Gates& gates) {
  Table table{
      {"gate", "against", "check", "value", "rule", "threshold", "upper_threshold", "holds"}};
  for (const Model model : kComparators) {
    for (const Check& check : model == kB ? gates.candidate : gates.replacement[model]) {
      table.rows.push_back({model == kB ? "candidate" : "replacement", name_of(model), check.name,
                            check.value, check.rule_name(), check.threshold, check.upper_threshold,
                            logical(check.holds)});
    }
  }
  return table;
}

Table influence_table(const Results& results) {
  Table table{{"without", "status", "against", "gain_percent", "influence", "cause"}};
  for (const LeftOut& one : results.left_out) {
    for (const Model model : kComparators) {
      table.rows.push_back({one.region, name_of(status_of(one.ending.status)), name_of(model),
                            one.gain_percent[model], one.influence[model],
                            failure_cause(results.protocol, one.ending.fold, one.ending.status)});
    }
  }
  return table;
}

// Blank where the list would outgrow a spreadsheet's cell; the seed still gives it.
std::string sample_words(const Scheme& scheme, std::int64_t i) {
  constexpr int kMostInCell = 500;
  if (scheme.units() > kMostInCell) return {};
  const auto* const multisets = dynamic_cast<const Multisets*>(&scheme);
  return multisets ? fmt::to_string(fmt::join(multisets->drawn(i), " "))
                   : fmt::to_string(fmt::join(scheme.weights(i), " "));
}

// Its rows are made as they are written: there may be hundreds of thousands.
Table replicates_table(const Protocol& protocol, const Resampling& of) {
  const bool exact = of.exact();
  Table table{
      joined({"replicate", "status", of.resampler == Resampler::weights ? "weights" : "draw"},
             for_each(kModels, "deviance_"))};
  for (const int year : protocol.assessment_years) {
    table.columns.push_back(fmt::format("ratio_{}", year));
  }
  if (exact) table.columns.emplace_back("probability");
  table.columns.emplace_back("cause");
  table.more_rows = [rows = of.rows, protocol, exact](const Table::RowWriter& write) {
    const auto years = std::ssize(protocol.assessment_years);
    Cells row;
    for (std::int64_t i = 0; i < std::ssize(rows->endings); ++i) {
      const auto [fold, status] = rows->endings[i];
      row = {static_cast<double>(i), name_of(status_of(status)), sample_words(*rows->scheme, i)};
      row.append_range(rows->deviances[i]);
      row.insert(row.end(), rows->ratios.begin() + i * years,
                 rows->ratios.begin() + (i + 1) * years);
      if (exact) row.emplace_back(rows->scheme->probability(i));
      row.emplace_back(failure_cause(protocol, fold, status));
      write(row);
    }
  };
  return table;
}

Table predictions_table() {
  return {joined({"scheme", "code", "name", "region", "year", "exposure", "observed"},
                 for_each(kModels, "expected_"))};
}

// A row for each area that has an expected count.
void add_predictions(Table& table, const std::string& scheme, const Cohort& cohort,
                     const PanelColumns& columns, int year,
                     const ByModel<std::vector<double>>& expected) {
  const std::vector<double> exposure = cohort.values(columns.exposure, year);
  const std::vector<double> observed = cohort.values(columns.count, year);
  for (std::size_t a = 0; a < cohort.areas.size(); ++a) {
    if (std::isnan(expected[kB][a])) continue;
    const Area& area = cohort.areas[a];
    Cells& row =
        table.rows.emplace_back(Cells{scheme, area.code, area.name, cohort.regions[area.region],
                                      static_cast<double>(year), exposure[a], observed[a]});
    row.reserve(table.columns.size());
    for (const std::vector<double>& of_model : expected) row.emplace_back(of_model[a]);
  }
}

Table point_predictions(const Results& results) {
  Table table = predictions_table();
  for (const Folds* folds : {&results.temporal, &results.geographic}) {
    for (const auto& [name, fold, result] : folds->each) {
      if (!result.outcome.complete()) continue;
      add_predictions(table, folds->kind, results.cohort, results.protocol.cohort.columns,
                      results.protocol.first_year + fold.assessed_year,
                      predict(results.panel, fold, result));
    }
  }
  return table;
}

}  // namespace

std::map<std::string, Table> tables(const Results& results) {
  std::map<std::string, Table> all{{"scores.csv", scores_table(results)},
                                   {"intervals.csv", intervals_table(results)},
                                   {"effects.csv", effects_table(results)},
                                   {"coefficients.csv", coefficients_table(results)},
                                   {"gates.csv", gates_table(results.gates)}};
  all["predictions.csv"] = point_predictions(results);
  if (!results.left_out.empty()) all["influence.csv"] = influence_table(results);
  for (const Resampling& of : results.resamplings) {
    all[of.resampler == Resampler::draws ? "replicates.csv" : of.key + ".csv"] =
        replicates_table(results.protocol, of);
  }
  return all;
}

std::map<std::string, Table> tables(const Confirmed& confirmed) {
  const Protocol& protocol = confirmed.protocol;
  Table scores{{"region", "model", "observed", "expected", "deviance", "oe", "absolute_error"}};
  for (std::size_t region = 0; region <= confirmed.by_region.size(); ++region) {
    for (const Model model : kModels) {
      const Scores& of = (region > 0 ? confirmed.by_region[region - 1] : confirmed.scores)[model];
      scores.rows.push_back({region > 0 ? confirmed.cohort.regions[region - 1] : "", name_of(model),
                             of.observed, of.expected, of.deviance, of.oe(), of.absolute_error()});
    }
  }
  Table intervals{
      {"against", "estimate", "lower", "upper", "level", "standard_error", "planned", "complete"}};
  for (const Model model : kComparators) {
    const Estimate& gain = confirmed.gain_percent[model];
    intervals.rows.push_back({name_of(model), gain.value, gain.interval.lower, gain.interval.upper,
                              protocol.bootstrap.level, gain.standard_error,
                              1.0 * confirmed.planned, 1.0 * confirmed.complete});
  }
  Table predictions = predictions_table();
  add_predictions(predictions, "confirm", confirmed.cohort, protocol.cohort.columns, confirmed.year,
                  confirmed.expected);
  return {{"scores.csv", scores}, {"intervals.csv", intervals}, {"predictions.csv", predictions}};
}

std::vector<Coefficient> coefficients(const Results& results) {
  using enum Coefficient::Kind;
  const Protocol& protocol = results.protocol;
  const auto& [outcome, fits] = results.last_fold().result;
  if (!outcome.complete()) return {};
  const Baseline baseline =
      in_own_units(baseline_of(fits.learned, fits.of(kF, outcome.selected)), fits.learned);
  std::vector<Coefficient> all{{intercept, "intercept", baseline.intercept}};
  for (int t = 0; t < fits.learned.training_years; ++t) {
    const bool has_rows = results.panel.last_year_before(t + 1) == t;
    all.push_back({year, protocol.cohort.columns.year,
                   has_rows ? baseline.year_effects[t] : kMissing, protocol.first_year + t,
                   protocol.first_year});
  }
  for (std::size_t k = 0; k < protocol.controls.size(); ++k) {
    all.push_back({control, protocol.controls[k], baseline.slopes[k]});
  }
  if (protocol.history) all.push_back({history, "history", baseline.slopes.back()});
  for (std::size_t f = 0; f < results.bands.size(); ++f) {
    const FeatureBands& bands = results.bands[f];
    const std::vector<double>& effects = outcome.effects[f];
    all.front().value += effects[bands.base];
    for (int b = 0; b < protocol.bands.count; ++b) {
      all.push_back({band, protocol.features[f].column,
                     bands.empty[b] ? kMissing : effects[b] - effects[bands.base], b + 1,
                     bands.base + 1});
    }
  }
  return all;
}

}  // namespace panelboot::fusion
