#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <map>
#include <utility>
#include <vector>

#include "core/missing.hpp"
#include "run/exit_status.hpp"
#include "run/study_job.hpp"

namespace panelboot {
namespace {

// Of each stage of resamples, tasks are tried until they have taken this long.
constexpr Seconds kTrialTime{0.2};
constexpr std::int64_t kMostTrials = 50;

// What a trial cannot show, roughly: the time to load the program and make its files, to write,
// sync, verify and hash a byte of the archive, and to start ranks; the memory of HDF5 and of MPI.
constexpr Seconds kFixedTime{0.025};
constexpr Seconds kTimePerByte{2e-9};
constexpr Seconds kLaunchTime{1};
constexpr double kArchiveBytes = 4e6;
constexpr double kLaunchBytes = 10e6;

// Records in memory. A resample that was not tried reads as one that was, so that summarising
// takes the time and memory that it will take in the run.
class Trial : public Records {
 public:
  explicit Trial(const Plan& plan) : plan_(plan) {}

  // The time that the whole stage would take.
  Seconds run(Study& study, const Stage& stage) {
    const auto count = tasks(stage.name);
    const bool sampled = stage.replicates > 0;  // other stages' records are all needed
    const auto trials = sampled ? std::min(count, kMostTrials) : count;
    const auto start = Clock::now();
    std::int64_t tried = 0;
    for (; tried < trials && !(sampled && Clock::now() - start > kTrialTime); ++tried) {
      // Exact resamples come in order, so the trials are spread over them.
      const double spread = std::fmod(0.5 + 0.618034 * tried, 1);
      const auto task = sampled ? static_cast<std::int64_t>(spread * count) : tried;
      std::vector values(stage.columns.size(), kMissing);
      const bool failed = study.compute(stage.name, task, *this, values).has_value();
      records_[stage.name].emplace_back(failed ? Status::failed : Status::complete, values);
    }
    return tried > 0 ? Seconds(Clock::now() - start) * count / tried : Seconds(0);
  }

  Extent extent() const override { return plan_.extent; }

  std::int64_t tasks(const std::string& stage) const override {
    const auto found = std::ranges::find(plan_.stages, stage, &Stage::name);
    return found == plan_.stages.end() ? 0 : static_cast<std::int64_t>(found->inputs.shape[0]);
  }

  std::vector<double> input(const std::string& stage, std::int64_t task) const override {
    const auto& inputs = std::ranges::find(plan_.stages, stage, &Stage::name)->inputs;
    const auto row = std::span(inputs.values).subspan(task * inputs.shape[1], inputs.shape[1]);
    return {row.begin(), row.end()};
  }

  Status read(const std::string& stage, std::int64_t task,
              std::span<double> values) const override {
    if (!records_.contains(stage)) return Status::missing;
    const auto& tried = records_.at(stage);
    const auto& [status, record] = tried[task % tried.size()];
    std::copy_n(record.begin(), values.size(), values.begin());
    return status;
  }

 private:
  const Plan& plan_;
  std::map<std::string, std::vector<std::pair<Status, std::vector<double>>>> records_;
};

struct Estimate {
  Seconds serial{0};
  std::vector<std::pair<Seconds, std::int64_t>> stages;  // time on one rank, and tasks
  double disk_bytes = 0;
  double memory_bytes = 0;

  Seconds time(std::int64_t ranks) const {
    auto total = serial;
    for (const auto& [work, tasks] : stages) {
      if (tasks > 0) total += work / tasks * ((tasks + ranks - 1) / ranks);
    }
    return total;
  }
};

// In bytes. getrusage would also count the process that started this one.
double peak_memory() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

Estimate estimate_run(const Registration& registration, const Plan& plan, Clock::time_point start) {
  Estimate estimate{.serial = Clock::now() - start, .disk_bytes = approximate_size(plan)};
  Trial trial(plan);
  for (const auto& stage : plan.stages) {
    estimate.stages.emplace_back(trial.run(*registration.study, stage), trial.tasks(stage.name));
  }
  const auto summarising = Clock::now();
  const auto outputs = study_outputs(registration.summarise(trial), {});
  for (const auto& [name, text] : outputs.files) estimate.disk_bytes += text.size();
  estimate.serial += Clock::now() - summarising + kFixedTime + kTimePerByte * estimate.disk_bytes;
  estimate.memory_bytes = peak_memory() + kArchiveBytes;
  return estimate;
}

std::string advise(const Estimate& estimate, std::optional<Seconds> time_limit) {
  // More ranks until the run is short, or until doubling them gains little.
  const auto short_enough = std::min(Seconds(600), time_limit.value_or(Seconds::max()) / 2);
  std::int64_t ranks = 1;
  while (estimate.time(ranks) > short_enough &&
         estimate.time(2 * ranks) < 0.75 * estimate.time(ranks)) {
    ranks *= 2;
  }
  const auto minutes = std::ceil((3 * estimate.time(ranks) + kLaunchTime) / Seconds(60)) + 1;
  const auto hundred_megabytes = std::ceil(2 * (estimate.memory_bytes + kLaunchBytes) / 100e6);
  return fmt::format(
      "Estimated from trial tasks on this machine:\n"
      "  time    {:.2f} s on one rank\n"
      "  memory  {:.0f} MB a rank\n"
      "  disk    {:.1f} MB\n\n"
      "For a job script, with room to spare:\n"
      "#SBATCH --ntasks={}\n#SBATCH --time={}\n#SBATCH --mem-per-cpu={}00M\n",
      estimate.time(1).count(), estimate.memory_bytes / 1e6, estimate.disk_bytes / 1e6, ranks,
      format_duration(Seconds(60) * minutes), hundred_megabytes);
}

}  // namespace

int check_study(const StudyRequest& request, const RunOptions& options) {
  const auto start = Clock::now();
  const auto registration = read_registration(request.protocol, request.panel, request.solver);
  const auto plan = registration.plan(requested_extent(request, registration));
  const auto& cohort = *registration.cohort;

  std::cout << describe_cohort(cohort);
  if (!cohort.exclusions.empty()) std::cout << "\nLeft out:\n";
  for (const auto& [code, name, reason] : cohort.exclusions) {
    std::cout << fmt::format("  {}{}{}: {}\n", code, name.empty() ? "" : " ", name, reason);
  }
  std::vector<int> sizes(cohort.regions.size());
  for (const auto& area : cohort.areas) ++sizes[area.region];
  std::cout << "\nAreas by region:\n";
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    std::cout << fmt::format("{:>6}  {}\n", sizes[i], cohort.regions[i]);
  }
  std::cout << "\n" << registration.study->preview() << "\n" << std::flush;
  std::cout << advise(estimate_run(registration, plan, start), options.time_limit);
  return kDone;
}

}  // namespace panelboot
