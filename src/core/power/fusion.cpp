#include "core/power/fusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <utility>

#include "core/fusion/chosen_model.hpp"
#include "core/fusion/refit.hpp"
#include "core/input_error.hpp"
#include "core/model/prediction.hpp"
#include "core/power/pilot.hpp"
#include "core/resampling/scheme.hpp"

namespace panelboot::power {
namespace {

// With a count of 0 wherever one is withheld, so that the panel has every row of the study.
Cohort with_every_row(Cohort cohort, const fusion::Protocol& protocol) {
  std::vector<double>& counts = cohort.columns.at(protocol.cohort.columns.count).values;
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    const int year = cohort.years[cell % cohort.years.size()];
    if (year >= protocol.assessment_years.front()) counts[cell] = 0;
  }
  return cohort;
}

// The row whose controls and bands an area has in a year. A year that is only history takes the
// area's next modelled row, or else its last.
int nearest_row(const fusion::Panel& panel, int area, int year) {
  int next = std::max(year, 0);
  while (next < panel.years - 1 && !panel.has_row(next, area)) ++next;
  while (next > 0 && !panel.has_row(next, area)) --next;
  return next * panel.outcomes.areas + area;
}

double log_rate(const fusion::Panel& panel, const fusion::Baseline& baseline, int row, int year) {
  const int last = std::ssize(baseline.year_effects) - 1;
  double sum = baseline.intercept + baseline.year_effects[std::clamp(year, 0, last)];
  for (std::size_t k = 0; k < panel.controls.size(); ++k) {
    if (!std::isnan(baseline.slopes[k])) sum += baseline.slopes[k] * panel.controls[k].values[row];
  }
  return sum;
}

// By row: 1 in the bands of the step and 0 in the others, less the mean of that.
std::vector<double> centred_step(const fusion::Panel& panel, Boundary boundary) {
  const std::vector<int> bands = bands_by_row(panel, boundary.feature, panel.years);
  const auto has_step = [&](int band) { return band >= 0 && band < boundary.band; };
  const double rows = std::ssize(bands) - std::ranges::count(bands, -1);
  const double share = std::ranges::count_if(bands, has_step) / rows;
  if (share == 0 || share == 1) {
    throw InputError(fmt::format(
        "--step: bands 1 to {} of {} hold {} area, since so many of its scores are equal. Plant "
        "the step at another band.",
        boundary.band, panel.protocol.features[boundary.feature].column,
        share == 0 ? "no" : "every"));
  }
  std::vector<double> step(bands.size());
  std::ranges::transform(bands, step.begin(), [&](int band) { return has_step(band) - share; });
  return step;
}

fusion::Resampled resample(const fusion::Panel& panel, fusion::Refitter& refitter,
                           fusion::SchemeKind kind, std::span<const fusion::FoldOutcome> point) {
  const auto& [seed, count, level] = panel.protocol.bootstrap;
  const bool drawn = kind == fusion::SchemeKind::draws;
  const Draws draws(seed, panel.regions, count);
  const Reweighting weights(seed, panel.regions, count);
  fusion::Tally tally(panel.protocol, panel.regions,
                      drawn ? fusion::Resampler::draws : fusion::Resampler::weights, count);
  std::vector<fusion::FoldOutcome> folds(point.size());
  for (int i = 0; i < count; ++i) {
    std::ranges::transform(refitter.refit(drawn ? draws.weights(i) : weights.weights(i), kind),
                           folds.begin(),
                           [](fusion::FoldResult& fold) { return std::move(fold.outcome); });
    tally.add(folds);
  }
  return std::move(tally).summary(point);
}

}  // namespace

DataRequest cells_read(const fusion::Protocol& protocol) {
  DataRequest request = data_request(protocol);
  for (int year = protocol.assessment_years.front(); year <= protocol.last_year; ++year) {
    request.withheld_years.push_back(year);
  }
  return request;
}

Population population_of(const fusion::Protocol& protocol, const Cohort& cohort,
                         Boundary boundary) {
  const Cohort rows = with_every_row(cohort, protocol);
  fusion::Protocol without_history = protocol;
  without_history.history.reset();
  const fusion::Panel panel(without_history, rows);
  const fusion::Fold fold = point_folds(panel).front();
  fusion::Learned learned;
  const fusion::Terms terms(panel, fold, std::make_shared<fusion::Rows>(training_rows(panel, fold)),
                            fusion::Scope::path, learned);
  const Sample& sample = terms.sample();
  CountTerms count_terms(sample);
  const Fit de = fit_path(protocol.penalty.ratios, protocol.solver, terms, count_terms).fits.back();

  const int years = std::ssize(cohort.years);
  const int history_years = years - panel.years;
  const Design design = terms.design(fusion::kDE);
  const FittedRows pilot = pilot_rows(cohort, sample, history_years, de, [&](const auto& any) {
    return expected_counts(design, any);
  });
  const fusion::Baseline baseline = in_own_units(baseline_of(learned, de), learned);
  const std::vector<double> step = centred_step(panel, boundary);
  const std::vector<double>& counts = rows.columns.at(protocol.cohort.columns.count).values;
  std::vector<double> expected = rows.columns.at(protocol.cohort.columns.exposure).values;
  std::vector<double> planted(expected.size());
  for (int cell = 0; cell < std::ssize(expected); ++cell) {
    const int year = cell % years - history_years;
    const int row = nearest_row(panel, cell / years, year);
    const double rate = std::exp(log_rate(panel, baseline, row, year));
    expected[cell] *= std::isnan(counts[cell]) ? kMissing : rate / protocol.cohort.exposure_unit;
    planted[cell] = step[row];
  }
  return population_of(cohort, pilot, std::move(expected), std::move(planted));
}

std::vector<fusion::Check> gates_of(const fusion::Protocol& protocol, const Cohort& cohort) {
  const fusion::Panel panel(protocol, cohort);  // it settles the limits that depend on the regions
  const std::vector<fusion::FoldOutcome> none(1);
  return decide_gates(panel.protocol.gates, {none, none, fusion::Resampled()}).candidate;
}

std::vector<Verdict> run_study(const fusion::Protocol& protocol, const Cohort& cohort,
                               Boundary boundary) {
  const fusion::Panel panel(protocol, cohort);
  fusion::Refitter refitter(panel);
  refitter.record_objectives(false);
  std::vector<fusion::FoldOutcome> point;
  for (const fusion::Fold& fold : point_folds(panel)) point.push_back(refitter.refit(fold).outcome);
  const auto temporal = std::span(point).first(protocol.assessment_years.size());
  const auto geographic = std::span(point).subspan(temporal.size());
  const fusion::FoldOutcome& last = temporal.back();
  const bool found = last.complete() &&
                     fusion::kept_boundaries(last.effects[boundary.feature],
                                             protocol.penalty.fusion_threshold)[boundary.band - 1];

  std::vector<Verdict> verdicts;
  for (const fusion::SchemeKind kind : {fusion::SchemeKind::draws, fusion::SchemeKind::weights}) {
    const fusion::Resampled replicates = resample(panel, refitter, kind, temporal);
    const fusion::Gates gates =
        decide_gates(panel.protocol.gates, {temporal, geographic, replicates});
    const fusion::Estimate& gain = replicates.gain_percent[fusion::kB];
    std::vector<bool>& holds = verdicts.emplace_back(Verdict{gain.value, gain.interval}).holds;
    for (const fusion::Check& gate : gates.candidate) holds.push_back(gate.holds == true);
    holds.insert(holds.end(), {gates.candidate_passed, gates.replacement_passed == true, found});
  }
  return verdicts;
}

}  // namespace panelboot::power
