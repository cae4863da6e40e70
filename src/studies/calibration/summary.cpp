#include "studies/calibration/summary.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "io/json_values.hpp"
#include "studies/calibration/names.hpp"

namespace panelboot::calibration {
namespace {

template <class Value>
Json by_scope(const Results& results, Value value) {
  Json all = Json::object();
  for (std::size_t s = 0; s < results.scopes.size(); ++s) {
    all[results.scopes[s].scope.name] = value(results.scopes[s], s);
  }
  return all;
}

Json model_json(const Model* model) {
  static const Model none;
  const bool known = model != nullptr;
  const Model& of = known ? *model : none;
  return {{"parameters", known_if(known, of.parameters())},
          {"alpha", of.fit.alpha},
          {"poisson_limit", known_if(known, of.fit.at_poisson_limit())},
          {"converged", known_if(known, of.fit.converged)},
          {"full_rank", known_if(known, of.full_rank)}};
}

Json validation_json(const std::optional<Validation>& validation, bool has_values = true) {
  const DevelopmentScore score = valid_score(validation);
  const auto [status, cause] = status_of(validation, has_values);
  Json all{{"status", status},
           {"cause", known_if(!cause.empty(), cause)},
           {"temporal", score.temporal},
           {"spatial", score.spatial},
           {"score", score.mean()}};
  all.update(model_json(validation ? &validation->refit : nullptr));
  return all;
}

Json candidates_json(const Protocol& protocol, const Selection& selection) {
  Json all;
  for (int c = 0; c < std::ssize(protocol.candidates); ++c) {
    const auto& [structure, family] = protocol.candidates[c];
    Json& own = all[structure.name][family_name(family)] = validation_json(selection.candidates[c]);
    own["within_tolerance"] = selection.within_tolerance(c);
    own["selected"] = selection.is_chosen(c);
  }
  return all;
}

Json selected_json(const Protocol& protocol, const Selection& selection) {
  if (!selection.choice) return nullptr;
  const auto [candidate, score_limit] = *selection.choice;
  Json all{{"structure", protocol.candidates[candidate].structure.name},
           {"family", family_name(protocol.candidates[candidate].family)},
           {"score", valid_score(selection.candidates[candidate]).mean()},
           {"score_limit", score_limit}};
  all.update(model_json(selection.frozen()));
  return all;
}

Json sensitivity_json(const Setting& setting, const Parts& parts) {
  Json all = Json::object();
  for (std::size_t set = 0; set < parts.sensitivity.size(); ++set) {
    const auto& [name, terms] = setting.protocol.sensitivity[set];
    Json& own = all[name] =
        validation_json(parts.sensitivity[set], setting.development.has_values(terms));
    for (const Term& term : terms) own["columns"].push_back(term.column);
  }
  return all;
}

Json calibration_json(const Account& account, Calibration ScopeResult::* model,
                      Uncertainty Calibration::* draws) {
  return by_scope(account.results, [&](const ScopeResult& result, std::size_t) -> Json {
    const Calibration& of = result.*model;
    const Interval tolerance = oe_tolerance(result.scope, account.protocol().gates);
    const auto& [interval, ranges] = of.*draws;
    const bool resampled = !std::isnan(interval.lower);
    return {{"areas", result.scope.areas.size()},
            {"observed", whole(of.observed)},
            {"expected", of.expected},
            {"oe", of.oe},
            {"interval", known_if(resampled, pair(interval))},
            {"monte_carlo", known_if(resampled, pairs(ranges))},
            {"tolerance", pair(tolerance)},
            {"within_tolerance", known_if(!std::isnan(of.oe), tolerance.contains(of.oe))}};
  });
}

Json draws_json(const Protocol& protocol, const DrawCount& count) {
  std::vector<int> failed(count.failed);
  std::ranges::iota(failed, 0);
  return {{"planned", count.planned},
          {"complete", count.complete},
          {"failed", failed},
          {"missing", count.planned - count.complete - count.failed},
          {"diagnostic", count.complete < count.planned},
          {"level", protocol.bootstrap.level},
          {"predictions_fixed", true}};
}

Json extended_json(const Account& account, const DrawCount& extended) {
  Json all = draws_json(account.protocol(), extended);
  all["calibration"] = calibration_json(account, &ScopeResult::frozen, &Calibration::extended);
  if (account.protocol().without_years.empty()) return all;
  all["without_years"]["calibration"] =
      calibration_json(account, &ScopeResult::refit, &Calibration::extended);
  return all;
}

Json dispersion_json(const Model* model, const Dispersion& found) {
  const bool fitted = model != nullptr && model->fit.converged;
  return {{"pearson", found.pearson},
          {"poisson", found.poisson},
          {"alpha", fitted ? model->fit.alpha : kMissing},
          {"degrees_of_freedom", known_if(fitted, found.degrees_of_freedom)}};
}

Json without_years_json(const Account& account) {
  const Protocol& protocol = account.protocol();
  if (protocol.without_years.empty()) return nullptr;
  const std::optional<Model>& fitted = account.results.parts.without_years;
  const Model* refit = fitted ? &*fitted : nullptr;
  Json all{{"years", protocol.without_years}, {"training_years", remaining_years(protocol)}};
  all.update(model_json(refit));
  all["dispersion"] = dispersion_json(refit, account.results.refit_dispersion);
  all["calibration"] = calibration_json(account, &ScopeResult::refit, &Calibration::registered);
  return all;
}

Json moran_json(const Protocol& protocol, const Results& results) {
  if (!protocol.moran) return nullptr;
  const int tests = results.moran_tests();
  const int permutations = protocol.moran->permutations;
  return by_scope(results, [&](const ScopeResult& result, std::size_t) -> Json {
    const MoranTest& test = result.moran;
    const bool tested = !std::isnan(test.p);
    return {{"i", test.i},
            {"p", test.p},
            {"joins", known_if(tested, test.joins)},
            {"permutations", known_if(tested, permutations)},
            {"tests", tests}};
  });
}

// Bands are usually whole numbers, and are then written as such.
Json bands_json(const std::vector<double>& bands) {
  Json all = Json::array();
  for (const double band : bands) {
    all.push_back(band == std::round(band) && std::abs(band) < 1e15 ? whole(band) : Json(band));
  }
  return all;
}

Json contrast_json(const Setting& setting, const Results& results) {
  if (setting.contrasts.empty()) return nullptr;
  return by_scope(results, [&](const ScopeResult&, std::size_t s) -> Json {
    const Contrast& contrast = setting.contrasts[s];
    return {{"range", contrast.range},
            {"populated_bands", bands_json(contrast.populated_bands)},
            {"supported_bands", bands_json(contrast.supported_bands)},
            {"top_band_areas", contrast.top_band_areas},
            {"continuous", contrast.continuous},
            {"categorical", contrast.categorical}};
  });
}

Json gates_json(const Setting& setting, const ScopeResult& result, std::size_t s) {
  const Protocol& protocol = setting.protocol;
  const Evidence& evidence = result.evidence;
  Json all{{"passed", result.gates.passed}, {"qualified", result.gates.qualified}};
  for (const Verdict& verdict : kVerdicts) all[verdict.name] = or_null(result.gates.*verdict.holds);
  all["not_computed"] = evidence.not_computed;
  all["details"] = {{"converged", evidence.converged},
                    {"full_rank", evidence.full_rank},
                    {"finite_predictions", or_null(evidence.finite_predictions)},
                    {"regions_without_events", evidence.regions_without_events},
                    {"oe", evidence.oe},
                    {"oe_tolerance", pair(oe_tolerance(result.scope, protocol.gates))},
                    {"areas", result.scope.areas.size()},
                    {"regional_areas", protocol.gates.regional_areas},
                    {"range", setting.contrasts.empty() ? kMissing : setting.contrasts[s].range},
                    {"range_needed", protocol.contrast ? protocol.contrast->range : kMissing},
                    {"areas_needed", protocol.contrast ? Json(protocol.contrast->areas) : Json()}};
  return all;
}

}  // namespace

Json summary(const Account& account) {
  const Setting& setting = account.setting;
  const Results& results = account.results;
  const Protocol& protocol = setting.protocol;
  const bool assessed = results.assessment.has_value();
  Json all;
  all["development_years"] = protocol.development_years;
  all["assessment_year"] = protocol.assessment_year;
  all["assessed"] = assessed;
  all["frozen_before_assessment"] = known_if(assessed, account.frozen_first);
  all["not_assessed"] = not_assessed(setting, results);
  all["gates"] = by_scope(results, [&](const ScopeResult& result, std::size_t s) {
    return gates_json(setting, result, s);
  });
  all["selected"] = selected_json(protocol, account.selection());
  all["interval_note"] = kIntervalNote;
  all["calibration"] = calibration_json(account, &ScopeResult::frozen, &Calibration::registered);
  all["bootstrap"] = draws_json(protocol, results.registered);
  if (results.extended) all["extended"] = extended_json(account, *results.extended);
  all["dispersion"] = dispersion_json(account.selection().frozen(), results.frozen_dispersion);
  all["moran"] = moran_json(protocol, results);
  all["moran_tests"] = results.moran_tests();
  all["contrast"] = contrast_json(setting, results);
  if (account.confirmation) {
    all["year"] = protocol.assessment_year;
    all["look"] = account.confirmation->look;
    all["assessment_year"] = account.confirmation->assessment_year;
    all["selected"].erase("score_limit");
    return all;
  }
  all["candidates"] = candidates_json(protocol, account.selection());
  all["without_years"] = without_years_json(account);
  all["sensitivity"] = sensitivity_json(setting, results.parts);
  return all;
}

}  // namespace panelboot::calibration
