#include "core/power/fusion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "io/report/numbers.hpp"
#include "studies/common/registration.hpp"
#include "studies/fusion/page/words.hpp"
#include "studies/fusion/protocol.hpp"
#include "studies/power/effects.hpp"
#include "studies/power/page.hpp"
#include "studies/power/study.hpp"

namespace panelboot::power {
namespace {

using report::Html;
using report::markup;
using report::paragraph;
using report::percent;

Html step_place(const fusion::Protocol& protocol, Boundary boundary) {
  return markup("{} of {} (its highest scores)",
                boundary.band == 1 ? "band 1" : fmt::format("bands 1 to {}", boundary.band),
                protocol.features[boundary.feature].column);
}

Html gate_words(const fusion::Check& gate) {
  if (std::isnan(gate.threshold)) return "Absolute rate error: at most B's";
  std::string limit = report::plain(gate.threshold);
  if (gate.rule == fusion::Check::Rule::within)
    limit += " to " + report::plain(gate.upper_threshold);
  if (gate.name.ends_with("gain")) limit += '%';
  return markup("{}: {} {}", fusion::page::check_words(gate.name), gate.rule_name(), limit);
}

Wording fusion_wording(const fusion::Protocol& protocol, Boundary boundary) {
  return {.effect = "step",
          .axis = "Planted step, as a log rate ratio",
          .estimate = "gain, %",
          .decimals = 1,
          .key_gate = "interval_above_zero",
          .key_words = "Interval above 0",
          .leading_arms = 2,
          .arm = "Scheme",
          .model = markup("Expected counts come from DE, fitted without history to the years "
                          "before {}, with its band effects replaced by their mean. The step is "
                          "added to the log rate of {}, in every year.",
                          std::to_string(protocol.assessment_years.front()),
                          step_place(protocol, boundary)),
          .study = markup("the whole registered study, with {} and as many reweighted replicates",
                          report::counted(protocol.bootstrap.replicates, "draw"))};
}

// What blocks the largest step that a scheme misses, and how often it passes with no step.
Html account_of(const Results& results, const Wording& wording, int arm) {
  const Trial& trial = results.trial;
  Html blocking;
  Html false_passes;
  bool smaller_found = false;
  for (const int effect : results.by_size()) {
    const Share passed = trial.found(results.series[effect][arm].performance);
    if (trial.effects[effect] == 0) {
      false_passes = markup(" With no step, the study passes in {}.", percent(passed.value()));
    } else if (passed.four_in_five()) {
      if (blocking.empty()) blocking = blocking_words(results, wording, effect, arm);
      smaller_found = true;
    } else {
      blocking = blocking_words(results, wording, effect, arm);
      if (smaller_found)
        blocking += markup(" So that step is found in only {}.", percent(passed.value()));
    }
  }
  return blocking + false_passes;
}

report::Page fusion_page(const Results& results, const fusion::Protocol& protocol,
                         Boundary boundary) {
  const Wording wording = fusion_wording(protocol, boundary);
  const int registered = protocol.scheme == fusion::SchemeKind::draws ? 0 : 1;
  const std::array schemes{"draws", "reweighted replicates"};
  const auto above_zero = [k = results.trial.check(wording.key_gate)](const Performance& of) {
    return of.holds[k];
  };
  report::Page page =
      start_page(results, wording,
                 curve(results, wording, {"power", "How often the study passes every gate"}, 2,
                       results.trial.found));
  page.sections.front().content +=
      curve(results, wording, {"interval", "How often the gain's interval is wholly above 0"}, 2,
            above_zero);
  page.question = markup("Can this study find a step in the rate of {} in {}?",
                         protocol.cohort.columns.count, step_place(protocol, boundary));
  page.headline = markup("As registered, {}.", smallest_words(results, wording, registered));
  page.verdict =
      paragraph(fusion::page::model_words(protocol) +
                " A step is found when F passes every gate against B.") +
      paragraph(markup("This protocol decides its gates on {}. {}", schemes[registered],
                       account_of(results, wording, registered))) +
      paragraph(markup("With {} instead (<code>bootstrap.scheme</code> “{}”), {}. {}",
                       schemes[1 - registered], results.trial.arms[1 - registered].scheme,
                       smallest_words(results, wording, 1 - registered),
                       account_of(results, wording, 1 - registered)));
  if (protocol.history && !results.smallest_found(0) && !results.smallest_found(1)) {
    page.verdict += paragraph(
        "B holds each area's history, in which a lasting step already shows. That can leave F "
        "little to gain.");
  }
  page.terms.append_range(fusion::page::terms(protocol));
  return finish_page(std::move(page), results);
}

Trial fusion_trial(const fusion::Protocol& protocol, const Steps& steps, const Cohort& cohort,
                   const std::string& source) {
  const Boundary boundary = steps.boundary;
  Trial trial{.effects = steps.sizes,
              .arms = {{"draws", "", "Draws"}, {"weights", "", "Reweighted"}}};
  for (const fusion::Check& gate : gates_of(protocol, cohort)) {
    trial.checks.push_back({gate.name, gate_words(gate)});
  }
  const std::size_t passed = trial.checks.size();
  trial.checks.insert(trial.checks.end(),
                      {{"passed", "Passed: all of those gates hold"},
                       {"replacement", "F may also replace DE, Q and C-smooth"},
                       {"boundary_found", "The last fold keeps the planted boundary"}});
  trial.population = [=, &cohort] {
    Population population = population_of(protocol, cohort, boundary);
    Cohort typical = cohort;
    typical.columns.at(protocol.cohort.columns.count).values = population.expected;
    fusion::check_feasible(fusion::Panel(protocol, typical), typical, source);
    return population;
  };
  trial.run = [=](const Cohort& simulated) { return run_study(protocol, simulated, boundary); };
  trial.rehearse = [=](const Cohort& simulated) {
    // The point folds take about as long as two replicates of each scheme.
    fusion::Protocol brief = protocol;
    brief.bootstrap.replicates = std::min(protocol.bootstrap.replicates, 8);
    run_study(brief, simulated, boundary);
    return (brief.bootstrap.replicates + 2.0) / (protocol.bootstrap.replicates + 2.0);
  };
  trial.found = [passed](const Performance& of) { return of.holds[passed]; };
  trial.page = [=](const Results& results) { return fusion_page(results, protocol, boundary); };
  return trial;
}

}  // namespace

std::unique_ptr<Study> of_fusion(const Request& request) {
  fusion::Protocol protocol;
  Registration registration =
      register_protocol(request, [&](Field root) { protocol = fusion::read_protocol(root); });
  register_solver(request, protocol.solver, registration);
  const Steps steps = read_steps(request.settings, protocol);
  registration.settings["step"] = registration.identity["list of --step"] =
      spelling(steps, protocol);
  return make_study(std::move(registration), request, cells_read(protocol), protocol.bootstrap.seed,
                    [&](const Cohort& cohort) {
                      return fusion_trial(protocol, steps, cohort, request.protocol.source);
                    });
}

}  // namespace panelboot::power
