#include "mpi/schedule.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <vector>

namespace panelboot {
namespace {

using namespace std::chrono_literals;

TEST(Schedule, HandsOutEachPendingTaskOnceInOrder) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<std::int64_t> pending;
    for (int task = 0; task < 500; ++task) {
      if (random() % (2 + trial) != 0) pending.push_back(task);
    }
    Schedule schedule(pending, 1 + trial % 12);
    std::vector<std::int64_t> handed;
    while (schedule.left() > 0) {
      const auto [first, count] =
          random() % 4 == 0 ? schedule.take_range(0ms) : schedule.take_range();
      for (int i = 0; i < count; ++i) handed.push_back(first + i);
      schedule.measured(count, std::chrono::microseconds(random() % 3000));
    }
    ASSERT_EQ(handed, pending);
  }
}

TEST(Schedule, RangesGrowToTheRangeTimeAndShrinkAtTheEnd) {
  std::vector<std::int64_t> tasks(2000);
  std::ranges::iota(tasks, 0);
  Schedule schedule(tasks, 4);
  std::vector<std::int64_t> counts;
  while (schedule.left() > 0) {
    counts.push_back(schedule.take_range().count);
    schedule.measured(counts.back(), 2ms * counts.back());
  }
  EXPECT_EQ(counts.front(), 1);
  EXPECT_NEAR(counts[counts.size() / 2], Schedule::kRangeTime / 2ms, 1);
  EXPECT_EQ(counts[counts.size() - 16], 1);
}

}  // namespace
}  // namespace panelboot
