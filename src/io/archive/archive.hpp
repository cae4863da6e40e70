#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/archive/layout.hpp"
#include "io/archive/seal.hpp"
#include "io/file.hpp"
#include "io/sha256.hpp"

namespace panelboot {

// A results.h5, as sealed rows. HDF5 only lays the file out: rows are read and written in place,
// each in pages of its own, so that any number of processes can write and any of them can be
// killed.
class Archive {
 public:
  enum class Access { read, write };

  // Throws InputError unless all but the records and results is intact.
  Archive(const std::filesystem::path& path, Access access);

  const std::filesystem::path& path() const { return file_.path(); }
  const Layout& layout() const { return layout_; }
  // Null if there is no such stage.
  const StageLayout* find(const std::string& stage) const;
  Datasets datasets() const { return read_datasets(*hdf5_); }
  Texts columns(const StageLayout& stage) const { return read_columns(*hdf5_, stage); }
  // The parts of the archive's identity that `identity` does not match.
  Texts differences(const Identity& identity) const;

  struct Row {
    RowState state = RowState::unwritten;
    std::span<const double> cells;  // until the next read
  };
  // Verifies the row as this host has it.
  Row read(const StageLayout& stage, std::int64_t task) const;
  // The same, past this host's cache.
  Row read_afresh(const StageLayout& stage, std::int64_t task) const;
  // Of each task. One that is not finished is read again, past this host's cache.
  const std::vector<RowState>& survey(const StageLayout& stage) const;
  // Of the finished tasks read so far, those whose last value is not 0.
  std::vector<std::int64_t> flagged(const StageLayout& stage) const;

  // Seals and writes a row of the stage's full length. Syncs once a second.
  void write(const StageLayout& stage, std::int64_t task, std::span<double> row, Failure failure);
  // A result that is left out is missing.
  void write_results(const std::map<std::string, Numbers>& results);
  // What this has written, or `all` of the file.
  void sync(bool all = false);
  // A network file system shows what other hosts have synced only to a file opened afterwards.
  void reopen();
  void rename(const std::filesystem::path& path);

  // Verifies and hashes further records in the file's order, up to one that is not finished. This
  // one pass, which may be made while records arrive, spares `survey` and `sha256` theirs.
  void absorb_finished(std::int64_t most = std::numeric_limits<std::int64_t>::max());
  // Of the whole file, once nothing more will be written.
  std::string sha256();

 private:
  struct Fetched {
    std::vector<double> cells;
    const StageLayout* stage = nullptr;
    std::int64_t next = 0;         // the task after the last one read
    std::span<const double> rest;  // the rows from that on
  };

  std::span<const double> fetch(const StageLayout& stage, std::int64_t task) const;
  void hash_up_to(std::uint64_t end);

  int flags_;
  File file_;
  std::unique_ptr<Hdf5File> hdf5_;
  Layout layout_;
  mutable std::vector<std::vector<RowState>> states_;  // by stage and task, as last read
  mutable std::vector<std::vector<bool>> flagged_;     // likewise
  mutable Fetched fetched_;

  std::uint64_t unsynced_bytes_ = 0;
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
  Sha256 hash_;
  std::uint64_t hashed_bytes_ = 0;
};

}  // namespace panelboot
