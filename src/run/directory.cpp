#include "run/directory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>
#include <thread>
#include <utility>

#include "core/input_error.hpp"
#include "io/archive/plan.hpp"
#include "io/report/document.hpp"
#include "io/sha256.hpp"
#include "run/clock.hpp"

namespace panelboot {
namespace {

// Lists the files that are being written, until the manifest does.
constexpr auto kClaimsName = ".panelboot-writing";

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

nlohmann::json read_json(const std::filesystem::path& path) {
  return nlohmann::json::parse(read_text(path).value_or(""), nullptr, false);
}

// The outputs that one summary of a run may have, and a later one lack.
bool may_lapse(const std::string& name) {
  return name == kExactStage + ".csv" || name == kJackknifeStage + ".csv" ||
         (name.starts_with("chart-") && name.ends_with(".svg") && !name.contains('/'));
}

}  // namespace

ArchivePaths::ArchivePaths(const std::filesystem::path& directory)
    : main(link_target(directory / kArchiveName)),
      growing(main.string() + ".growing"),
      given_up(main.string() + ".given-up") {}

std::filesystem::path existing_archive(const std::filesystem::path& directory) {
  auto path = directory / kArchiveName;
  if (!std::filesystem::is_regular_file(path)) {
    throw InputError(fmt::format("{} has no {}: give the --out directory of a run",
                                 directory.string(), kArchiveName));
  }
  return path;
}

std::optional<Files> read_manifest(const std::filesystem::path& directory) {
  const auto manifest = read_json(directory / kManifestName);
  const bool ours =
      manifest.contains(kArchiveName) &&
      std::ranges::all_of(manifest, [](const auto& hash) { return hash.is_string(); });
  return ours ? std::optional(manifest.get<Files>()) : std::nullopt;
}

RunDirectory::RunDirectory(std::filesystem::path path, std::vector<std::filesystem::path> inputs)
    : path_(std::move(path)), inputs_(std::move(inputs)) {
  find_own();
}

void RunDirectory::find_own() {
  if (!ArchivePaths(path_).any()) return;
  const auto manifest = read_manifest(path_);
  manifest_ = manifest.value_or(Files{});
  for (const auto& [name, hash] : manifest_) own_.insert(name);
  if (manifest) own_.insert(kManifestName);
  // Format 1 froze its model before it listed it anywhere.
  if (read_json(path_ / kFrozenModelName).contains("study")) own_.insert(kFrozenModelName);
  std::ifstream claims(path_ / kClaimsName);
  for (std::string name; std::getline(claims, name);) own_.insert(name);
  if (manifest || own_.contains(kSummaryName)) return;
  const auto summary = read_json(path_ / kSummaryName);
  owns_all_ = summary.contains("sha256") || summary.contains("diagnostic");
}

void RunDirectory::hold(bool lock) {
  try {
    std::filesystem::create_directories(path_);
    lock_.emplace(path_ / "run.lock", O_RDWR | O_CREAT);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot write in {}: {}", path_.string(), error.code().message()));
  }
  if (lock) take_lock(*lock_);
  find_own();  // another run may have ended meanwhile
}

bool RunDirectory::is_input(const std::string& name) const {
  std::error_code absent;
  return std::ranges::any_of(
      inputs_, [&](const auto& input) { return equivalent(input, path_ / name, absent); });
}

bool RunDirectory::is_others(const std::string& name) const {
  return exists(symlink_status(path_ / name)) &&
         (is_input(name) || !(owns_all_ || own_.contains(name)));
}

// The user's own protocol or panel serves in place of our copy of it.
bool RunDirectory::is_spared(const std::string& name) const {
  if (name != kProtocolName && name != kCohortName) return false;
  return is_input(name) || (inputs_.empty() && exists(path_ / name) && !own_.contains(name));
}

bool RunDirectory::has_others() const {
  if (!is_directory(path_)) return false;
  return std::ranges::any_of(std::filesystem::directory_iterator(path_), [&](const auto& entry) {
    const std::string name = entry.path().filename();
    return !name.starts_with("run.lo") && !name.starts_with(kArchiveName) &&
           !name.starts_with(".") && is_others(name);
  });
}

void RunDirectory::require_free(std::set<std::string> names) const {
  names.insert({kManifestName, kSummaryName, report::kPageFile});
  // Outputs with no archive would be taken for this run's.
  if (!ArchivePaths(path_).any()) names.insert({kFrozenModelName, kExactStage + ".csv"});
  std::erase_if(names, [&](const auto& name) { return !is_others(name) || is_spared(name); });
  if (names.empty()) return;
  throw InputError(fmt::format(
      "{} already has {}, which this run did not write, and would replace or pass off as its own. "
      "Nothing is replaced: move {}, or choose another directory.",
      path_.string(), fmt::join(names, ", "), names.size() == 1 ? "it" : "them"));
}

std::optional<std::string> RunDirectory::sound_text(const std::string& name) const {
  if (is_others(name)) return {};
  auto text = read_text(path_ / name);
  if (text && lists(name) && manifest_.at(name) != sha256(*text)) return {};
  return text;
}

void RunDirectory::write(Files files) {
  std::set<std::string> changed;
  for (const auto& [name, text] : files) {
    const bool same = read_text(path_ / name) == text;
    if (is_spared(name) && (!same || !own_.contains(name))) continue;
    written_[name] = sha256(text);
    if (!same) changed.insert(name);
  }
  require_free(changed);
  std::map<std::filesystem::path, std::string_view> texts;
  std::ofstream claims(path_ / kClaimsName, std::ios::app);
  for (const auto& [name, hash] : written_) {
    if (own_.insert(name).second) claims << name << '\n';
  }
  claims.close();
  for (const std::string& name : changed) texts[path_ / name] = files.at(name);
  write_atomically(texts, path_ / kArchiveName);
}

void RunDirectory::save(const Files& manifest) const {
  const std::string text = nlohmann::json(manifest).dump(2) + "\n";
  if (read_text(path_ / kManifestName) != text)
    write_atomically({{path_ / kManifestName, text}}, path_ / kArchiveName);
}

void RunDirectory::mark_unfinished() {
  if (manifest_.empty()) return;
  manifest_[kArchiveName] = kUnfinished;
  save(manifest_);
}

void RunDirectory::write_manifest(const std::string& archive_hash) {
  for (const auto& [name, hash] : manifest_) {
    if (written_.contains(name) || !is_regular_file(path_ / name)) continue;
    if (name == kFrozenModelName) written_[name] = hash;
    if (may_lapse(name) && !is_input(name) && sha256_of_file(path_ / name) == hash)
      remove(path_ / name);
  }
  written_[kArchiveName] = archive_hash;
  save(written_);
  remove(path_ / kClaimsName);
}

}  // namespace panelboot
