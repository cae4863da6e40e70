#include "core/power/calibration.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/calibration/gates.hpp"
#include "core/calibration/setting.hpp"
#include "io/report/numbers.hpp"
#include "studies/calibration/page/page.hpp"
#include "studies/calibration/protocol.hpp"
#include "studies/common/registration.hpp"
#include "studies/power/effects.hpp"
#include "studies/power/page.hpp"
#include "studies/power/study.hpp"

namespace panelboot::power {
namespace {

using report::Html;
using report::markup;
using report::paragraph;

Wording calibration_wording(const calibration::Protocol& protocol) {
  return {.effect = "drift",
          .axis = "Planted drift, as the true O/E",
          .estimate = "O/E",
          .decimals = 3,
          .key_gate = "calibrated",
          .key_words = "Calibrated",
          .leading_arms = 1,
          .arm = "Scope",
          .model = markup("Expected counts come from the model that the study would freeze, with "
                          "its region effects replaced by their mean; their spread is the regions' "
                          "part of the variation. The drift multiplies every rate of {}.",
                          std::to_string(protocol.assessment_year)),
          .study = markup("the registered selection, assessment and gates, with {} of its areas",
                          report::counted(protocol.bootstrap.replicates, "draw"))};
}

Html by_scope(const Results& results, const Wording& wording, int least) {
  const Trial& trial = results.trial;
  std::vector<report::Row> rows;
  for (int arm = 0; arm < std::ssize(trial.arms); ++arm) {
    const auto& [verdicts, of, blocking] = results.series[least][arm];
    const std::optional<int> found = results.smallest_found(arm);
    report::Row gates;
    for (const int gate : blocking) gates.push_back(trial.checks[gate].words);
    rows.push_back({trial.arms[arm].words, gates.empty() ? "None" : report::listed(gates),
                    with_error(of.holds[trial.check(wording.key_gate)]),
                    with_error(of.holds[trial.check("passed")]),
                    found ? report::plain(trial.effects[*found]) : "none"});
  }
  return paragraph(markup("Each scope's gates with {}, and the drift that it can find.",
                          effect_words(trial, wording, least))) +
         report::table({"Scope", "Blocks most", "Calibrated", "Passed",
                        "Smallest drift found four times in five"},
                       rows, 2);
}

report::Page calibration_page(const Results& results, const calibration::Protocol& protocol,
                              int carried) {
  const Trial& trial = results.trial;
  const Wording wording = calibration_wording(protocol);
  const std::string year = std::to_string(protocol.assessment_year);
  const int least = results.by_size().front();
  const Performance& overall = results.series[least].front().performance;
  const auto& [lower, upper] = protocol.gates.overall_oe;
  report::Page page = start_page(
      results, wording,
      curve(results, wording, {"power", "How often O/E falls outside its limits"}, 3, trial.found));
  page.question = markup("Can this study tell whether its forecast of {} for {} is right?",
                         protocol.cohort.columns.count, year);
  page.headline = markup("Overall, {}.", smallest_words(results, wording, 0));
  page.verdict = paragraph(markup(
      "A drift is found when O/E falls outside its limits, {} to {}. With {}, that happens in {} "
      "of panels, and the study passes every gate in {}. {}",
      report::plain(lower), report::plain(upper), effect_words(trial, wording, least),
      report::percent(trial.found(overall).value()),
      report::percent(overall.holds[trial.check("passed")].value()),
      blocking_words(results, wording, least, 0)));
  if (trial.arms.size() > 1) {
    const auto passes = [&](const Series& series) {
      return series.performance.holds[trial.check("passed")].four_in_five();
    };
    const std::vector<Series>& scopes = results.series[least];
    page.verdict +=
        paragraph(markup("With {}, {} of the {} regions would pass four times in five. The table "
                         "of regions says what blocks each.",
                         effect_words(trial, wording, least),
                         report::whole(std::count_if(scopes.begin() + 1, scopes.end(), passes)),
                         report::whole(std::ssize(scopes) - 1)));
    page.sections.insert(page.sections.begin(), {"Regions", by_scope(results, wording, least)});
  }
  page.terms.push_back({"drift",
                        "the factor by which the assessed year's true rates differ from "
                        "those of the year before; 1 is none"});
  page.terms.append_range(calibration::page::terms());
  page = finish_page(std::move(page), results);
  if (carried > 0) {
    page.verdict += paragraph(markup("With no exposure for {} yet, {} took the last year's.", year,
                                     report::counted(carried, "area")));
  }
  return page;
}

Trial calibration_trial(calibration::Protocol protocol, std::vector<double> drifts,
                        Cohort& cohort) {
  const int carried = carry_exposure_forward(protocol, cohort);
  protocol.moran.reset();  // it gates nothing
  Trial trial{.effects = std::move(drifts), .ratios = true};
  for (const calibration::Scope& scope : calibration::Setting(protocol, cohort).scopes) {
    trial.arms.push_back({"draws", scope.name, scope.regional ? scope.name : "Overall"});
  }
  for (std::size_t v = 0; v < calibration::kVerdicts.size(); ++v) {
    if (calibration::kVerdicts[v].of_contrast && !protocol.contrast) continue;
    trial.checks.push_back({calibration::kVerdicts[v].name, calibration::page::kVerdictWords[v]});
  }
  trial.checks.insert(trial.checks.end(), {{"unqualified", "Enough areas"},
                                           {"passed", "Passed: all of those gates hold"}});
  trial.population = [=, &cohort] { return population_of(protocol, cohort); };
  trial.run = [=](const Cohort& simulated) { return run_study(protocol, simulated); };
  trial.rehearse = [=](const Cohort& simulated) {
    run_study(protocol, simulated);
    return 1.0;
  };
  trial.found = [calibrated = trial.check("calibrated")](const Performance& of) {
    return Share{of.estimated.count - of.holds[calibrated].count, of.estimated.of};
  };
  trial.page = [=](const Results& results) { return calibration_page(results, protocol, carried); };
  return trial;
}

}  // namespace

std::unique_ptr<Study> of_calibration(const Request& request) {
  calibration::Protocol protocol;
  Registration registration =
      register_protocol(request, [&](Field root) { protocol = calibration::read_protocol(root); });
  register_solver(request, protocol.solver, registration);
  const std::vector<double> drifts = read_drifts(request.settings);
  registration.settings["drift"] = registration.identity["list of --drift"] = spelling(drifts);
  return make_study(std::move(registration), request, cells_read(protocol), protocol.bootstrap.seed,
                    [&](Cohort& cohort) {
                      return calibration_trial(
                          matched_to(cohort, protocol, request.protocol.source), drifts, cohort);
                    });
}

}  // namespace panelboot::power
