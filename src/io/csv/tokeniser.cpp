#include "io/csv/tokeniser.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "core/input_error.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

constexpr std::size_t kBlockBytes = 1 << 14;
constexpr std::size_t kMaxColumns = 20'000;
constexpr std::size_t kMaxRowBytes = 10'000'000;

}  // namespace

Tokeniser::Tokeniser(std::string source, char delimiter, std::string_view head, std::istream* rest)
    : source_(std::move(source)),
      parser_(std::make_unique<csv_parser>()),
      head_(head),
      rest_(rest),
      block_(kBlockBytes) {
  csv_init(parser_.get(), CSV_REPALL_NL);
  csv_set_delim(parser_.get(), delimiter);
  csv_set_blk_size(parser_.get(), kBlockBytes);
}

Tokeniser::~Tokeniser() { csv_free(parser_.get()); }

bool Tokeniser::next(CsvRow& row) {
  while (given_ == rows_.size()) {
    if (finished_) return false;
    refill();
  }
  const std::size_t first = given_ == 0 ? 0 : rows_[given_ - 1].cell;
  const RowEnd& end = rows_[given_++];
  row = {text_.data(), std::span(starts_).subspan(first, end.cell - first + 1), end.first_line,
         end.spans_lines, unclosed_};
  const std::string_view text(row.text + row.starts.front(),
                              row.starts.back() - row.starts.front());
  check_size(row.line, row.size(), text.size());
  if (const std::size_t valid = utf8_length(text); valid < text.size()) {
    const auto cell = std::ranges::upper_bound(row.starts, row.starts.front() + valid);
    throw InputError(fmt::format(
        "{}, line {}, column {}: the text is not UTF-8 (byte 0x{:02X}); save the file as CSV in "
        "UTF-8",
        source_, row.line, cell - row.starts.begin(), static_cast<unsigned char>(text[valid])));
  }
  return true;
}

void Tokeniser::refill() {
  if (!rows_.empty()) {  // keep only the row that the last block left unfinished
    starts_.erase(starts_.begin(), starts_.begin() + rows_.back().cell);
    const std::uint32_t used = starts_.front();
    std::memmove(text_.data(), text_.data() + used, starts_.back() - used);
    for (std::uint32_t& start : starts_) start -= used;
    rows_.clear();
    given_ = 0;
  }
  check_size(line_, starts_.size() - 1, starts_.back() + parser_->entry_pos);

  std::string_view block = head_.substr(0, kBlockBytes);
  head_.remove_prefix(block.size());
  if (block.empty() && rest_ != nullptr) {
    rest_->read(block_.data(), kBlockBytes);
    if (rest_->bad())
      throw InputError(fmt::format("{}: cannot be read past line {}", source_, line_));
    block = {block_.data(), static_cast<std::size_t>(rest_->gcount())};
  }
  // With room for all that a block can hold, nothing throws through libcsv's frames.
  text_.resize(std::max(text_.size(), starts_.back() + parser_->entry_pos + 2 * kBlockBytes));
  starts_.reserve(starts_.size() + block.size() + 1);
  rows_.reserve(block.size() + 1);

  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<Tokeniser*>(self)->add_cell({static_cast<const char*>(cell), size});
  };
  const auto on_row = [](int end, void* self) { static_cast<Tokeniser*>(self)->end_row(end); };
  if (!block.empty()) {
    if (csv_parse(parser_.get(), block.data(), block.size(), on_cell, on_row, this) <
        block.size()) {
      throw std::bad_alloc();
    }
    return;
  }
  finished_ = true;
  csv_set_opts(parser_.get(), CSV_STRICT | CSV_STRICT_FINI);
  unclosed_ = csv_fini(parser_.get(), on_cell, on_row, this) != 0;
  if (unclosed_) end_row(0);
}

void Tokeniser::add_cell(std::string_view cell) {
  // A copy of fixed size takes no branch on the cell's length. Both buffers have room for it.
  constexpr std::size_t kShort = 16;
  char* start = text_.data() + starts_.back();
  std::memcpy(start, cell.data(), kShort);
  if (cell.size() > kShort) std::memcpy(start, cell.data(), cell.size());
  start[cell.size()] = ' ';
  starts_.push_back(starts_.back() + cell.size() + 1);
}

void Tokeniser::end_row(int terminator) {
  const std::size_t cell = starts_.size() - 1;
  const std::string_view text(text_.data() + starts_[rows_.empty() ? 0 : rows_.back().cell],
                              text_.data() + starts_.back());
  if (std::exchange(after_return_, terminator == '\r') && terminator == '\n' && text.empty())
    return;
  const bool spans_lines = text.find('\n') != std::string_view::npos;
  rows_.push_back({cell, line_, spans_lines});
  line_ += 1 + (spans_lines ? std::ranges::count(text, '\n') : 0);
}

void Tokeniser::check_size(std::size_t line, std::size_t cells, std::size_t bytes) const {
  if (cells > kMaxColumns) {
    throw InputError(
        fmt::format("{}, line {}: more than the limit of {} columns", source_, line, kMaxColumns));
  }
  if (bytes > kMaxRowBytes) {
    throw InputError(fmt::format(
        "{}, line {}: the row is longer than the limit of {} bytes; is a quote left open?", source_,
        line, kMaxRowBytes));
  }
}

}  // namespace panelboot
