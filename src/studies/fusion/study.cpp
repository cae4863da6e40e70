#include "studies/fusion/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/fusion/refit.hpp"
#include "studies/common/registration.hpp"
#include "studies/fusion/inspect.hpp"
#include "studies/fusion/names.hpp"
#include "studies/fusion/outputs.hpp"
#include "studies/fusion/protocol.hpp"
#include "studies/fusion/replicates.hpp"

namespace panelboot::fusion {
namespace {

class FusionStudy : public FittedStudy {
 public:
  FusionStudy(Registration registration, const Request& request, const Protocol& protocol)
      : FittedStudy(std::move(registration), request, protocol), refitter_(panel_) {}

  Plan plan(const Extent& asked) const override {
    const Protocol& protocol = panel_.protocol;
    const bool exact = count_of(asked, kExactStage) > 0;
    const bool jackknife =
        panel_.regions <= LeaveOneOut::kMostUnitsByDefault || count_of(asked, kJackknifeStage) > 0;
    Plan plan = cohort_plan();
    plan.extent = {{kDrawsStage, count_of(asked, kDrawsStage, protocol.bootstrap.replicates)},
                   {kExactStage, exact},
                   {kJackknifeStage, jackknife}};
    plan.results = result_shapes(protocol, exact);
    // What decides the gates comes first.
    Texts names{kDrawsStage, kReweightedStage};
    if (protocol.scheme == SchemeKind::weights) std::ranges::reverse(names);
    if (jackknife) names.push_back(kJackknifeStage);
    if (exact) names.push_back(kExactStage);
    plan.stages = {point_stage()};
    for (const std::string& name : names) replicates(name, plan.extent).add_to(plan.stages);

    plan.datasets["labels/models"] = Texts(kModelNames.begin(), kModelNames.end());
    Texts features;
    for (const Feature& feature : protocol.features) features.push_back(feature.column);
    plan.datasets["labels/features"] = features;
    return plan;
  }

  Outcome compute(const Task& task, const Records& records, std::span<double> values) override {
    if (task.stage != kPointStage) {
      return replicates(ReplicateStages::served_by(task.stage), records.extent())
          .compute(refitter_, task, records, values);
    }
    refitter_.record_objectives(true);
    std::array fold{refitter_.refit(point_folds(panel_).at(task.index))};
    point_.write(fold, kMissing, /*fits=*/true, values);
    return outcome_of(fold, Keeps::fits, panel_.protocol.solver.method);
  }

  std::optional<Json> frozen_model(const Records& records) const override {
    const auto own = fusion::frozen_model({panel_, cohort_, point_, replicate_, records});
    if (!own) return std::nullopt;
    return frozen(*own, panel_.protocol.assessment_years.back() - 1, panel_.protocol.controls);
  }

  Findings summarise(const Records& records) const override {
    Findings findings = cohort_findings(records);
    add_findings({panel_, cohort_, point_, replicate_, records}, findings);
    return findings;
  }

  std::string describe(const std::string& stage, std::int64_t /*index*/,
                       std::span<const double> values) const override {
    if (ReplicateStages::served_by(stage) != stage) {
      return "Fits that several replicates share. Replay a replicate to see its own.\n";
    }
    const bool point = stage == kPointStage;
    const std::vector<FoldResult> folds = (point ? point_ : replicate_).read(values);
    std::string text;
    for (std::size_t i = 0; i < folds.size(); ++i) {
      if (!point) text += fmt::format("Fold {}: ", panel_.protocol.assessment_years[i]);
      text += fusion::describe(panel_.protocol, folds[i]);
    }
    return text;
  }

  std::string preview() const override {
    return cohort_preview() + fusion::preview(panel_, cohort_);
  }

 private:
  Stage point_stage() const {
    const std::vector<Fold> folds = point_folds(panel_);
    const auto input = [this, folds](std::int64_t i) {
      const auto temporal = std::ssize(panel_.protocol.assessment_years);
      return std::vector{static_cast<double>(panel_.protocol.first_year + folds[i].assessed_year),
                         i < temporal ? kMissing : i - temporal};
    };
    return {.name = kPointStage,
            .tasks = std::ssize(folds),
            .input_columns = {"assessed_year", "held_out_region"},
            .input = input,
            .columns = point_.columns(),
            .stored = point_.stored(Keeps::fits),
            .causes = causes_of_failure("")};
  }

  // Finding what they share takes a pass over the resamples, so it is kept.
  const ReplicateStages& replicates(const std::string& name, const Extent& extent) const {
    const Protocol& protocol = panel_.protocol;
    const auto& [seed, registered, level] = protocol.bootstrap;
    const std::int64_t draws = count_of(extent, kDrawsStage, registered);
    if (std::exchange(draws_planned_, draws) != draws) replicates_.clear();
    if (replicates_.contains(name)) return replicates_.at(name);

    std::shared_ptr<const Scheme> scheme;
    SchemeKind kind = SchemeKind::draws;
    if (name == kDrawsStage) {
      scheme = std::make_shared<Draws>(seed, panel_.regions, draws);
    } else if (name == kReweightedStage) {
      const auto count = std::min<std::int64_t>(draws, registered);
      scheme = std::make_shared<Reweighting>(seed, panel_.regions, count);
      kind = SchemeKind::weights;
    } else if (name == kExactStage) {
      scheme = std::make_shared<Exact>(panel_.regions);
    } else {
      scheme = std::make_shared<LeaveOneOut>(panel_.regions);
    }
    const bool decides = kind == SchemeKind::weights && protocol.scheme == kind;
    const Keeps keeps = name == kDrawsStage || decides ? Keeps::fits : Keeps::digest;
    return replicates_.try_emplace(name, panel_, replicate_, name, scheme, kind, keeps)
        .first->second;
  }

  Refitter refitter_;
  mutable std::int64_t draws_planned_ = 0;
  mutable std::map<std::string, ReplicateStages> replicates_;
};

// An archived run was accepted once, perhaps by an earlier release, and must still open.
Panel checked_panel(const Request& request, const Protocol& protocol, const Cohort& cohort) {
  Panel panel(protocol, cohort);
  if (request.archived == nullptr) check_feasible(panel, cohort, request.protocol.source);
  return panel;
}

}  // namespace

FittedStudy::FittedStudy(Registration registration, const Request& request,
                         const Protocol& protocol)
    : PanelStudy(std::move(registration), request, data_request(protocol)),
      panel_(checked_panel(request, protocol, cohort_)),
      point_(RecordLayout::of_point_fold(panel_)),
      replicate_(RecordLayout::of_replicate(panel_)) {}

std::unique_ptr<Study> make_study(const Request& request) {
  Protocol protocol;
  Registration registration =
      register_protocol(request, [&](Field root) { protocol = read_protocol(root); });
  register_solver(request, protocol.solver, registration);
  return std::make_unique<FusionStudy>(std::move(registration), request, protocol);
}

}  // namespace panelboot::fusion
