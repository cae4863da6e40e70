#include "run/replay.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>
#include <string_view>

#include "core/input_error.hpp"
#include "core/missing.hpp"
#include "run/archived_run.hpp"
#include "run/clock.hpp"
#include "run/directory.hpp"

namespace panelboot {
namespace {

// A stage's last record is tried too if its first took less than this.
constexpr Seconds kCheap{0.05};
// Two builds that both find an optimum agree to this, in values above 1 relatively.
constexpr double kTolerance = 1e-5;
// L-BFGS-B stops short of the optimum, at a place that the last bits decide.
constexpr double kLbfgsbTolerance = 1e-2;

// How a value was reached, which other arithmetic changes at will.
bool is_bookkeeping(std::string_view column) {
  constexpr std::array kEndings{"iterations", "objective", "evaluations", "projected_gradient",
                                "termination"};
  return column.contains("digest") || std::ranges::any_of(kEndings, [&](const char* ending) {
           return column.ends_with(ending);
         });
}

struct Repeat {
  std::vector<double> values;
  Failure failure;
  bool archived = false;
  bool same_bits = true;
  double gap = 0;  // the widest, outside the bookkeeping
  std::string column;
};

Repeat repeat(Study& study, const Stage& stage, std::int64_t task, const StoredRecords& records) {
  Repeat found{std::vector(stage.columns.size(), kMissing)};
  found.failure = study.compute({stage.name, task, 0, true}, records, found.values).failure;
  std::vector archived(stage.columns.size(), kMissing);
  found.archived = records.read(stage.name, task, archived) != Status::missing;
  if (!found.archived) return found;

  constexpr double kUnlike = std::numeric_limits<double>::infinity();
  const auto& causes = records.archive().find(stage.name)->causes;
  const Failure failure = records.failure(stage.name, task);
  if ((found.failure ? stage.causes.at(*found.failure) : "") !=
      (failure ? causes.at(*failure) : "")) {
    return {found.values, found.failure, true, false, kUnlike, "the cause of failure"};
  }
  for (std::size_t i = 0; i < archived.size(); ++i) {
    const double now = found.values[i];
    const double then = archived[i];
    if (std::isnan(then) ? std::isnan(now) || !records.stores(stage.name, i)
                         : same_bits({&now, 1}, {&then, 1}))
      continue;
    const double gap =
        std::isfinite(now - then) ? std::abs(now - then) / std::max(std::abs(then), 1.0) : kUnlike;
    const bool counts = !is_bookkeeping(stage.columns[i]);
    if (found.same_bits || (counts && gap > found.gap)) found.column = stage.columns[i];
    if (counts) found.gap = std::max(found.gap, gap);
    found.same_bits = false;
  }
  return found;
}

// The first and the last, of the complete ones if there are any.
std::vector<std::int64_t> outermost(const std::vector<RowState>& states) {
  for (const RowState wanted : {RowState::complete, RowState::failed}) {
    const auto first = std::ranges::find(states, wanted) - states.begin();
    const auto backwards = std::ranges::subrange(states.rbegin(), states.rend());
    const auto last = states.rend() - std::ranges::find(backwards, wanted) - 1;
    if (first <= last) return first < last ? std::vector{first, last} : std::vector{first};
  }
  return {};
}

}  // namespace

std::string cure_for(const Archive& archive) {
  const std::string& version = archive.layout().version;
  return fmt::format(
      "It is left as it is: go back to {}what it was made with, or choose another directory.",
      version == PANELBOOT_VERSION ? "" : "panelboot " + version + " and ");
}

void require_same_rules(Study& study, const Plan& plan, const StoredRecords& records) {
  for (const Stage& stage : plan.stages) {
    const StageLayout* layout = records.archive().find(stage.name);
    if (!layout) continue;
    auto states = records.archive().survey(*layout);
    states.resize(std::min(layout->tasks, stage.tasks));
    const auto start = Clock::now();
    for (const std::int64_t task : outermost(states)) {
      const Repeat found = repeat(study, stage, task, records);
      if (!found.same_bits) {
        throw InputError(fmt::format(
            "{}: record {} of the stage {} no longer gives its archived value of {}, so what "
            "computes it has changed. {}",
            records.archive().path().string(), task, stage.name, found.column,
            cure_for(records.archive())));
      }
      if (Clock::now() - start > kCheap) break;
    }
    // Later stages may read these records.
    if (stage.replicates == 0 && !std::ranges::all_of(states, finished)) return;
  }
}

Account replay(const StudyMaker& make, const std::filesystem::path& directory, std::string stage,
               std::int64_t replicate, const Request& given) {
  const ArchivedRun run(make, existing_archive(directory), Archive::Access::read, given);
  if (stage.empty()) stage = run.plan.find(kSimulationsStage) ? kSimulationsStage : kDrawsStage;
  const StageLayout* layout = run.archive.find(stage);
  if (!layout || layout->tasks == 0 || !run.plan.find(stage)) {
    Texts stages;
    for (const auto& each : run.archive.layout().stages) {
      if (each.tasks > 0 && each.whole_of.empty()) stages.push_back(each.name);
    }
    throw InputError(fmt::format("{} has no {} records; --stage can be {}", directory.string(),
                                 stage, fmt::join(stages, ", ")));
  }
  if (replicate < 0 || replicate >= layout->planned()) {
    throw InputError(fmt::format("{} has {} 0 to {}, not {}", directory.string(), stage,
                                 layout->planned() - 1, replicate));
  }
  const Stage& planned = *run.plan.find(stage);
  const Repeat found = repeat(*run.study, planned, replicate / layout->batch, run.records);
  auto text = run.study->describe(stage, replicate, found.values);
  if (found.failure) text += fmt::format("Failed: {}.\n", planned.causes.at(*found.failure));
  if (!found.archived) return {text + "The archive has no sound record of it to compare with.\n"};
  if (found.same_bits) return {text + "It matches the archive, bit for bit.\n"};

  const bool other_build = run.archive.layout().version != PANELBOOT_VERSION ||
                           !run.archive.differences(run.study->registration().identity).empty();
  const auto solver = run.request.settings.find("solver");
  const bool lbfgsb = solver != run.request.settings.end() && solver->second == "lbfgsb";
  if (other_build && found.gap <= (lbfgsb ? kLbfgsbTolerance : kTolerance)) {
    return {text + fmt::format("It agrees with the archive to {:.1e} (the widest gap is in {}). "
                               "Another build wrote it, so the last bits differ.\n",
                               found.gap, found.column)};
  }
  return {text + fmt::format("It DIFFERS from the archive, by {:.1e} in {}.\n", found.gap,
                             found.column),
          false};
}

}  // namespace panelboot
