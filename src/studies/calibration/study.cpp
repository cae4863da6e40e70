#include "studies/calibration/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/calibration/study.hpp"
#include "core/input_error.hpp"
#include "studies/calibration/frozen_model.hpp"
#include "studies/calibration/inspect.hpp"
#include "studies/calibration/names.hpp"
#include "studies/calibration/page/page.hpp"
#include "studies/calibration/protocol.hpp"
#include "studies/calibration/summary.hpp"
#include "studies/calibration/tables.hpp"
#include "studies/common/fit_record.hpp"
#include "studies/common/registration.hpp"
#include "studies/common/stages.hpp"

namespace panelboot::calibration {
namespace {

constexpr std::int64_t kMostRatios = 10'000'000;  // over all replicates and scopes

std::vector<int> first_numbers(std::size_t count) {
  std::vector<int> numbers(count);
  std::ranges::iota(numbers, 0);
  return numbers;
}

void check_extent(const Extent& asked, std::int64_t replicates, std::int64_t scopes) {
  if (count_of(asked, kExactStage) + count_of(asked, kJackknifeStage) > 0) {
    throw InputError(
        "the calibration study has no --exact or --jackknife: it resamples areas, in too many "
        "ways to list, and refits nothing. Ask for more draws with --replicates");
  }
  if (replicates > kMostRatios / scopes) {
    throw InputError(fmt::format("{} replicates are too many for {} scopes: the limit is {}",
                                 replicates, scopes, kMostRatios / scopes));
  }
}

// An earlier stage that cannot be read is no statistical failure.
void require_stage(bool finished, const std::string& stage) {
  if (!finished) throw std::runtime_error("the archive lacks a record of the stage " + stage);
}

Failure as_failure(std::optional<Disqualification> cause) {
  return cause ? Failure(static_cast<int>(*cause)) : std::nullopt;
}

// For `compare`: each scope's O/E. Draws depend on the seed and the areas that are assessed.
void add_headlines(const Account& account, Findings& findings) {
  const Results& results = account.results;
  if (!results.assessment) return;
  findings.draws = fmt::format("areas\t{}", account.protocol().bootstrap.seed);
  for (const int a : results.scopes.front().scope.areas) {
    const Area& area = account.cohort.areas[a];
    findings.draws += fmt::format("\n{}\t{}", area.code, account.cohort.regions[area.region]);
  }
  for (std::size_t s = 0; s < results.scopes.size(); ++s) {
    const Calibration& of = results.scopes[s].frozen;
    std::vector<double> draws(results.parts.planned_draws, kMissing);
    for (std::size_t i = 0; i < results.parts.replicates.size(); ++i) {
      draws[results.parts.replicates[i]] = results.parts.draws[s].oe[i];
    }
    findings.headlines.push_back(
        {"O/E, " + results.scopes[s].scope.name, of.oe, of.registered.interval, std::move(draws)});
  }
}

}  // namespace

CalibrationStudy::CalibrationStudy(Registration registration, const Request& request,
                                   const Protocol& protocol)
    : PanelStudy(std::move(registration), request,
                 data_request(protocol, !request.settings.contains("freeze"))),
      setting_(matched_to(cohort_, protocol, request.protocol.source), cohort_) {}

CalibrationStudy::CalibrationStudy(Registration registration, Cohort cohort,
                                   const Protocol& protocol, Confirmation confirmation)
    : PanelStudy(std::move(registration), std::move(cohort), data_request(protocol)),
      setting_(matched_to(cohort_, protocol, "the run's protocol"), cohort_),
      confirmation_(confirmation) {}

Plan CalibrationStudy::plan(const Extent& asked) const {
  const Protocol& protocol = setting_.protocol;
  const auto replicates = count_of(asked, kDrawsStage, protocol.bootstrap.replicates);
  check_extent(asked, replicates, std::ssize(setting_.scopes));
  Plan plan = cohort_plan();
  plan.extent = {{kDrawsStage, replicates}};
  plan.datasets.merge(labels(setting_));
  plan.results = result_shapes(setting_);
  const auto add = [&](Stage stage) {
    if (stage.tasks == 0) return;
    stage.columns = format_.columns(stage.name);
    stage.stored = usual_columns(stage.columns, protocol.solver.method);
    stage.causes.assign(kCauses.begin(), kCauses.end());
    plan.stages.push_back(std::move(stage));
  };
  if (!confirmation_) {
    add(numbered_stage(kPoint, "candidate", first_numbers(protocol.candidates.size())));
  }
  if (!protocol.without_years.empty()) add(numbered_stage(kWithoutYears, "refit", {0}));
  add(numbered_stage(kSensitivity, "set", setting_.complete_sets));
  if (!has_counts(protocol, cohort_)) return plan;
  if (protocol.moran) add(numbered_stage(kMoran, "scope", first_numbers(setting_.scopes.size())));
  add({.name = kReplicates,
       .tasks = (replicates + kBatch - 1) / kBatch,
       .replicates = replicates,
       .batch = kBatch});
  return plan;
}

Outcome CalibrationStudy::compute(const Task& task, const Records& records,
                                  std::span<double> values) {
  const Protocol& protocol = setting_.protocol;
  const auto unusual = [&](const Model& model) {
    return !is_usual(model.fit, protocol.solver.method);
  };
  const auto keep = [&](const Validation& validation) -> Outcome {
    format_.write(task.stage, validation, values);
    return {as_failure(validation.failure()),
            unusual(validation.refit) ||
                std::ranges::any_of(validation.folds, unusual, &FoldFit::model)};
  };
  if (task.stage == kPoint) {
    return keep(
        validate(protocol, setting_.development, setting_.folds, protocol.candidates[task.index]));
  }
  if (!selection_.finished) selection_ = selection(records);
  require_stage(selection_.finished, kPoint);
  if (!selection_.choice) return {kNoModel};
  if (task.stage == kSensitivity) {
    return keep(
        validate_with_set(setting_, *selection_.choice, setting_.complete_sets[task.index]));
  }
  if (task.stage != kWithoutYears) return assess(task, records, values);
  const Model refit = refit_without_years(setting_, *selection_.choice);
  format_.write(task.stage, refit, values);
  return {refit.fit.converged ? Failure() : as_failure(Disqualification::not_converged),
          unusual(refit)};
}

Outcome CalibrationStudy::assess(const Task& task, const Records& records,
                                 std::span<double> values) {
  const Protocol& protocol = setting_.protocol;
  if (!assessment_) {
    const auto refit = format_.read<Model>(records, kWithoutYears, 0);
    require_stage(refit || protocol.without_years.empty(), kWithoutYears);
    assessment_.emplace(setting_, cohort_, *selection_.frozen(), refit);
  }
  if (task.stage == kMoran && protocol.moran) {
    format_.write(kMoran, test_residuals(setting_, *assessment_, task.index, *protocol.moran),
                  values);
    return {};
  }
  if (!resampler_) resampler_.emplace(*assessment_, protocol.bootstrap.seed);
  format_.write(kReplicates, resampler_->draws(task.index * kBatch, kBatch), values);
  return {};
}

Selection CalibrationStudy::selection(const Records& records) const {
  return format_.read_selection(records);
}

std::optional<Json> CalibrationStudy::frozen_model(const Records& records) const {
  const Selection found = selection(records);
  if (!found.choice || confirmation_) return std::nullopt;
  const Protocol& protocol = setting_.protocol;
  const Candidate& chosen = protocol.candidates[found.choice->candidate];
  Texts controls;
  for (const Term& term : chosen.structure.terms) controls.push_back(term.column);
  return frozen(calibration::frozen_model(setting_, cohort_, chosen, *found.frozen()),
                protocol.development_years.back(), controls);
}

Findings CalibrationStudy::summarise(const Records& records) const {
  Results results = conclude(setting_, cohort_, format_.read_parts(records, selection(records)));
  const bool frozen_first =
      confirmation_ ||
      std::ranges::contains(records.history().read_after_freezing, "assessment_year");
  const Account account{setting_, cohort_, results, frozen_first, confirmation_};
  Findings findings = cohort_findings(records);
  findings.summary.update(summary(account));
  findings.results = result_datasets(account);
  findings.tables.merge(tables(account));
  findings.page = page::make(account);
  findings.screen = report::screen(findings.page);
  add_headlines(account, findings);
  findings.tables["notes.csv"] = notes_table(registration_.protocol.value("notes", Json()));
  findings.tables["replicates.csv"] = replicates_table(setting_, std::move(results.parts));
  return findings;
}

std::string CalibrationStudy::describe(const std::string& stage, std::int64_t index,
                                       std::span<const double> values) const {
  return calibration::describe(setting_, format_, stage, index, values);
}

std::string CalibrationStudy::preview() const {
  return cohort_preview() + calibration::preview(setting_, cohort_);
}

std::unique_ptr<Study> make_study(const Request& request) {
  Protocol protocol;
  Registration registration =
      register_protocol(request, [&](Field root) { protocol = read_protocol(root); });
  register_solver(request, protocol.solver, registration);
  return std::make_unique<CalibrationStudy>(std::move(registration), request, protocol);
}

}  // namespace panelboot::calibration
