#include "studies/fusion/later_year.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>
#include <utility>

#include "core/fusion/predict.hpp"
#include "core/input_error.hpp"
#include "io/panel/limits.hpp"
#include "io/panel/read_cohort.hpp"
#include "io/protocol/common.hpp"
#include "io/text.hpp"
#include "studies/common/frozen_model.hpp"
#include "studies/fusion/names.hpp"

namespace panelboot::fusion {
namespace {

// Format 1 lists the trained areas only under `prior`.
std::vector<bool> trained_on(const Json& history, const Cohort& cohort) {
  std::vector<bool> trained(cohort.areas.size(), true);
  if (!history.contains("trained_areas")) return trained;
  const auto places = places_among(history["trained_areas"], cohort.areas);
  for (std::size_t a = 0; a < places.size(); ++a) trained[a] = places[a].has_value();
  return trained;
}

// By area: the years of its history that were not in the training data either.
std::vector<std::set<int>> known_gaps(const Json& history, const Cohort& cohort) {
  const Json gaps = history.value("gaps", Json::array());
  Texts codes;
  for (const Json& gap : gaps) codes.push_back(gap.at("area"));
  std::vector<std::set<int>> by_area;
  for (const auto place : places_among(codes, cohort.areas)) {
    by_area.push_back(place ? gaps[*place].at("years").get<std::set<int>>() : std::set<int>());
  }
  return by_area;
}

Cutpoints cutpoints_of(const Json& model, const Panel& panel, std::size_t f,
                       const std::string& file) {
  const Feature& feature = panel.protocol.features[f];
  const FeatureScores& scores = panel.features[f];
  const Json& known = model.at("features").at(feature.column).at("cutpoints");
  Cutpoints cutpoints;
  for (std::size_t v = 0; v < scores.vintages.size(); ++v) {
    const std::string& vintage = scores.vintages[v];
    const bool used = std::ranges::contains(scores.vintage, v);
    if (used && !known.contains(vintage)) {
      throw InputError(fmt::format(
          "{}: column {} has the vintage {} in {}, for which the model has no cutpoints of {}",
          file, feature.vintage, in_quotes(vintage), panel.protocol.last_year, feature.column));
    }
    for (int j = 0; j < panel.protocol.bands.count - 1; ++j) {
      cutpoints.push_back(used ? known[vintage].at(j).get<double>() : kMissing);
    }
  }
  return cutpoints;
}

// A row without a count would be absent, and the year's own counts enter no prediction.
Cohort with_zero_counts(Cohort cohort, const std::string& column) {
  std::vector<double>& counts = cohort.columns[column].values;
  const std::size_t years = cohort.years.size();
  counts.resize(cohort.areas.size() * years, kMissing);
  for (std::size_t row = years - 1; row < counts.size(); row += years) counts[row] = 0;
  return cohort;
}

}  // namespace

Protocol protocol_of(const Json& model, int year) {
  Protocol protocol{cohort_rules_from(model), year, year};
  protocol.cohort.available = model.value("cohort", "") == "available";
  for (const auto& [column, term] : model.at("controls").items()) {
    protocol.controls.push_back(column);
  }
  if (const Json& history = model.at("history"); !history.is_null()) {
    const bool own = history.at("held_out") == name_of(HeldOutHistory::own);
    protocol.history = {history.at("years"), history.at("prior_count"),
                        own ? HeldOutHistory::own : HeldOutHistory::prior};
  }
  for (const auto& [column, feature] : model.at("features").items()) {
    protocol.features.push_back({column, feature.at("vintage")});
  }
  const Json& effects = model["features"].at(protocol.features.at(0).column).at("effects");
  const BandRule& bands =
      protocol.bands = {static_cast<int>(effects.size()), model.at("reference_band")};
  const int lag = protocol.history ? protocol.history->years : 1;
  if (bands.reference < 1 || bands.reference > bands.count || lag < 1 || lag > kMaxYears) {
    throw std::out_of_range("reference_band or history.years is out of range");
  }
  return protocol;
}

// A year of history is needed wherever training had it, and wherever the study would have asked
// for it. A ragged panel asks for no area's year, but a file must not lack the year altogether.
std::vector<std::string> history_gaps(const Json& model, const Protocol& protocol,
                                      const Cohort& cohort) {
  std::vector<std::string> reasons(cohort.areas.size());
  if (!protocol.history) return reasons;
  const CohortRules& rules = protocol.cohort;
  const Json& history = model.at("history");
  const int first = std::stoi(model.at("year_effects").begin().key());
  const int last = first + static_cast<int>(model["year_effects"].size()) - 1;
  const std::vector<bool> trained = trained_on(history, cohort);
  const std::vector<std::set<int>> gaps = known_gaps(history, cohort);
  const std::vector<int> filed = cohort.years_with(rules.columns.count);
  std::vector<std::set<int>> lacking(cohort.areas.size());
  for (int year = protocol.last_year - protocol.history->years; year < protocol.last_year; ++year) {
    const bool asked = year >= first && (!rules.available || !std::ranges::contains(filed, year));
    const std::vector<double> count = cohort.values(rules.columns.count, year);
    const std::vector<double> exposure = cohort.values(rules.columns.exposure, year);
    for (std::size_t a = 0; a < lacking.size(); ++a) {
      if (!trained[a] && protocol.history->held_out == HeldOutHistory::prior) continue;
      const bool on_record = trained[a] && year <= last && history.contains("gaps");
      const bool needed = on_record ? !gaps[a].contains(year) : asked;
      if (needed && std::isnan(count[a] + exposure[a])) lacking[a].insert(year);
    }
  }
  for (std::size_t a = 0; a < lacking.size(); ++a) {
    if (lacking[a].empty()) continue;
    reasons[a] = fmt::format("no {}{}{} for {}, which the model's history needs",
                             rules.columns.count, rules.columns.exposure.empty() ? "" : " or ",
                             rules.columns.exposure, list_years(lacking[a]));
  }
  return reasons;
}

Cohort narrowed(const Cohort& cohort, std::span<const std::string> reasons,
                const std::string& file) {
  Cohort kept{.years = cohort.years, .exclusions = cohort.exclusions};
  std::set<int> regions;
  for (std::size_t a = 0; a < reasons.size(); ++a) {
    const Area& area = cohort.areas[a];
    if (!reasons[a].empty()) {
      kept.exclusions.push_back({area.code, area.name, reasons[a]});
      continue;
    }
    kept.areas.push_back(area);
    regions.insert(area.region);
  }
  if (kept.areas.empty()) {
    throw InputError(fmt::format("{}: no area can be predicted. The first of {}, {}, has {}", file,
                                 reasons.size(), in_quotes(cohort.areas[0].code), reasons[0]));
  }
  const std::vector order(regions.begin(), regions.end());
  for (const int region : order) kept.regions.push_back(cohort.regions[region]);
  for (Area& area : kept.areas)
    area.region = std::ranges::lower_bound(order, area.region) - order.begin();
  const auto rows_kept = [&](const auto& all) {
    std::remove_cvref_t<decltype(all)> rows;
    for (std::size_t row = 0; row < all.size(); ++row) {
      if (reasons[row / cohort.years.size()].empty()) rows.push_back(all[row]);
    }
    return rows;
  };
  for (const auto& [name, column] : cohort.columns)
    kept.columns[name] = {rows_kept(column.values), column.labels};
  kept.absent = rows_kept(cohort.absent);
  return kept;
}

LaterYear::LaterYear(const Json& model, const Protocol& protocol, const Cohort& cohort,
                     Learned learned, const std::string& file)
    : panel_(protocol, with_zero_counts(cohort, protocol.cohort.columns.count)),
      learned_(std::move(learned)) {
  known_regions(model, cohort, file);
  learned_.training_years = 1;
  learned_.features.resize(protocol.features.size());
  for (std::size_t f = 0; f < protocol.features.size(); ++f) {
    learned_.features[f].cutpoints = cutpoints_of(model, panel_, f, file);
  }
  if (!protocol.history || protocol.history->held_out == HeldOutHistory::own) return;
  for (std::size_t a = 0; const bool trained : trained_on(model.at("history"), cohort)) {
    if (!trained) panel_.history.count[a] = panel_.history.exposure[a] = 0;
    ++a;
  }
}

std::vector<double> LaterYear::expected(Model model, std::span<const double> coefficients) const {
  const std::vector every(panel_.regions, 1.0);
  return predict(panel_, {every, every, 1, 0}, learned_, model, coefficients);
}

Forecast forecast(const Json& model, const std::filesystem::path& panel_file, int year) {
  const Protocol protocol = protocol_of(model, year);
  for (const int reserved : protocol.cohort.reserved_years) {
    if (!protocol.history || reserved >= year || reserved < year - protocol.history->years)
      continue;
    throw InputError(
        fmt::format("--year {}: the model's history needs the counts of {}, which "
                    "reserved_years keeps for `panelboot confirm`",
                    year, reserved));
  }
  Learned learned;
  std::vector coefficients{model.at("intercept").get<double>() + year_effect(model, year)};
  const auto add_term = [&](const Json& term) {
    learned.baseline.push_back({term.at("mean"), term.at("deviation")});
    coefficients.push_back(term.at("coefficient"));
  };
  for (const Json& control : model.at("controls")) add_term(control);
  if (protocol.history) {
    add_term(model["history"]);
    learned.rate = model["history"].at("rate");
  }
  // The model holds effects, and a fit their steps away from the reference band.
  for (const Json& feature : model.at("features")) {
    const std::vector<double> effects = feature.at("effects");
    for (int band = 0, reference = protocol.bands.reference - 1; band < protocol.bands.count;
         ++band) {
      if (band == reference) continue;
      coefficients.push_back(effects.at(band) - effects.at(band < reference ? band + 1 : band - 1));
    }
  }
  DataRequest request = data_request(protocol);
  std::erase_if(request.uses, [](const ColumnUse& use) {
    return use.kind == ValueKind::count && use.required;  // that is, the year's own counts
  });
  const Cohort all = read_cohort(panel_file, request);
  const Cohort cohort = narrowed(all, history_gaps(model, protocol, all), panel_file);
  const LaterYear later(model, protocol, cohort, std::move(learned), panel_file);
  return make_forecast(cohort, protocol.cohort.columns, year, later.expected(kF, coefficients));
}

}  // namespace panelboot::fusion
