#include "io/archive/archive.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/missing.hpp"

namespace panelboot {
namespace {

constexpr std::chrono::seconds kSyncInterval{1};
constexpr std::uint64_t kStartSyncBytes = 1 << 20;
constexpr std::uint64_t kReadAheadBytes = 64 << 10;

std::uint64_t row_bytes(const StageLayout& stage) {
  return row_length(stage.values) * sizeof(double);
}

std::uint64_t row_offset(const StageLayout& stage, std::int64_t task) {
  return stage.offset + task * row_bytes(stage);
}

void read_into(const File& file, std::uint64_t offset, std::span<double> values) {
  file.read(offset, std::as_writable_bytes(values));
}

}  // namespace

Archive::Archive(const std::filesystem::path& path, Access access)
    : flags_(access == Access::write ? O_RDWR : O_RDONLY), file_(path, flags_) {
  int format = 0;
  for (;; file_ = File(path, flags_)) {
    format = check_file(file_);
    hdf5_ = std::make_unique<Hdf5File>(path, Hdf5File::Mode::read);
    if (!file_.replaced()) break;  // by a run that grew it between the two openings
  }
  layout_ = read_layout(*hdf5_, format);
  for (const auto& stage : layout_.stages) {
    states_.emplace_back(stage.tasks, RowState::unwritten);
    flagged_.emplace_back(stage.tasks);
  }
}

const StageLayout* Archive::find(const std::string& stage) const {
  const auto found = std::ranges::find(layout_.stages, stage, &StageLayout::name);
  return found == layout_.stages.end() ? nullptr : &*found;
}

Texts Archive::differences(const Identity& identity) const {
  Texts changed;
  for (const auto& [part, value] : layout_.identity) {
    if (!identity.contains(part) || identity.at(part) != value) changed.push_back(part);
  }
  return changed;
}

// Tasks that are read in order are fetched many at a time.
std::span<const double> Archive::fetch(const StageLayout& stage, std::int64_t task) const {
  const std::size_t length = row_length(stage.values);
  const bool in_order = &stage == fetched_.stage && task == fetched_.next;
  fetched_.rest = fetched_.rest.subspan(0, in_order ? std::dynamic_extent : 0);
  if (fetched_.rest.empty()) {
    const std::int64_t most = in_order ? kReadAheadBytes / row_bytes(stage) : 0;
    const std::size_t cells = std::clamp<std::int64_t>(most, 1, stage.tasks - task) * length;
    fetched_.cells.resize(std::max(cells, fetched_.cells.size()));
    const auto rows = std::span(fetched_.cells).first(cells);
    read_into(file_, row_offset(stage, task), rows);
    fetched_.rest = rows;
  }
  fetched_.stage = &stage;
  fetched_.next = task + 1;
  return std::exchange(fetched_.rest, fetched_.rest.subspan(length)).first(length);
}

Archive::Row Archive::read(const StageLayout& stage, std::int64_t task) const {
  const auto place = &stage - layout_.stages.data();
  auto& state = states_.at(place).at(task);
  const bool fetched_earlier = !fetched_.rest.empty();
  const auto cells = fetch(stage, task);
  state = check_row(cells, stage.seed + task);
  if (!finished(state)) {
    fetched_ = {std::move(fetched_.cells)};
    if (fetched_earlier) return read(stage, task);  // it may have been written since
  }
  flagged_[place][task] = finished(state) && stage.values > 0 && cells[stage.values - 1] != 0;
  return {state, cells};
}

Archive::Row Archive::read_afresh(const StageLayout& stage, std::int64_t task) const {
  file_.forget(row_offset(stage, task), row_bytes(stage));
  return read(stage, task);
}

const std::vector<RowState>& Archive::survey(const StageLayout& stage) const {
  const auto& states = states_.at(&stage - layout_.stages.data());
  std::vector<std::int64_t> doubtful;
  for (std::int64_t task = 0; task < stage.tasks; ++task) {
    if (!finished(states[task]) && !finished(read(stage, task).state)) doubtful.push_back(task);
  }
  if (doubtful.empty()) return states;
  const auto first = row_offset(stage, doubtful.front());
  file_.forget(first, row_offset(stage, doubtful.back() + 1) - first);
  for (const auto task : doubtful) {
    // A damaged row may only have been read while it was being written.
    if (read(stage, task).state == RowState::damaged) read_afresh(stage, task);
  }
  return states;
}

std::vector<std::int64_t> Archive::flagged(const StageLayout& stage) const {
  const auto& flags = flagged_.at(&stage - layout_.stages.data());
  std::vector<std::int64_t> tasks;
  for (std::int64_t task = 0; task < stage.tasks; ++task) {
    if (flags[task]) tasks.push_back(task);
  }
  return tasks;
}

void Archive::write(const StageLayout& stage, std::int64_t task, std::span<double> row,
                    Failure failure) {
  seal_row(row, failure, stage.seed + task);
  file_.write(row_offset(stage, task), std::as_bytes(row));
  unsynced_bytes_ += row.size_bytes();
  if (unsynced_bytes_ % kStartSyncBytes < row.size_bytes()) file_.start_sync();
  if (std::chrono::steady_clock::now() - synced_ >= kSyncInterval) sync();
}

void Archive::write_results(const std::map<std::string, Numbers>& results) {
  for (const auto& [name, numbers] : results) {
    const auto planned = layout_.results.find(name);
    if (planned == layout_.results.end() || cells(planned->second.shape) != numbers.values.size()) {
      throw std::logic_error(fmt::format("the result {} is not as planned", name));
    }
  }
  // Each result is written with the rest of its last page, so no byte is left unchecked.
  const auto size = file_.size();
  for (const auto& [name, location] : layout_.results) {
    if (location.offset == 0) continue;
    auto values = results.contains(name) ? results.at(name).values
                                         : std::vector(cells(location.shape), kMissing);
    const auto pages = (values.size() * sizeof(double) + kPage - 1) / kPage;
    values.resize(std::min(pages * kPage, size - location.offset) / sizeof(double));
    std::vector<double> present(values.size());
    read_into(file_, location.offset, present);
    if (same_bits(values, present)) continue;
    file_.write(location.offset, std::as_bytes(std::span(values)));
    unsynced_bytes_ += values.size() * sizeof(double);
  }
}

void Archive::sync(bool all) {
  if (all || unsynced_bytes_ > 0) file_.sync();
  unsynced_bytes_ = 0;
  synced_ = std::chrono::steady_clock::now();
}

void Archive::reopen() {
  File opened(path(), flags_);
  if (file_.replaced()) throw std::runtime_error(path().string() + " was replaced meanwhile");
  file_ = std::move(opened);
}

void Archive::rename(const std::filesystem::path& path) {
  std::filesystem::rename(file_.path(), path);
  sync_directory(absolute(path).parent_path());
  file_ = File(path, flags_);
}

void Archive::hash_up_to(std::uint64_t end) {
  file_.stream(hashed_bytes_, end, [&](std::string_view piece) { hash_.add(piece); });
  hashed_bytes_ = std::max(hashed_bytes_, end);
}

void Archive::absorb_finished(std::int64_t most) {
  for (const auto& stage : layout_.stages) {
    for (; hashed_bytes_ < row_offset(stage, stage.tasks); hashed_bytes_ += row_bytes(stage)) {
      hash_up_to(stage.offset);
      const auto task = (hashed_bytes_ - stage.offset) / row_bytes(stage);
      if (most-- == 0) return;
      const auto [state, cells] = read(stage, task);
      if (!finished(state)) return;
      hash_.add({reinterpret_cast<const char*>(cells.data()), cells.size_bytes()});
    }
  }
}

std::string Archive::sha256() {
  check_file(file_);  // the hash must not vouch for damage done since the opening
  hash_up_to(file_.size());
  return hash_.hex();
}

}  // namespace panelboot
