#include "run/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "core/input_error.hpp"
#include "core/missing.hpp"
#include "io/sha256.hpp"
#include "mpi/share.hpp"
#include "mpi/world.hpp"
#include "run/archived_run.hpp"
#include "run/opening.hpp"
#include "run/outputs.hpp"
#include "run/tally.hpp"

namespace panelboot {
namespace {

// How often a task is handed out before its record's absence is put down to the file system.
constexpr int kMostRounds = 3;
constexpr int kNoLimit = std::numeric_limits<int>::max();

class Run {
 public:
  Run(const World& world, const Job& job, Observer& observer, Clock::time_point start)
      : world_(world), job_(job), observer_(observer), start_(start) {}

  Ending carry_out() {
    const auto left = world_.root() ? allocation_time_left() : std::nullopt;
    const int seconds = world_.minimum(left ? static_cast<int>(left->count()) : kNoLimit);
    if (seconds != kNoLimit) limit_time(Clock::now(), Seconds(seconds));
    if (job_.time_limit) limit_time(start_, *job_.time_limit);

    on_root([&] {
      opening_ = std::make_unique<Opening>(job_, observer_, world_.hosts());
      study_ = opening_->study.get();
    });
    for (bool more = true; more;) {
      join();
      for (const auto& stage : records_->archive().layout().stages) {
        if (!run_stage(stage)) return stop();
        if (&stage == records_->archive().layout().stages.data()) on_root([&] { freeze_model(); });
      }
      on_root([&] { more = opening_->working->add_twins(); });
      more = world_.minimum(world_.root() && !more ? 0 : 1) == 1;
    }
    Ending ending{world_.root()};
    on_root([&] {
      ending.screen = publish(*study_, *records_, opening_->directory);
      const std::string hash = records_->archive().sha256();
      opening_->working->finish();
      opening_->directory.write_manifest(hash);
      opening_->log.add_manifest();
    });
    log(fmt::format("finished in {:.2f} s", Seconds(Clock::now() - start_).count()));
    return ending;
  }

  void log(const std::string& line) const {
    if (opening_) opening_->log.add(line);
  }

 private:
  void on_root(const std::function<void()>& step) const {
    world_.together([&] {
      if (world_.root()) step();
    });
  }

  void tell(const std::string& line) const {
    observer_.note(line + "\n");
    log(line);
  }

  void limit_time(Clock::time_point from, Seconds limit) {
    const auto margin = std::min(limit / 5, Seconds(30));
    const auto stopping = from + std::chrono::duration_cast<Clock::duration>(limit - margin);
    if (stopping >= stopping_) return;
    stopping_ = stopping;
    observer_.limited(stopping, std::clamp(margin / 2, Seconds(1), Seconds(4)));
  }

  // A time limit waits for some task to be done, so that the next run starts further on.
  std::string stop_cause() const {
    const bool late =
        progressed_ && stopping_ != Clock::time_point::max() && Clock::now() >= stopping_;
    return late ? "the time limit" : observer_.interruption();
  }

  Ending stop() const {
    const std::string cause = stop_cause().empty() ? "another rank" : stop_cause();
    log("stopped by " + cause);
    return {world_.root(), cause};
  }

  // Every rank opens the archive that rank 0 has made ready.
  void join() {
    if (world_.root()) records_ = &opening_->working->records();
    const auto is_main = [&] {
      return records_->archive().path() == ArchivePaths(job_.directory).main;
    };
    const bool growing = world_.minimum(world_.root() && is_main() ? 0 : 1) == 1;
    const auto mark = [](const Layout& layout) {
      return fmt::format("{} {}", layout.plan, layout.kept_whole);
    };
    const auto expected = world_.broadcast(world_.root() ? mark(records_->archive().layout()) : "");
    world_.together([&] {
      if (world_.root()) return;
      const ArchivePaths paths(job_.directory);
      const auto& path = growing ? paths.growing : paths.main;
      joined_.reset();
      if (exists(path))
        joined_ =
            std::make_unique<ArchivedRun>(job_.make, path, Archive::Access::write, job_.request);
      if (!joined_ || mark(joined_->archive.layout()) != expected) {
        throw std::runtime_error(fmt::format(
            "cannot see the {} that rank 0 made. The directory must be on a file system that all "
            "hosts share.",
            path.string()));
      }
      study_ = joined_->study.get();
      records_ = &joined_->records;
      const Texts changed = joined_->archive.differences(study_->registration().identity);
      if (changed.empty()) return;
      throw InputError(fmt::format(
          "it has a different {} from rank 0. Keep a job to one build and one kind of node.",
          fmt::join(changed, " and ")));
    });
  }

  std::vector<std::int64_t> tasks_in(const StageLayout& stage, bool (*holds)(RowState)) const {
    const auto& states = records_->archive().survey(stage);
    std::vector<std::int64_t> tasks;
    for (std::int64_t task = 0; task < stage.tasks; ++task) {
      if (holds(states[task])) tasks.push_back(task);
    }
    return tasks;
  }

  std::vector<std::int64_t> unfinished(const StageLayout& stage) const {
    records_->archive().absorb_finished();
    return tasks_in(stage, [](RowState state) { return !finished(state); });
  }

  std::vector<std::int64_t> first_pending(const StageLayout& stage) {
    std::vector<std::int64_t> pending(stage.tasks);
    std::ranges::iota(pending, 0);
    if (opening_->working->resumed()) {
      pending = unfinished(stage);
      const auto damaged =
          tasks_in(stage, [](RowState state) { return state == RowState::damaged; });
      if (!damaged.empty()) tell(damage_note(stage.name, damaged));
      if (!pending.empty() && std::ssize(pending) < stage.tasks) {
        tell(fmt::format("{}: resuming with {} of {} records archived", stage.name,
                         stage.tasks - std::ssize(pending), stage.tasks));
      }
    }
    if (!pending.empty())
      observer_.note(study_->cost(stage.name, std::ssize(pending), world_.size(), *records_));
    return pending;
  }

  // Whether the stage is finished.
  bool run_stage(const StageLayout& stage) {
    std::vector<std::int64_t> pending;
    on_root([&] { pending = first_pending(stage); });
    for (int round = 1; world_.minimum(pending.empty()) == 0; ++round) {
      const bool stopped = compute(stage, pending);
      world_.together([&] { records_->archive().sync(); });
      if (stopped) return false;
      progressed_ = true;
      world_.together([&] {
        records_->archive().reopen();
        if (!world_.root()) return;
        pending = unfinished(stage);
        if (pending.empty()) return;
        const auto lost = fmt::format("{}: records were written but cannot be read back: {}",
                                      stage.name, list_tasks(pending));
        if (round == kMostRounds)
          throw std::runtime_error(lost + ". Do all hosts share the directory's file system?");
        tell(lost);
      });
    }
    records_->settle(stage.name);
    return true;
  }

  void run_task(const StageLayout& stage, std::int64_t task, std::int64_t following) {
    values_.assign(records_->width(stage.name), kMissing);
    const bool twin = !stage.whole_of.empty();
    const Task asked =
        twin ? Task{stage.whole_of,
                    records_->archive().layout().kept_whole.at(stage.whole_of)[task], 0, true}
             : Task{stage.name, task, following};
    try {
      const Outcome outcome = study_->compute(asked, *records_, values_);
      records_->write(stage.name, task, values_, outcome.failure, outcome.keep_whole);
      progressed_ = true;
    } catch (const std::exception&) {
      // A signal to the whole job also ends any program that the task was waiting for.
      if (observer_.interruption().empty()) throw;
    }
  }

  // Whether it was stopped.
  bool compute(const StageLayout& stage, const std::vector<std::int64_t>& pending) {
    const auto start = Clock::now();
    if (world_.root()) observer_.stage_began(stage.name, stage.tasks, std::ssize(pending));
    std::int64_t done = 0;
    const auto run = [&](std::int64_t task, std::int64_t following) {
      run_task(stage, task, following);
    };
    const auto advance = [&](std::int64_t now_done) {
      // Verifying and hashing now takes them off the serial end.
      records_->archive().absorb_finished(2 * (now_done - done));
      done = now_done;
      progressed_ |= done > 0;
      observer_.advanced(done);
    };
    const bool stopped =
        share_tasks(world_, pending, {run, [&] { return !stop_cause().empty(); }, advance});
    if (world_.root()) observer_.stage_ended();
    log(fmt::format("{}: computed {} in {:.2f} s", stage.name, done,
                    Seconds(Clock::now() - start).count()));
    return stopped;
  }

  void freeze_model() {
    const bool had = exists(job_.directory / kFrozenModelName);
    const auto text = freeze(*study_, *records_, opening_->directory);
    if (text && !had) log(fmt::format("wrote {} {}", kFrozenModelName, sha256(*text)));
  }

  const World& world_;
  const Job& job_;
  Observer& observer_;
  Clock::time_point start_;
  Clock::time_point stopping_ = Clock::time_point::max();
  bool progressed_ = false;

  std::unique_ptr<Opening> opening_;     // on rank 0
  std::unique_ptr<ArchivedRun> joined_;  // on the others
  Study* study_ = nullptr;
  StoredRecords* records_ = nullptr;
  std::vector<double> values_;
};

}  // namespace

Ending run_job(const Job& job, Observer& observer) {
  const auto start = Clock::now();
  const World world;
  Run run(world, job, observer, start);
  try {
    return run.carry_out();
  } catch (const SharedError& error) {
    run.log(fmt::format("error: {}", error.what()));
    throw;
  } catch (...) {
    const std::string cause = describe_exception().what();
    run.log("error: " + cause);
    if (world.size() > 1) abandon_mpi(cause);
    throw;
  }
}

}  // namespace panelboot
