#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <functional>

namespace panelboot {

// Each declares a command's options, and returns what carries the command out once they are parsed.
using Action = std::function<int()>;

Action declare_run(CLI::App& command);
Action declare_check(CLI::App& command);
Action declare_status(CLI::App& command);
Action declare_report(CLI::App& command);
Action declare_replay(CLI::App& command);
Action declare_verify(CLI::App& command);

Action declare_predict(CLI::App& command);
Action declare_simulate(CLI::App& command);
Action declare_import_dft(CLI::App& command);

inline void add_directory(CLI::App& command, std::filesystem::path& directory) {
  command.add_option("DIR", directory, "The --out directory of a run")->required()->type_name("");
}

}  // namespace panelboot
