#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>

namespace panelboot {

struct Range {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

// Cuts ascending task numbers into ranges that each take a moment, going by the time that tasks
// have taken so far, and that shrink near the end so that all ranks finish together.
class Schedule {
 public:
  static constexpr std::chrono::milliseconds kRangeTime{20};

  Schedule(std::span<const std::int64_t> tasks, int ranks) : left_(tasks), ranks_(ranks) {}

  std::int64_t left() const { return static_cast<std::int64_t>(left_.size()); }
  // Whether a rank may be given a range ahead without leaving another with nothing.
  bool plenty() const { return left() >= ranks_; }

  // Both need a task to be left.
  Range take_one();
  Range take_range();

  void measured(std::int64_t tasks, std::chrono::nanoseconds time);

 private:
  Range take(std::int64_t most);

  std::span<const std::int64_t> left_;
  int ranks_;
  std::int64_t timed_tasks_ = 0;
  std::chrono::nanoseconds timed_{1};
};

}  // namespace panelboot
