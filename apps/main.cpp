#include <CLI/CLI.hpp>
#include <csignal>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "io/dft/import.hpp"
#include "io/forecast.hpp"
#include "io/panel/limits.hpp"
#include "io/protocol/common.hpp"
#include "io/simulated_panel.hpp"
#include "mpi/world.hpp"
#include "run/commands.hpp"
#include "run/directory.hpp"
#include "run/exit_status.hpp"

namespace panelboot {
namespace {

// Declares a command's options, and returns what carries the command out once they are parsed.
using Action = std::function<int()>;
using Command = Action (*)(CLI::App&);

struct StudyArguments {
  StudyRequest request;
  RunOptions options;
};

void add_lock_flag(CLI::App& command, bool& lock) {
  command.add_flag_callback(
      "--no-lock", [&lock] { lock = false; }, "For a file system without flock");
}

void add_directory(CLI::App& command, std::filesystem::path& directory) {
  command.add_option("DIR", directory, "The --out directory of a run")->required()->type_name("");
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

Action run(CLI::App& command) {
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

Action check(CLI::App& command) {
  command.description("Check a protocol and a panel, and estimate the run");
  command.footer("Example:\n  panelboot check study.json --data panel.csv --exact");
  const auto arguments = add_study_options(command);
  return [=] { return check_study(arguments->request, arguments->options); };
}

Action status(CLI::App& command) {
  command.description("Count complete, failed and missing replicates");
  command.footer("Example:\n  panelboot status out/study --json");
  const auto directory = std::make_shared<std::filesystem::path>();
  add_directory(command, *directory);
  const auto* json = command.add_flag("--json")->description("For scripts");
  return [=] { return show_status(*directory, json->count() > 0); };
}

Action report(CLI::App& command) {
  command.description("Write the summary, tables and page again from results.h5");
  command.footer("Example:\n  panelboot report out/study");
  const auto options = std::make_shared<RunOptions>();
  add_directory(command, options->directory);
  add_lock_flag(command, options->lock);
  return [=] { return report_run(options->directory, options->lock); };
}

Action replay(CLI::App& command) {
  command.description("Refit one replicate, show every fit, and compare with the archive");
  command.footer("Example:\n  panelboot replay out/study --replicate 17");
  const auto directory = std::make_shared<std::filesystem::path>();
  add_directory(command, *directory);
  const auto* index =
      command.add_option("--replicate", "Counted from 0")->required()->type_name("I");
  const auto* stage = command.add_option("--stage", "The kind of record that I counts")
                          ->check(CLI::IsMember({"replicates", "exact", "point"}))
                          ->default_str("replicates");
  return
      [=] { return replay_task(*directory, stage->as<std::string>(), index->as<std::int64_t>()); };
}

Action verify(CLI::App& command) {
  command.description("Check every record's checksum and every file of the manifest");
  command.footer("Example:\n  panelboot verify out/study");
  const auto directory = std::make_shared<std::filesystem::path>();
  add_directory(command, *directory);
  return [=] { return verify_run(*directory); };
}

Action predict(CLI::App& command) {
  command.description("Expected counts for a year from the frozen model, as CSV");
  command.footer("Example:\n  panelboot predict out/study --data panel.csv --year 2026 > 2026.csv");
  const auto directory = std::make_shared<std::filesystem::path>();
  add_directory(command, *directory);
  const auto* panel = command.add_option("--data", "A panel with that year's exposure")
                          ->required()
                          ->type_name("PANEL.csv");
  const auto* year = command.add_option("--year", "Its counts are not read")
                         ->required()
                         ->check(CLI::Range(0, kLastYear).description(""))
                         ->type_name("Y");
  return [=] {
    const Forecast made =
        forecast(*directory / kFrozenModelName, panel->as<std::string>(), year->as<int>());
    for (const auto& area : made.exclusions) {
      std::cerr << "Left out " << area.code << ": " << area.reason << '\n';
    }
    std::cout << to_csv(made.table);
    return kDone;
  };
}

Action simulate(CLI::App& command) {
  command.description("Write a simulated panel with known effects");
  command.footer("Example:\n  panelboot simulate --out simulated.csv --areas 500 --seed 7");
  const auto options = std::make_shared<SimulationOptions>();
  const auto* out =
      command.add_option("--out", "The panel to write")->required()->type_name("PANEL.csv");
  command.add_option("--areas", options->areas, "133 by default")
      ->check(CLI::Range(1, kMaxAreas).description(""))
      ->type_name("N");
  command.add_option("--regions", options->regions, "9 by default")
      ->check(CLI::Range(1, kMaxRegions).description(""))
      ->type_name("G");
  command.add_option("--seed", options->seed, "1 by default")
      ->check(CLI::NonNegativeNumber.description(""))
      ->type_name("S");
  return [=] {
    write_atomically(out->as<std::string>(), simulated_panel_csv(*options));
    return kDone;
  };
}

Action import_dft(CLI::App& command) {
  command.description("Build a panel from the Department for Transport's downloads");
  command.footer(
      "Example:\n"
      "  panelboot import-dft --collisions collisions.csv --vehicles vehicles.csv \\\n"
      "    --traffic local_authority_traffic.csv --join areas.csv --out panel.csv");
  const auto options = std::make_shared<dft::ImportOptions>();
  command.add_option("--collisions", options->collisions, "STATS19 collisions, unzipped")
      ->required()
      ->type_name("FILE");
  command.add_option("--vehicles", options->vehicles, "STATS19 vehicles, for motor_collisions")
      ->type_name("FILE");
  command.add_option("--traffic", options->traffic, "Traffic by local authority and year")
      ->required()
      ->type_name("FILE");
  command.add_option("--recode", options->recode, "Changed codes: source_code, code, kind")
      ->type_name("MAP.csv");
  command.add_option("--join", options->joins, "More columns, by code or by code and year")
      ->type_name("TABLE.csv");
  command.add_option("--out", options->out, "The panel to write")
      ->required()
      ->type_name("PANEL.csv");
  return [=] {
    std::cout << dft::import_panel(*options);
    return kDone;
  };
}

int dispatch(int argc, char** argv) {
  CLI::App app{"Runs registered studies of counts by area and year.", "panelboot"};
  app.set_version_flag("--version", "panelboot " PANELBOOT_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Examples:\n"
      "  panelboot check study.json --data panel.csv\n"
      "  mpirun -np 8 panelboot run study.json --data panel.csv --out out/study\n"
      "  panelboot status out/study\n\n"
      "Exit status: 0 done, 2 bad input or usage, 75 stopped early and resumable, 1 otherwise.");

  std::map<const CLI::App*, Action> actions;
  const auto add = [&](const std::string& name, Command declare) {
    auto* command = app.add_subcommand(name);
    actions[command] = declare(*command);
  };
  add("run", run);
  add("check", check);
  add("status", status);
  add("report", report);
  add("replay", replay);
  add("verify", verify);
  add("predict", predict);
  add("simulate", simulate);
  add("import-dft", import_dft);

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      std::cerr << app.help();
      return kBadInput;
    }
    return actions.at(app.get_subcommands().front())();
  } catch (const CLI::ParseError& error) {
    // Under a launcher one rank speaks, and another's failure could get it killed before it has.
    if (launcher_rank() != 0) return kDone;
    return app.exit(error) == 0 ? kDone : kBadInput;
  }
}

}  // namespace
}  // namespace panelboot

int main(int argc, char** argv) {
  try {
    const int status = panelboot::dispatch(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (...) {
    return panelboot::report_error();
  }
}
