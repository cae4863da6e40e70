#include "run/log.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <ctime>
#include <fstream>

#include "io/sha256.hpp"
#include "io/text.hpp"
#include "run/directory.hpp"

namespace panelboot {

bool Log::add(const std::string& line) const {
  std::ofstream file(path_, std::ios::app);
  // On one line, so that no user's text can pass for an entry.
  file << fmt::format("{:%FT%TZ} {}\n", fmt::gmtime(std::time(nullptr)), tidy(line));
  return file.flush().good();
}

bool Log::add_access(const std::string& command, const std::vector<std::filesystem::path>& files,
                     const std::vector<int>& years) const {
  const passwd* user = getpwuid(getuid());
  auto line =
      fmt::format("user {} ran `{}`", user ? user->pw_name : std::to_string(getuid()), command);
  for (const auto& file : files) {
    if (is_regular_file(file))
      line += fmt::format("; {} has sha256 {}", file.string(), sha256_of_file(file));
  }
  if (!years.empty()) line += "; counts read: " + list_years({years.begin(), years.end()});
  return add(line);
}

void Log::add_manifest() const {
  const auto manifest = read_text(path_.parent_path() / kManifestName);
  if (manifest) add(fmt::format("{} has sha256 {}", kManifestName, sha256(*manifest)));
}

int Log::count(const std::string& words) const {
  std::ifstream file(path_);
  int found = 0;
  for (std::string time, line; file >> time >> std::ws && std::getline(file, line);) {
    found += line.starts_with(words) ? 1 : 0;
  }
  return found;
}

std::string command_line(const std::vector<std::string>& words) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_./:=,+").contains(letter);
  };
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && std::ranges::all_of(word, plain)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char letter : word) line += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += '\'';
  }
  return line;
}

}  // namespace panelboot
