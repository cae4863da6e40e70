#include <CLI/CLI.hpp>

int main(int argc, char** argv) {
  CLI::App app{"Runs registered panel-count studies.", "panelboot"};
  app.set_version_flag("--version", "panelboot " PANELBOOT_VERSION);
  CLI11_PARSE(app, argc, argv);
}
