#include "run/stop.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <string_view>

#include "mpi/world.hpp"
#include "run/exit_status.hpp"

namespace panelboot {
namespace {

constexpr int kPatience = 4;  // seconds

std::atomic<int> received = 0;
std::atomic<int> patience = kPatience;
std::atomic<bool> speaks = false;

void on_signal(int signal) {
  if (int none = 0; received.compare_exchange_strong(none, signal)) {
    alarm(patience);
  } else if (signal == SIGALRM) {
    constexpr std::string_view message =
        "Stopped in the middle of a task. The same command carries on.\n";
    [[maybe_unused]] const auto written =
        write(STDERR_FILENO, message.data(), speaks ? message.size() : 0);
    _exit(kStoppedEarly);
  }
}

}  // namespace

StopRequests::StopRequests() {
  received = 0;
  patience = kPatience;
  speaks = launcher_rank() == 0;
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &former_[i]);
}

StopRequests::~StopRequests() {
  alarm(0);
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &former_[i], nullptr);
}

void StopRequests::limit_time(Seconds left) {
  using std::chrono::microseconds;
  const auto margin = std::min(left / 5, Seconds(30));
  const auto wait = std::max(duration_cast<microseconds>(left - margin), microseconds(1));
  if (requested() || Clock::now() + wait >= asking_) return;
  asking_ = Clock::now() + wait;
  patience = std::clamp(static_cast<int>(margin.count() / 2), 1, kPatience);
  const itimerval timer{.it_value = {wait.count() / 1'000'000, wait.count() % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

bool StopRequests::requested() { return received != 0; }

std::string StopRequests::cause() {
  switch (received) {
    case SIGUSR1:
      return "SIGUSR1";
    case SIGTERM:
      return "SIGTERM";
    case SIGINT:
      return "SIGINT";
    case SIGALRM:
      return "the time limit";
    default:
      return "another rank";
  }
}

}  // namespace panelboot
