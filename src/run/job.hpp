#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "io/archive/archive.hpp"
#include "run/clock.hpp"
#include "run/directory.hpp"

namespace panelboot {

// What a run computes.
class Job {
 public:
  virtual ~Job() = default;

  // On rank 0: the plan for the extent asked for, or for `archived` where that is larger.
  virtual Plan plan(const Extent& archived) = 0;
  // On the other ranks: gets ready to compute, and returns the identity as it is on this rank.
  virtual Identity join(const Archive& archive) = 0;

  virtual Failure compute(const std::string& stage, std::int64_t task, const Records& records,
                          std::span<double> values) = 0;

  // On rank 0, after the first stage: files that must be on disk before the next one starts.
  virtual Files freeze(const Records& /*records*/) { return {}; }
  // On rank 0, when every record is there. The files include the frozen ones.
  virtual Outputs conclude(const Records& records) = 0;
};

struct RunOptions {
  std::filesystem::path directory;
  std::optional<Seconds> time_limit;
  bool lock = true;
};

// Every rank calls this. Creates, resumes or grows the archive, computes what it lacks and writes
// the outputs. Rank 0 reports any error, and all return the same exit status.
int run_job(Job& job, const RunOptions& options);

}  // namespace panelboot
