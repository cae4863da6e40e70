// A statistic for tests of the runner: toy DIR REPLICATES [MILLISECONDS a replicate].
// TOY_HOST gives it handlers of its own, and a second call, whose results it prints.
// TOY_FAULT=throw, exhaust, drift, resamples, misname, absent, infinite or nan makes a process go
// wrong in that way. TOY_NO_LOCK is --no-lock. TOY_NARROW gives it one value, and so few files.

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <print>
#include <stdexcept>
#include <string>
#include <thread>

#include "panelboot/bootstrap.hpp"

namespace {

void own_handler(int /*signal*/) {}

void spoil(const std::string& fault, int calls, std::span<const int> copies,
           std::span<double> values) {
  if (fault == "drift") values[0] += 0x1p-52;
  if (fault == "resamples" && calls > 1) values[1] += 1;
  if (fault == "infinite") values[0] = HUGE_VAL;
  if (fault == "nan" && copies[0] == 2) values[5] = NAN;
}

int as_host(const panelboot::Statistic& statistic, panelboot::BootstrapRun run) {
  const auto signals = {SIGUSR1, SIGTERM, SIGINT, SIGALRM, SIGXFSZ, SIGPIPE};
  for (const int signal : signals) std::signal(signal, own_handler);
  panelboot::bootstrap(statistic, run);
  run.replicates *= 2;
  const auto result = panelboot::bootstrap(statistic, run);
  for (const int signal : signals) {
    if (std::signal(signal, SIG_DFL) != own_handler) return 3;
  }
  if (result.uncertainties.empty()) return result.exit_status;
  const auto& first = result.uncertainties[0];
  std::println("{} {} {}", first.standard_error, first.t.upper, first.influence.at(0));
  return result.exit_status;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it then fails its test
  const std::chrono::duration<double, std::milli> pause(argc > 3 ? std::stod(argv[3]) : 0);
  const char* variable = std::getenv("TOY_FAULT");
  const std::string fault = variable ? variable : "";

  panelboot::Statistic statistic{.clusters = 9, .causes = {"one cluster dominates"}};
  const int width = std::getenv("TOY_NARROW") ? 1 : 1200;
  for (int i = 0; i < width; ++i) statistic.names.push_back("value " + std::to_string(i));
  if (fault == "misname") statistic.names[0] = "status";
  int calls = 0;
  statistic.compute = [&](std::span<const int> copies,
                          std::span<double> values) -> std::optional<int> {
    if (++calls > 1) std::this_thread::sleep_for(pause);  // the first call is the point estimate
    if (calls == 5 && fault == "throw") throw std::runtime_error("the toy broke");
    if (calls == 5 && fault == "exhaust") values[0] = std::vector(1ULL << 56, 1.0).back();
    if (std::ranges::max(copies) > 3 || fault == "absent") return 0;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = copies[i % copies.size()] + i;
    spoil(fault, calls, copies, values);
    return {};
  };
  const panelboot::BootstrapRun run{.directory = argv[1],
                                    .seed = 7,
                                    .replicates = std::stoi(argv[2]),
                                    .lock = std::getenv("TOY_NO_LOCK") == nullptr};
  if (std::getenv("TOY_HOST") != nullptr) return as_host(statistic, run);
  return panelboot::bootstrap(statistic, run).exit_status;
}
