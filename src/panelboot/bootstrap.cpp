#include "panelboot/bootstrap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>

#include "core/draws/generator.hpp"
#include "core/input_error.hpp"
#include "core/interval.hpp"
#include "io/json.hpp"
#include "io/protocol/common.hpp"
#include "io/table.hpp"
#include "run/exit_status.hpp"
#include "run/job.hpp"

namespace panelboot {
namespace {

void require(bool holds, std::string_view rule) {
  if (!holds) throw InputError(fmt::format("bootstrap: {}", rule));
}

void check_arguments(const Statistic& statistic, const BootstrapRun& run) {
  require(statistic.clusters > 0, "`clusters` must be at least 1");
  require(!statistic.names.empty() && statistic.compute, "`names` and `compute` are needed");
  std::set<std::string> names{"replicate", "padding"};
  names.insert(kTrailerColumns.begin(), kTrailerColumns.end());
  for (const auto& name : statistic.names) {
    require(names.insert(name).second,
            fmt::format("the name \"{}\" is given twice, or is a column of ours", name));
  }
  require(run.replicates > 0 && run.replicates <= kMaxReplicates,
          "`replicates` must be from 1 to a million");
  require(run.level > 0 && run.level < 1, "`level` must lie between 0 and 1");
}

std::string fingerprint(const Texts& texts) { return sha256(Json(texts).dump()); }

// A replicate's draws are stored as the generator's state before them, however many they are.
Numbers generator_states(std::uint64_t seed, int clusters, std::size_t replicates) {
  Numbers states{{replicates, Generator::State().size()}};
  Generator generator(seed);
  for (std::size_t replicate = 0; replicate < replicates; ++replicate) {
    std::ranges::copy(generator.state(), std::back_inserter(states.values));
    for (int draw = 0; draw < clusters; ++draw) generator.below(clusters);
  }
  return states;
}

std::vector<int> draw_copies(const std::vector<double>& stored, int clusters) {
  Generator::State state{};
  std::ranges::copy(stored, state.begin());
  Generator generator(state);
  std::vector<int> copies(clusters);
  for (int draw = 0; draw < clusters; ++draw) ++copies[generator.below(clusters)];
  return copies;
}

class StatisticJob : public Job {
 public:
  StatisticJob(const Statistic& statistic, const BootstrapRun& run)
      : statistic_(statistic), run_(run) {}

  Plan plan(const Extent& archived) override {
    check_arguments(statistic_, run_);
    const auto count = std::max<std::int64_t>(run_.replicates, archived.replicates);
    Stage draws{.name = "replicates",
                .inputs = generator_states(run_.seed, statistic_.clusters, count),
                .columns = statistic_.names,
                .causes = statistic_.causes,
                .replicates = count};
    for (std::size_t i = 0; i < draws.inputs.shape[1]; ++i) {
      draws.input_columns.push_back(fmt::format("generator_{}", i));
    }
    return {.identity = identity(),
            .extent = {count},
            .stages = {draws},
            .results = {{"estimates", {statistic_.names.size(), 3}}}};
  }

  Identity join(const Archive& /*archive*/) override { return identity(); }

  Failure compute(const std::string& stage, std::int64_t task, const Records& records,
                  std::span<double> values) override {
    return evaluate(draw_copies(records.input(stage, task), statistic_.clusters), values);
  }

  Outputs conclude(const Records& records) override {
    const auto& names = statistic_.names;
    Table table{{"replicate", "status"}};
    std::ranges::copy(names, std::back_inserter(table.columns));
    std::vector<std::vector<double>> samples(names.size());
    std::vector<double> values(names.size());
    for (std::int64_t task = 0; task < records.tasks("replicates"); ++task) {
      const bool complete = records.read("replicates", task, values) == Status::complete;
      auto& row = table.rows.emplace_back();
      row = {static_cast<double>(task), complete ? "complete" : "failed"};
      row.insert(row.end(), values.begin(), values.end());
      if (!complete) result.failed.push_back(task);
      for (std::size_t i = 0; complete && i < names.size(); ++i) samples[i].push_back(values[i]);
    }

    Json summary{{"seed", run_.seed},
                 {"replicates", table.rows.size()},
                 {"level", run_.level},
                 {"failed", result.failed},
                 {"diagnostic", !result.failed.empty()}};
    Numbers estimates{{names.size(), 3}};
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto [lower, upper] = percentile_interval(samples[i], run_.level);
      result.estimates.push_back({names[i], point_[i], lower, upper});
      estimates.values.insert(estimates.values.end(), {point_[i], lower, upper});
      summary["estimates"][names[i]] = {{"value", point_[i]}, {"interval", {lower, upper}}};
    }
    return {{{kSummaryName, summary.dump(2) + "\n"}, {"replicates.csv", to_csv(table)}},
            {{"estimates", estimates}}};
  }

  BootstrapResult result;

 private:
  Failure evaluate(const std::vector<int>& copies, std::span<double> values) const {
    const auto failure = statistic_.compute(copies, values);
    require(!failure || (*failure >= 0 && *failure < std::ssize(statistic_.causes)),
            "`compute` returned a number that is no index into `causes`");
    return failure;
  }

  // The point estimate's bits show other data, and a rank or a build with other arithmetic.
  Identity identity() {
    if (point_.empty()) {
      point_.assign(statistic_.names.size(), kMissing);
      const auto failure = evaluate(std::vector(statistic_.clusters, 1), point_);
      if (failure) std::ranges::fill(point_, kMissing);
    }
    return {{"statistic",
             sha256(fmt::format("{} {} {} {}", statistic_.clusters, fingerprint(statistic_.names),
                                fingerprint(statistic_.causes), statistic_.identity))},
            {"seed", std::to_string(run_.seed)},
            {"point estimate", sha256(point_)}};
  }

  const Statistic& statistic_;
  const BootstrapRun& run_;
  std::vector<double> point_;
};

}  // namespace

BootstrapResult bootstrap(const Statistic& statistic, const BootstrapRun& run) {
  StatisticJob job(statistic, run);
  const int status = run_job(job, {run.directory, run.time_limit, run.lock});
  auto result = status == kDone ? job.result : BootstrapResult{};
  result.exit_status = status;
  return result;
}

}  // namespace panelboot
