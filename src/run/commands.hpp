#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/model/solver_options.hpp"
#include "run/job.hpp"

// The commands that work with runs. Each prints its results and returns its exit status.
namespace panelboot {

struct StudyRequest {
  std::filesystem::path protocol;
  std::filesystem::path panel;
  std::optional<std::int64_t> replicates;  // by default, the registered number
  bool exact = false;
  std::optional<Solver> solver;  // by default, the protocol's
};

int run_study(const StudyRequest& request, const RunOptions& options);
int check_study(const StudyRequest& request, const RunOptions& options);
int report_run(const std::filesystem::path& directory, bool lock);
int replay_task(const std::filesystem::path& directory, const std::string& stage,
                std::int64_t replicate);
int show_status(const std::filesystem::path& directory, bool json);
int verify_run(const std::filesystem::path& directory);

}  // namespace panelboot
