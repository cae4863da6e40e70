#include "run/directory.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <ctime>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include "core/input_error.hpp"
#include "io/sha256.hpp"
#include "run/clock.hpp"

namespace panelboot {
namespace {

// The ranks of a killed job outlive their launcher by a second or two.
constexpr Seconds kLockPatience{3};

void take_lock(const File& file) {
  const auto directory = file.path().parent_path().string();
  try {
    for (const auto start = Clock::now(); !file.try_lock();) {
      if (Clock::now() - start > kLockPatience) {
        throw InputError(fmt::format(
            "another run is using {}. Wait for it, or choose another directory; `panelboot status` "
            "shows how far it is.",
            directory));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  } catch (const std::system_error& error) {
    throw InputError(fmt::format(
        "{}. The file system lacks flock: give --no-lock, and see that only one run at a time uses "
        "{}.",
        error.what(), directory));
  }
}

}  // namespace

std::filesystem::path existing_archive(const std::filesystem::path& directory) {
  auto path = directory / kArchiveName;
  if (!std::filesystem::is_regular_file(path)) {
    throw InputError(fmt::format("{} has no {}: give the --out directory of a run",
                                 directory.string(), kArchiveName));
  }
  return path;
}

std::optional<std::map<std::string, std::string>> read_manifest(
    const std::filesystem::path& directory) {
  try {
    return nlohmann::json::parse(std::ifstream(directory / kManifestName))
        .get<std::map<std::string, std::string>>();
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

RunDirectory::RunDirectory(std::filesystem::path path, bool lock) : path_(std::move(path)) {
  try {
    std::filesystem::create_directories(path_);
    lock_.emplace(path_ / "run.lock", O_RDWR | O_CREAT);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot write in {}: {}", path_.string(), error.code().message()));
  }
  if (lock) take_lock(*lock_);
}

void RunDirectory::log(const std::string& line) const {
  std::ofstream(path_ / "run.log", std::ios::app)
      << fmt::format("{:%FT%TZ} {}\n", fmt::gmtime(std::time(nullptr)), line);
}

void RunDirectory::withdraw(const Files& kept) const {
  std::set<std::string> names{kSummaryName, kFrozenModelName, kReportName};
  for (const auto& [name, hash] : read_manifest(path_).value_or(Files{})) {
    if (name.ends_with(".csv") && name.find('/') == std::string::npos) names.insert(name);
  }
  for (const auto& name : names) {
    if (!kept.contains(name)) std::filesystem::remove(path_ / name);
  }
  std::filesystem::remove(path_ / kManifestName);
}

void RunDirectory::write(const Files& files) const {
  for (const auto& [name, text] : files) write_atomically(path_ / name, text);
  sync_directory(path_);
}

void RunDirectory::publish(Archive& archive, const Outputs& outputs) const {
  withdraw(outputs.files);
  archive.write_results(outputs.results);
  archive.sync();
  write(outputs.files);
  nlohmann::json manifest{{kArchiveName, archive.sha256()}};
  for (const auto& [name, text] : outputs.files) manifest[name] = sha256(text);
  write({{kManifestName, manifest.dump(2) + "\n"}});
}

}  // namespace panelboot
