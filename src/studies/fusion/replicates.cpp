#include "studies/fusion/replicates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <utility>

#include "studies/common/fit_record.hpp"
#include "studies/common/stages.hpp"
#include "studies/fusion/names.hpp"

namespace panelboot::fusion {
namespace {

constexpr auto kInner = "_inner";
constexpr auto kRepeated = "_repeated";
constexpr int kCellsInAPage = 500;
constexpr std::array kFailures{FoldStatus::too_few_regions, FoldStatus::unknown_vintage,
                               FoldStatus::comparator_failed, FoldStatus::no_eligible_ratio};

bool is_usual(const Path& path, Solver solver) {
  return std::ranges::all_of(path.fits, [&](const Fit& fit) { return is_usual(fit, solver); });
}

bool is_usual(const FoldFits& fits, Solver solver) {
  return is_usual(fits.outer, solver) && is_usual(fits.linear, solver) &&
         is_usual(fits.smooth, solver) && is_usual(fits.pairs, solver) &&
         std::ranges::all_of(fits.inner, [&](const Path& path) { return is_usual(path, solver); });
}

double digest_of(const Path& path) {
  double digest = 0;
  for (const Fit& fit : path.fits) add_to_digest(digest, fit);
  return digest;
}

}  // namespace

Texts causes_of_failure(const std::string& prefix) {
  Texts causes;
  for (const FoldStatus failure : kFailures) causes.push_back(prefix + cause_of(failure));
  return causes;
}

Outcome outcome_of(std::span<const FoldResult> folds, Keeps keeps, Solver solver) {
  Outcome outcome;
  for (std::size_t i = 0; i < folds.size() && !outcome.failure; ++i) {
    const auto* const failure = std::ranges::find(kFailures, folds[i].outcome.status);
    if (failure == kFailures.end()) continue;
    outcome.failure = i * kFailures.size() + (failure - kFailures.begin());
  }
  outcome.keep_whole = std::ranges::any_of(folds, [&](const FoldResult& fold) {
    return keeps == Keeps::fits ? !is_usual(fold.fits, solver)
                                : outcome.failure && !std::isnan(fold.fits.learned.rate);
  });
  return outcome;
}

ReplicateStages::ReplicateStages(const Panel& panel, const RecordLayout& layout, std::string name,
                                 std::shared_ptr<const Scheme> scheme, SchemeKind kind, Keeps keeps)
    : panel_(panel),
      layout_(layout),
      name_(std::move(name)),
      scheme_(std::move(scheme)),
      kind_(kind),
      keeps_(keeps),
      shared_(find_shared_work(panel, *scheme_)) {
  if (shared_.inner.size() == 0) return;
  regions_ = numbered("deviance_of_region_", 1, panel.regions);
  Row row = Row::naming(path_columns_);
  SharedPaths none;
  transfer(row, none);
  // The draws can grow, and a record that is written never changes.
  if (keeps == Keeps::digest) {
    sets_per_record_ = std::max<int>(1, kCellsInAPage / std::ssize(path_columns_));
  }
}

std::string ReplicateStages::served_by(const std::string& stage) {
  return stage.substr(0, stage.find('_'));
}

bool ReplicateStages::holds_paths(const std::string& stage) { return stage.ends_with(kInner); }

void ReplicateStages::add_to(std::vector<Stage>& stages) const {
  const Protocol& protocol = panel_.protocol;
  const auto shared_stage = [&](const char* suffix, const Repeats& repeats, int sets) {
    Stage stage{name_ + suffix, (repeats.size() + sets - 1) / sets};
    for (const std::string& set : numbered("set_", 1, sets)) {
      stage.input_columns.append_range(numbered(set + "/copies_of_region_", 1, panel_.regions));
    }
    stage.input = [repeats, sets, cells = stage.input_columns.size()](std::int64_t task) {
      std::vector<double> copies;
      for (auto i = task * sets; i < std::min((task + 1) * sets, repeats.size()); ++i) {
        copies.append_range(repeats.copies(i));
      }
      copies.resize(cells, kMissing);
      return copies;
    };
    return stage;
  };
  if (shared_.inner.size() > 0) {
    Stage& inner = stages.emplace_back(shared_stage(kInner, shared_.inner, sets_per_record_));
    for (const std::string& set : numbered("set_", 1, sets_per_record_)) {
      for (const std::string& column : path_columns_)
        inner.columns.push_back(fmt::format("{}/{}", set, column));
    }
    inner.stored = usual_columns(inner.columns, protocol.solver.method);
  }
  if (shared_.resamples.size() > 0) {
    Stage& repeated = stages.emplace_back(shared_stage(kRepeated, shared_.resamples, 1));
    repeated.columns = layout_.columns();
    repeated.stored = layout_.stored(keeps_);
  }
  Stage& own = stages.emplace_back(resample_stage(name_, scheme_));
  own.columns = layout_.columns();
  own.stored = layout_.stored(keeps_);
  for (const int year : protocol.assessment_years) {
    own.causes.append_range(causes_of_failure(fmt::format("fold {}: ", year)));
  }
}

void ReplicateStages::transfer(Row& row, SharedPaths& paths) const {
  const Protocol& protocol = panel_.protocol;
  const Texts& ratios = layout_.ratio_names();
  paths.resize(protocol.assessment_years.size());
  for (std::size_t fold = 0; fold < paths.size(); ++fold) {
    const int year = protocol.assessment_years[fold];
    InnerPath& inner = paths[fold].inner;
    inner.deviance.resize(ratios.size() * regions_.size(), kMissing);
    row.group(std::to_string(year), [&] {
      row.cell("digest", paths[fold].digest);
      for (std::size_t i = 0, cell = 0; i < ratios.size(); ++i) {
        row.group(ratios[i], [&] {
          for (const std::string& region : regions_) row.cell(region, inner.deviance[cell++]);
        });
      }
      if (keeps_ == Keeps::fits) {
        layout_.transfer_path(row, fold, inner.path, year - protocol.first_year);
      }
    });
  }
}

void ReplicateStages::write_paths(Refitter& refitter, std::int64_t task,
                                  std::span<double> values) const {
  const Protocol& protocol = panel_.protocol;
  Row row = Row::writing(values);
  const std::int64_t end = std::min((task + 1) * sets_per_record_, shared_.inner.size());
  for (std::int64_t number = task * sets_per_record_; number < end; ++number) {
    const std::vector<double> copies = shared_.inner.copies(number);
    std::vector<double> others(copies.size());
    std::ranges::transform(copies, others.begin(), std::logical_not{});
    SharedPaths paths;
    for (const int year : protocol.assessment_years) {
      const Fold outer = temporal_fold(panel_, year, copies);
      InnerPath inner = refitter.inner_path(inner_fold(panel_, outer, copies, others));
      // Each replicate that meets trouble fits the path itself, and so records the trouble.
      const bool plain = !inner.deviance.empty() && inner.unconverged.empty() &&
                         is_usual(inner.path, protocol.solver.method);
      const double digest = digest_of(inner.path);
      paths.push_back(plain ? SharedPath{std::move(inner), digest} : SharedPath{});
    }
    transfer(row, paths);
  }
}

ReplicateStages::SharedPaths ReplicateStages::read_paths(const Records& records,
                                                         std::int64_t number) const {
  const std::size_t cells = path_columns_.size();
  std::vector<double> values((number % sets_per_record_ + 1) * cells, kMissing);
  records.read(name_ + kInner, number / sets_per_record_, values);
  Row row = Row::reading(std::span(values).last(cells));
  SharedPaths paths;
  transfer(row, paths);
  return paths;
}

Outcome ReplicateStages::refit(Refitter& refitter, std::span<const double> weights, bool whole,
                               const Records& records, std::span<double> values) const {
  const Protocol& protocol = panel_.protocol;
  std::vector<double> digests;
  std::map<std::int64_t, SharedPaths> read;
  const auto inner_paths = [&](const Fold& inner) {
    if (const auto number = whole ? std::nullopt : shared_.inner.find(inner.training)) {
      if (!read.contains(*number)) read[*number] = read_paths(records, *number);
      const auto& years = protocol.assessment_years;
      const auto year = std::ranges::find(years, protocol.first_year + inner.training_years);
      SharedPath& shared = read[*number][year - years.begin()];
      if (!std::isnan(shared.digest)) {
        digests.push_back(shared.digest);
        return std::move(shared.inner);
      }
    }
    InnerPath made = refitter.inner_path(inner);
    if (keeps_ == Keeps::digest) digests.push_back(digest_of(made.path));
    return made;
  };
  std::vector<FoldResult> folds = refitter.refit(weights, kind_, inner_paths);

  double digest = keeps_ == Keeps::digest ? 0 : kMissing;
  for (std::size_t i = 0; keeps_ == Keeps::digest && i < folds.size(); ++i) {
    const FoldFits& fits = folds[i].fits;
    digests.push_back(digest_of(fits.outer));
    for (const Fit* fit : {&fits.linear, &fits.smooth, &fits.pairs}) add_to_digest(digest, *fit);
  }
  if (keeps_ == Keeps::digest) add_to_digest(digest, digests);
  layout_.write(folds, digest, whole || keeps_ == Keeps::fits, values);
  return outcome_of(folds, keeps_, protocol.solver.method);
}

Outcome ReplicateStages::compute(Refitter& refitter, const Task& task, const Records& records,
                                 std::span<double> values) const {
  refitter.record_objectives(task.whole || keeps_ == Keeps::fits);
  if (holds_paths(task.stage)) {
    write_paths(refitter, task.index, values);
    return {};
  }
  if (task.stage != name_) {
    const Outcome outcome =
        refit(refitter, shared_.resamples.copies(task.index), task.whole, records, values);
    if (outcome.failure || outcome.keep_whole) std::ranges::fill(values, kMissing);
    return {};
  }
  const std::vector<double> weights = scheme_->weights(task.index);
  if (const auto number = task.whole ? std::nullopt : shared_.resamples.find(weights)) {
    records.read(name_ + kRepeated, *number, values);
    if (!std::isnan(values.front())) return {};
  }
  return refit(refitter, weights, task.whole, records, values);
}

}  // namespace panelboot::fusion
