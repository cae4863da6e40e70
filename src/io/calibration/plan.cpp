#include "io/calibration/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/calibration/assessment.hpp"
#include "core/input_error.hpp"
#include "io/calibration/names.hpp"
#include "io/calibration/tables.hpp"

namespace panelboot::calibration {
namespace {

constexpr std::int64_t kMostRatios = 10'000'000;  // over all replicates and scopes
constexpr std::size_t kStateCells = std::tuple_size_v<Generator::State>;

std::vector<int> first_numbers(std::size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// Each task's one input is the number of a candidate, a set or a scope.
Stage numbered_stage(const std::string& name, const std::string& input,
                     const std::vector<int>& numbers) {
  return {name, {input}, {{numbers.size(), 1}, {numbers.begin(), numbers.end()}}};
}

// A batch is stored as the state that each scope's generator has at its start, never as its draws.
Stage replicate_stage(const Setting& setting, std::int64_t replicates) {
  Stage stage{.name = kReplicates, .replicates = replicates, .batch = kBatch};
  for (const Scope& scope : setting.scopes) {
    for (std::size_t cell = 0; cell < kStateCells; ++cell) {
      stage.input_columns.push_back(scope.name + "/generator/" + std::to_string(cell));
    }
  }
  const std::size_t batches = (replicates + kBatch - 1) / kBatch;
  stage.inputs.shape = {batches, stage.input_columns.size()};
  std::vector generators(setting.scopes.size(), Generator(setting.protocol.bootstrap.seed));
  for (std::size_t batch = 0; batch < batches; ++batch) {
    for (std::size_t s = 0; s < generators.size(); ++s) {
      if (batch > 0) skip_resamples(setting.scopes[s].areas.size(), kBatch, generators[s]);
      for (const double cell : generators[s].state()) stage.inputs.values.push_back(cell);
    }
  }
  return stage;
}

// What the numbers of the tasks and the rows of the results stand for.
Datasets labels(const Setting& setting) {
  Texts candidates;
  Texts sets;
  Texts scopes;
  for (const Candidate& each : setting.protocol.candidates) {
    candidates.push_back(candidate_name(each));
  }
  for (const Structure& set : setting.protocol.sensitivity) sets.push_back(set.name);
  for (const Scope& scope : setting.scopes) scopes.push_back(scope.name);
  Numbers folds{{setting.development.points.size()}};
  for (const int part : setting.development.spatial_fold) folds.values.push_back(part + 1);
  Datasets datasets{{"labels/candidates", candidates},
                    {"labels/scopes", scopes},
                    {"labels/spatial_folds", folds},
                    {"labels/interval_note", Texts{kIntervalNote}}};
  if (!sets.empty()) datasets["labels/sensitivity_sets"] = sets;
  return datasets;
}

}  // namespace

Plan make_plan(const Setting& setting, const RecordFormat& format, const Extent& extent,
               bool has_counts) {
  if (extent.exact) {
    throw InputError(
        "--exact is for the fusion study, which resamples a few regions. The calibration study "
        "resamples areas, in too many ways to list; ask for more draws with --replicates");
  }
  if (const auto most = kMostRatios / std::ssize(setting.scopes); extent.replicates > most) {
    throw InputError(fmt::format("{} replicates are too many for {} scopes: the limit is {}",
                                 extent.replicates, setting.scopes.size(), most));
  }
  Plan plan{.extent = extent, .datasets = labels(setting), .results = result_shapes(setting)};
  const auto add = [&](Stage stage) {
    if (stage.inputs.values.empty()) return;
    stage.columns = format.columns(stage.name);
    stage.causes.assign(kCauses.begin(), kCauses.end());
    plan.stages.push_back(std::move(stage));
  };
  const Protocol& protocol = setting.protocol;
  add(numbered_stage(kPoint, "candidate", first_numbers(protocol.candidates.size())));
  if (!protocol.without_years.empty()) add(numbered_stage(kWithoutYears, "refit", {0}));
  add(numbered_stage(kSensitivity, "set", setting.complete_sets));
  if (has_counts) {
    add(numbered_stage(kMoran, "scope", first_numbers(setting.scopes.size())));
    add(replicate_stage(setting, extent.replicates));
  }
  return plan;
}

Generator batch_generator(const std::vector<double>& inputs, int scope) {
  Generator::State state{};
  std::copy_n(inputs.begin() + scope * kStateCells, kStateCells, state.begin());
  return Generator(state);
}

}  // namespace panelboot::calibration
