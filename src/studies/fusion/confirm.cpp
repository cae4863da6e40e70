#include "studies/fusion/confirm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/input_error.hpp"
#include "core/resampling/inference.hpp"
#include "io/panel/cohort_datasets.hpp"
#include "io/panel/read_cohort.hpp"
#include "io/protocol/common.hpp"
#include "io/text.hpp"
#include "studies/common/registration.hpp"
#include "studies/common/stages.hpp"
#include "studies/fusion/later_year.hpp"
#include "studies/fusion/names.hpp"
#include "studies/fusion/outputs.hpp"
#include "studies/fusion/page/sections.hpp"
#include "studies/fusion/protocol.hpp"
#include "studies/fusion/study.hpp"
#include "studies/fusion/summary.hpp"
#include "studies/fusion/tables.hpp"

namespace panelboot::fusion {
namespace {

// Besides the cohort, all that is kept of the earlier run.
constexpr const char* kExpected = "frozen/expected";  // [model][area]
constexpr const char* kFits =
    "frozen/models";  // [model][alpha, coefficients, full rank, supported]
constexpr const char* kTraining = "frozen/training_sha256";

// As a fold would, it assesses whoever has a row in a ragged panel, and else the run's own areas.
Cohort assessed_cohort(const Json& model, const Protocol& protocol, const Cohort& of_run,
                       const std::filesystem::path& file) {
  Cohort cohort = read_cohort(file, data_request(protocol));
  Texts reasons = history_gaps(model, protocol, cohort);
  if (protocol.cohort.available) return narrowed(cohort, reasons, file);
  Texts codes;
  for (const Area& area : of_run.areas) codes.push_back(area.code);
  for (std::size_t a = 0; const auto place : places_among(codes, cohort.areas)) {
    if (!place) reasons[a] = "no place in the run's cohort";
    ++a;
  }
  codes.clear();
  for (const Area& area : cohort.areas) codes.push_back(area.code);
  for (const Exclusion& exclusion : cohort.exclusions) codes.push_back(exclusion.code);
  for (auto area = of_run.areas.begin(); const auto place : places_among(codes, of_run.areas)) {
    if (!place)
      cohort.exclusions.push_back(
          {area->code, area->name, fmt::format("no row for {}", protocol.last_year)});
    ++area;
  }
  return narrowed(cohort, reasons, file);
}

// A later year takes the last training year's effect.
std::vector<double> carried_forward(const Learned& learned, const Fit& fit) {
  const Baseline baseline = baseline_of(learned, fit);
  std::vector coefficients{baseline.intercept + baseline.year_effects.back()};
  coefficients.insert(coefficients.end(), fit.coefficients.begin() + learned.training_years,
                      fit.coefficients.end());
  return coefficients;
}

Datasets predictions_for(const EarlierRun& earlier, int year, const std::filesystem::path& file) {
  const auto& run = dynamic_cast<const FittedStudy&>(earlier.study);
  const int first_unseen = run.panel().protocol.assessment_years.back();
  const std::optional<Json> model = run.frozen_model(earlier.records);
  if (!model) {
    throw InputError(
        fmt::format("the run has no frozen fits: its fold of {} is not complete", first_unseen));
  }
  if (year < first_unseen) {
    throw InputError(
        fmt::format("--year {}: the fits were trained on the years up to {}; give a later one",
                    year, first_unseen - 1));
  }
  Protocol protocol = protocol_of(*model, year);
  protocol.cohort.reserved_years.clear();
  const Cohort cohort = assessed_cohort(*model, protocol, run.cohort(), file);
  const auto [outcome, fits] = read_last_fold(
      {run.panel(), run.cohort(), run.point_layout(), run.replicate_layout(), earlier.records});
  const LaterYear later(*model, protocol, cohort, fits.learned, file);
  Numbers expected{{kModels.size(), cohort.areas.size()}};
  Numbers described{{kModels.size(), 4}};
  for (const Model m : kModels) {
    const std::vector<double> own =
        later.expected(m, carried_forward(fits.learned, fits.of(m, outcome.selected)));
    const auto wild =
        std::ranges::find_if_not(own, [](double mean) { return std::isnormal(mean); });
    if (wild != own.end()) {
      throw InputError(
          fmt::format("{}: area {} has no finite expected count under {}; check its features",
                      file.string(), in_quotes(cohort.areas[wild - own.begin()].code), name_of(m)));
    }
    expected.values.append_range(own);
    const ModelOutcome& of = outcome.models[m];
    described.values.insert(described.values.end(), {of.alpha, 1.0 * of.effective_coefficients,
                                                     1.0 * of.full_rank, 1.0 * of.supported});
  }
  Datasets datasets = to_datasets(cohort);
  datasets.insert({{kExpected, expected},
                   {kFits, described},
                   {kTraining, Texts{model->at("sha256").at("training").get<std::string>()}}});
  return datasets;
}

class Confirmation : public PanelStudy {
 public:
  Confirmation(Registration registration, const Protocol& protocol, const Datasets& datasets)
      : PanelStudy(std::move(registration), cohort_from(datasets), {protocol.cohort}),
        protocol_(protocol),
        year_(std::stoi(registration_.settings.at("year"))),
        draws_(protocol.bootstrap.seed, std::ssize(cohort_.regions), kMaxReplicates),
        by_region_(cohort_.regions.size()) {
    for (const char* name : {kExpected, kFits, kTraining}) frozen_[name] = datasets.at(name);
    registration_.identity["training"] = std::get<Texts>(frozen_.at(kTraining)).at(0);
    registration_.identity["year"] = std::to_string(year_);
    const int areas = std::ssize(cohort_.areas);
    const Outcomes outcomes{areas, cohort_.values(protocol.cohort.columns.count, year_),
                            cohort_.values(protocol.cohort.columns.exposure, year_)};
    const Sample sample(outcomes, std::vector(areas, 1.0), {SampleYear{}});
    const std::vector<double>& all = std::get<Numbers>(frozen_.at(kExpected)).values;
    for (const Model model : kModels) {
      const auto expected = std::span(all).subspan(model * areas, areas);
      expected_[model].assign(expected.begin(), expected.end());
      const Doubles deviances = row_deviances(sample, sample.rows_of(expected));
      for (int a = 0; a < areas; ++a) {
        const double count = outcomes.count[a];
        by_region_[cohort_.areas[a].region][model] +=
            {deviances[a], count, expected[a], std::abs(count - expected[a]),
             outcomes.exposure[a] / protocol.cohort.exposure_unit};
      }
    }
  }

  Plan plan(const Extent& asked) const override {
    const auto count = count_of(asked, kDrawsStage, protocol_.bootstrap.replicates);
    Plan plan = cohort_plan();
    plan.datasets.insert(frozen_.begin(), frozen_.end());
    plan.extent = {{kDrawsStage, count}};
    plan.stages = {resample_stage(
        kDrawsStage, std::make_shared<Draws>(protocol_.bootstrap.seed, draws_.units(), count))};
    for (const Model model : kModels)
      plan.stages[0].columns.push_back(name_of(model) + "/deviance");
    return plan;
  }

  Outcome compute(const Task& task, const Records& /*records*/, std::span<double> values) override {
    std::ranges::fill(values, 0);
    for (const int region : draws_.drawn(task.index)) {
      for (const Model model : kModels) values[model] += by_region_[region][model].deviance;
    }
    return {};
  }

  Findings summarise(const Records& records) const override {
    Findings findings = cohort_findings(records);
    const Confirmed confirmed = read(records);
    findings.summary.update(summary(confirmed));
    findings.tables.merge(tables(confirmed));
    for (const Model model : kComparators) {
      const Estimate& gain = confirmed.gain_percent[model];
      findings.headlines.push_back(
          {gain_name(model), gain.value, gain.interval, confirmed.draws[model]});
    }
    findings.page = page::page_of(confirmed);
    findings.screen = report::screen(findings.page);
    findings.draws = draws_text(protocol_, cohort_);
    return findings;
  }

  std::string describe(const std::string& /*stage*/, std::int64_t /*index*/,
                       std::span<const double> values) const override {
    std::string text;
    for (const Model model : kModels)
      text += fmt::format("Deviance of {}: {}\n", name_of(model), values[model]);
    return text;
  }

  std::string preview() const override { return cohort_preview(); }

 private:
  Confirmed read(const Records& records) const {
    Confirmed made{protocol_, cohort_,   year_, std::stoi(registration_.settings.at("look")),
                   expected_, by_region_};
    for (const Model model : kModels) {
      for (const ByModel<Scores>& region : by_region_) made.scores[model] += region[model];
      const double* of = &std::get<Numbers>(frozen_.at(kFits)).values.at(4 * model);
      made.models[model] = {made.scores[model], of[0], static_cast<int>(of[1]), of[2] > 0,
                            of[3] > 0};
    }
    ByComparator<std::vector<double>> complete;
    made.planned = records.tasks(kDrawsStage);
    for (std::int64_t i = 0; i < made.planned; ++i) {
      ByModel<double> deviances{};
      const bool known = records.read(kDrawsStage, i, deviances) == Status::complete;
      made.complete += known;
      for (const Model model : kComparators) {
        made.draws[model].push_back(known ? gain_percent(deviances[kF], deviances[model])
                                          : kMissing);
        if (known) complete[model].push_back(made.draws[model].back());
      }
    }
    for (const Model model : kComparators) {
      const Replicates draws(std::move(complete[model]));
      const double value = gains_percent(made.scores)[model];
      made.gain_percent[model] = {.value = value,
                                  .median = draws.median(),
                                  .bias = draws.mean() - value,
                                  .standard_error = draws.standard_deviation()};
      if (made.too_few()) continue;
      made.gain_percent[model].interval =
          t_interval(value, draws, draws_.units(), protocol_.bootstrap.level);
    }
    return made;
  }

  Protocol protocol_;
  int year_;
  Draws draws_;
  Datasets frozen_;
  ByModel<std::vector<double>> expected_;
  std::vector<ByModel<Scores>> by_region_;
};

}  // namespace

std::unique_ptr<Study> make_confirmation(const Request& request) {
  Protocol protocol;
  Registration registration =
      register_protocol(request, [&](Field root) { protocol = read_protocol(root); });
  register_solver(request, protocol.solver, registration);
  Settings settings = request.settings;
  settings.insert({"look", "1"});
  for (const char* name : {"command", "year", "look"})
    registration.settings[name] = settings.at(name);
  return std::make_unique<Confirmation>(
      std::move(registration), protocol,
      request.archived
          ? *request.archived
          : predictions_for(*request.earlier, std::stoi(settings.at("year")), request.data));
}

}  // namespace panelboot::fusion
