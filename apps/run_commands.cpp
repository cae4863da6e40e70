// The commands that start, estimate and inspect a run.

#include <csignal>
#include <memory>
#include <string>

#include "commands.hpp"
#include "io/protocol/common.hpp"
#include "run/commands.hpp"

namespace panelboot {
namespace {

struct StudyArguments {
  StudyRequest request;
  RunOptions options;
};

void add_lock_flag(CLI::App& command, bool& lock) {
  command.add_flag_callback(
      "--no-lock", [&lock] { lock = false; }, "For a file system without flock");
}

std::shared_ptr<StudyArguments> add_study_options(CLI::App& command) {
  auto arguments = std::make_shared<StudyArguments>();
  auto& request = arguments->request;
  auto& options = arguments->options;
  command.add_option("PROTOCOL", request.protocol, "The protocol, as JSON")
      ->required()
      ->type_name("");
  command.add_option("--data", request.panel, "The panel: one row per area and year")
      ->required()
      ->type_name("PANEL.csv");
  command.add_option("--out", options.directory, "Where the results go")->type_name("DIR");
  command.add_option("--replicates", request.replicates, "More or fewer draws than registered")
      ->check(CLI::Range(1, kMaxReplicates).description(""))
      ->type_name("N");
  command.add_flag("--exact", request.exact, "Also refit every distinct resample of the regions");
  const auto choose_solver = [&request](const std::string& name) {
    request.solver = name == solver_name(Solver::newton) ? Solver::newton : Solver::lbfgsb;
  };
  command.add_option_function<std::string>("--solver", choose_solver, "In place of the protocol's")
      ->check(
          CLI::IsMember({solver_name(Solver::newton), solver_name(Solver::lbfgsb)}).description(""))
      ->type_name("newton|lbfgsb");
  const auto limit_time = [&options](const std::string& text) {
    options.time_limit = parse_duration(text);
    if (!options.time_limit) throw CLI::ValidationError("--time-limit", text + " is not HH:MM:SS");
  };
  command.add_option_function<std::string>("--time-limit", limit_time, "Stop cleanly before then")
      ->type_name("HH:MM:SS");
  add_lock_flag(command, options.lock);
  return arguments;
}

}  // namespace

Action declare_run(CLI::App& command) {
  command.description("Run a study, or resume it");
  command.footer(
      "Examples:\n"
      "  mpirun -np 8 panelboot run study.json --data panel.csv --out out/study\n"
      "  panelboot run study.json --data panel.csv --out out/study --replicates 1999\n\n"
      "The same command again carries on where it stopped.");
  const auto arguments = add_study_options(command);
  command.get_option("--out")->required();
  return [=] {
    std::signal(SIGUSR1, SIG_IGN);  // once the run is over, there is nothing for it to stop
    return run_study(arguments->request, arguments->options);
  };
}

Action declare_check(CLI::App& command) {
  command.description("Check a protocol and a panel, and estimate the run");
  command.footer("Example:\n  panelboot check study.json --data panel.csv --exact");
  const auto arguments = add_study_options(command);
  return [=] { return check_study(arguments->request, arguments->options); };
}

Action declare_status(CLI::App& command) {
  command.description("Count complete, failed and missing replicates");
  command.footer("Example:\n  panelboot status out/study --json");
  const auto directory = std::make_shared<std::filesystem::path>();
  add_directory(command, *directory);
  const auto* json = command.add_flag("--json")->description("For scripts");
  return [=] { return show_status(*directory, json->count() > 0); };
}

Action declare_report(CLI::App& command) {
  command.description("Write the summary, tables and page again from results.h5");
  command.footer("Example:\n  panelboot report out/study");
  const auto options = std::make_shared<RunOptions>();
  add_directory(command, options->directory);
  add_lock_flag(command, options->lock);
  return [=] { return report_run(options->directory, options->lock); };
}

Action declare_replay(CLI::App& command) {
  command.description("Refit one replicate, show every fit, and compare with the archive");
  command.footer("Example:\n  panelboot replay out/study --replicate 17");
  const auto directory = std::make_shared<std::filesystem::path>();
  add_directory(command, *directory);
  const auto* index =
      command.add_option("--replicate", "Counted from 0")->required()->type_name("I");
  const auto* stage =
      command.add_option("--stage", "What I counts: exact, point, or another row of status")
          ->type_name("NAME")
          ->default_str("replicates");
  return
      [=] { return replay_task(*directory, stage->as<std::string>(), index->as<std::int64_t>()); };
}

Action declare_verify(CLI::App& command) {
  command.description("Check every record's checksum and every file of the manifest");
  command.footer("Example:\n  panelboot verify out/study");
  const auto directory = std::make_shared<std::filesystem::path>();
  add_directory(command, *directory);
  return [=] { return verify_run(*directory); };
}

}  // namespace panelboot
