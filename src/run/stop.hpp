#pragma once

#include <array>
#include <csignal>
#include <string>

#include "run/clock.hpp"

namespace panelboot {

// While this lives, USR1, TERM, INT and a time limit ask the run to stop. A process that is still
// in a task some seconds later exits with kStoppedEarly there and then, which loses only that task.
class StopRequests {
 public:
  StopRequests();
  ~StopRequests();
  StopRequests(const StopRequests&) = delete;
  StopRequests& operator=(const StopRequests&) = delete;

  // Asks in time to have stopped when `left` has passed. The earliest limit holds.
  void limit_time(Seconds left);

  static bool requested();
  // Such as "SIGTERM" or "the time limit".
  static std::string cause();

 private:
  static constexpr std::array kSignals{SIGUSR1, SIGTERM, SIGINT, SIGALRM};

  std::array<struct sigaction, kSignals.size()> former_{};
  Clock::time_point asking_ = Clock::time_point::max();
};

}  // namespace panelboot
