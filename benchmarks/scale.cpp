// How far the runner scales, for the exact bootstrap of nine regions.
//   mpirun -np 64 --oversubscribe --bind-to none scale SCRATCH.h5 [MILLISECONDS a replicate]

#include <fmt/format.h>

#include <ctime>
#include <filesystem>
#include <functional>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "console/exit_status.hpp"
#include "core/input_error.hpp"
#include "io/archive/archive.hpp"
#include "mpi/schedule.hpp"
#include "mpi/share.hpp"
#include "run/clock.hpp"

namespace panelboot {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kResamples = 24'310;
constexpr std::size_t kRecordValues = 500;  // one page, as in that stage of a fusion study
constexpr std::int64_t kTimedRecords = 5'000;

std::vector<std::int64_t> numbered_tasks(std::int64_t count) {
  std::vector<std::int64_t> tasks(count);
  std::ranges::iota(tasks, 0);
  return tasks;
}

Seconds cpu_time(const std::function<void()>& work) {
  const auto start = std::clock();
  work();
  return Seconds(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

// The share of all ranks' time, rank 0's included, that is spent inside tasks which sleep.
double busy_share(const World& world) {
  const auto tasks = numbered_tasks(kResamples);
  Seconds busy{0};
  const auto sleep = [&](std::int64_t /*task*/, std::int64_t /*following*/) {
    const auto start = Clock::now();
    std::this_thread::sleep_for(3ms);
    busy += Clock::now() - start;
  };
  world.together([] {});
  const auto start = Clock::now();
  share_tasks(world, tasks, {sleep});
  const Seconds elapsed = Clock::now() - start;
  Seconds total{0};
  for (int rank = 0; rank < world.size(); ++rank) {
    total += Seconds(std::stod(world.broadcast(std::to_string(busy.count()), rank)));
  }
  return total / (elapsed * world.size());
}

// Tasks that do nothing, numbered with gaps so that each is a range of its own.
Seconds cost_of_range(const World& world) {
  auto tasks = numbered_tasks(200'000);
  for (auto& task : tasks) task *= 2;
  return cpu_time([&] {
           share_tasks(world, tasks, {[](std::int64_t /*task*/, std::int64_t /*following*/) {}});
         }) /
         tasks.size();
}

struct RecordCosts {
  Seconds write;
  Seconds verify;
  Seconds verify_and_hash;
};

RecordCosts costs_of_record(const std::filesystem::path& path) {
  const Stage stage{
      .name = "exact", .tasks = kTimedRecords, .columns = Texts(kRecordValues, "value")};
  const Replacement scratch(path);  // never committed, so it is removed
  write_layout(scratch.draft(), {.stages = {stage}});
  const auto time = [&](const std::function<void(Archive&)>& work) {
    Archive archive(scratch.draft(), Archive::Access::write);
    return cpu_time([&] { work(archive); }) / kTimedRecords;
  };
  const auto write_all = [&](Archive& archive) {
    std::vector<double> row(row_length(kRecordValues));
    for (const auto task : numbered_tasks(kTimedRecords))
      archive.write(*archive.find(stage.name), task, row, {});
    archive.sync();
  };
  return {time(write_all),
          time([&](Archive& archive) { archive.survey(*archive.find(stage.name)); }),
          time([](Archive& archive) { archive.absorb_finished(); })};
}

// The most ranks that spend longer on their share than rank 0 does on handing out all ranges.
int dealing_limit(Seconds replicate, Seconds per_range) {
  const auto tasks = numbered_tasks(kResamples);
  int ranks = 2;
  for (; ranks < kResamples; ranks += 1 + ranks / 100) {
    Schedule schedule(tasks, ranks);
    int ranges = 0;
    for (; schedule.left() > 0; ++ranges) {
      const auto count = schedule.take_range().count;
      // Each rank holds two ranges before the first is timed.
      if (ranges >= 2 * ranks) {
        schedule.measured(count, duration_cast<std::chrono::nanoseconds>(replicate * count));
      }
    }
    if (ranges * per_range > kResamples * replicate / ranks) break;
  }
  return ranks;
}

void measure(const std::filesystem::path& scratch, Seconds replicate) {
  const World world;
  if (world.size() <= kMostRanksWithRootWorking) {
    throw InputError("start this with more than 8 ranks, so that rank 0 only hands out tasks");
  }
  const double busy = busy_share(world);
  const Seconds range = cost_of_range(world);
  world.together([&] {
    if (!world.root()) return;
    const auto [write, verify, verify_and_hash] = costs_of_record(scratch);
    fmt::print("{} ranks with tasks that sleep for 3 ms: {:.1f}% busy\n", world.size(), 100 * busy);
    fmt::print("CPU time to seal and write a record: {:.1f} us\n\n", write / 1us);
    fmt::print("With replicates of {:g} ms:\n", replicate / 1ms);
    constexpr auto row = "{:<26}{:>6.1f} us of rank 0's CPU, the limit at {:.0f} ranks\n";
    fmt::print(row, "hand out a range", range / 1us, 1.0 * dealing_limit(replicate, range));
    fmt::print(row, "verify a record", verify / 1us, replicate / verify);
    fmt::print(row, "verify and hash a record", verify_and_hash / 1us, replicate / verify_and_hash);
  });
}

}  // namespace
}  // namespace panelboot

int main(int argc, char** argv) {
  using namespace panelboot;
  try {
    if (argc < 2) throw InputError("usage: scale SCRATCH.h5 [MILLISECONDS a replicate]");
    measure(argv[1], Seconds((argc > 2 ? std::stod(argv[2]) : 1) / 1000));
    return kDone;
  } catch (...) {
    return report_error(read_launch().rank == 0);
  }
}
