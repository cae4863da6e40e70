#include "io/fusion/study.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/draws/resamples.hpp"
#include "core/fusion/refit.hpp"
#include "core/input_error.hpp"
#include "io/fusion/frozen_model.hpp"
#include "io/fusion/names.hpp"
#include "io/fusion/screen.hpp"
#include "io/fusion/summary.hpp"
#include "io/fusion/tables.hpp"
#include "io/protocol/common.hpp"

namespace panelboot::fusion {
namespace {

constexpr std::array kFailures{FoldStatus::too_few_regions, FoldStatus::unknown_vintage,
                               FoldStatus::comparator_failed, FoldStatus::no_eligible_ratio};
constexpr std::int64_t kMostDrawnRegions = 50'000'000;  // over all replicates

// The first failed fold's, as an index into causes that are listed fold by fold.
Failure failure_of(std::span<const FoldResult> folds) {
  for (std::size_t i = 0; i < folds.size(); ++i) {
    const auto* const failure = std::ranges::find(kFailures, folds[i].outcome.status);
    if (failure != kFailures.end()) return i * kFailures.size() + (failure - kFailures.begin());
  }
  return std::nullopt;
}

void check_extent(const Extent& extent, int regions) {
  const double digits = log10_distinct_resamples(regions);
  if (extent.exact && digits > std::log10(kMaxReplicates)) {
    const std::string count =
        digits < 11 ? fmt::format("{:.0f}", std::pow(10, digits))
                    : fmt::format("about {:.1f}e{:.0f}", std::pow(10, std::fmod(digits, 1)),
                                  std::floor(digits));
    throw InputError(fmt::format(
        "--exact: {} regions have {} distinct resamples, and the limit is {} (11 regions). Use "
        "--replicates 9999 or more instead; the summary gives its Monte Carlo error.",
        regions, count, kMaxReplicates));
  }
  if (extent.replicates * regions > kMostDrawnRegions) {
    throw InputError(fmt::format("{} replicates are too many for {} regions: the limit is {}",
                                 extent.replicates, regions, kMostDrawnRegions / regions));
  }
}

class FusionStudy : public Study {
 public:
  FusionStudy(const Protocol& protocol, const Cohort& cohort)
      : cohort_(cohort),
        panel_(protocol, cohort),
        point_(RecordLayout::of_point_fold(panel_)),
        replicate_(RecordLayout::of_replicate(panel_)),
        refitter_(panel_) {}

  Plan plan(const Extent& extent) const override {
    const Protocol& protocol = panel_.protocol;
    check_extent(extent, panel_.regions);
    Plan plan{.stages = {point_stage()}, .results = result_shapes(protocol, extent.exact)};
    plan.stages.push_back(resample_stage(
        "replicates",
        random_resamples(protocol.bootstrap.seed, panel_.regions, extent.replicates)));
    if (extent.exact) {
      plan.stages.push_back(resample_stage("exact", distinct_resamples(panel_.regions)));
    }
    plan.datasets["labels/models"] = Texts(kModelNames.begin(), kModelNames.end());
    Texts features;
    for (const Feature& feature : protocol.features) features.push_back(feature.column);
    plan.datasets["labels/features"] = features;
    return plan;
  }

  Failure compute(const std::string& stage, std::int64_t task, const Records& records,
                  std::span<double> values) override {
    std::vector<FoldResult> folds;
    if (stage == "point") {
      folds.push_back(refitter_.refit(point_folds(panel_).at(task)));
    } else {
      const std::vector<int> copies = copies_of(read_resample(records, stage, task));
      for (const int year : panel_.protocol.assessment_years) {
        folds.push_back(refitter_.refit(temporal_fold(panel_, year, copies)));
      }
    }
    layout(stage).write(folds, values);
    return failure_of(folds);
  }

  std::optional<Json> frozen_model(const Records& records) const override {
    const PointFolds folds = read_point_folds(panel_, cohort_, point_, records);
    const FoldResult& last = folds.temporal.back().result;
    if (!last.outcome.complete()) return std::nullopt;
    return fusion::frozen_model(panel_, cohort_, last);
  }

  Findings summarise(const Records& records) const override {
    const PointFolds folds = read_point_folds(panel_, cohort_, point_, records);
    Resamplings resamplings = read_resamplings(panel_, replicate_, records);
    Findings findings{summary(panel_, folds, resamplings), std::move(resamplings.tables)};
    findings.tables.merge(summary_tables(panel_.protocol, findings.summary));
    findings.tables["predictions.csv"] = predictions_table(panel_, cohort_, folds);
    findings.results = result_datasets(panel_.protocol, findings.summary);
    findings.digest = digest(findings.summary);
    return findings;
  }

  std::string describe(const std::string& stage, std::int64_t /*index*/,
                       std::span<const double> values) const override {
    const std::vector<FoldResult> folds = layout(stage).read(values);
    std::string text;
    for (std::size_t i = 0; i < folds.size(); ++i) {
      if (stage != "point") text += fmt::format("Fold {}: ", panel_.protocol.assessment_years[i]);
      text += fusion::describe(panel_.protocol, folds[i]);
    }
    return text;
  }

  std::string preview() const override { return fusion::preview(panel_, cohort_); }

 private:
  const RecordLayout& layout(const std::string& stage) const {
    return stage == "point" ? point_ : replicate_;
  }

  Stage point_stage() const {
    Stage stage{"point", {"assessed_year", "held_out_region"}, {}, point_.columns()};
    const std::vector<Fold> folds = point_folds(panel_);
    const int temporal = static_cast<int>(panel_.protocol.assessment_years.size());
    stage.inputs.shape = {folds.size(), 2};
    for (int i = 0; i < std::ssize(folds); ++i) {
      stage.inputs.values.push_back(panel_.protocol.first_year + folds[i].assessed_year);
      stage.inputs.values.push_back(i < temporal ? kMissing : i - temporal);
    }
    for (const FoldStatus failure : kFailures) stage.causes.push_back(cause_of(failure));
    return stage;
  }

  Stage resample_stage(const std::string& name, const std::vector<int>& resamples) const {
    const std::size_t regions = panel_.regions;
    Stage stage{name,
                numbered("draw_", 1, panel_.regions),
                {{resamples.size() / regions, regions}, {resamples.begin(), resamples.end()}},
                replicate_.columns()};
    stage.replicates = static_cast<std::int64_t>(resamples.size() / regions);
    for (int fold = 0; fold < std::ssize(panel_.protocol.assessment_years); ++fold) {
      for (const FoldStatus failure : kFailures) {
        stage.causes.push_back(failure_cause(panel_.protocol, fold, failure));
      }
    }
    return stage;
  }

  const Cohort& cohort_;
  Panel panel_;
  RecordLayout point_;
  RecordLayout replicate_;
  Refitter refitter_;
};

}  // namespace

std::unique_ptr<Study> make_study(const Protocol& protocol, const Cohort& cohort) {
  return std::make_unique<FusionStudy>(protocol, cohort);
}

}  // namespace panelboot::fusion
