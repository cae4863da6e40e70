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

constexpr std::size_t kBlockBytes = 1 << 18;
constexpr std::size_t kMaxColumns = 20'000;
constexpr std::size_t kMaxRowBytes = 10'000'000;

}  // namespace

Tokeniser::Tokeniser(std::string source, const std::string& head, CsvStart start,
                     std::istream* rest)
    : source_(std::move(source)),
      delimiter_(start.delimiter),
      unread_(std::string_view(head).substr(start.offset)),
      rest_(rest),
      next_line_(start.line),
      ends_(kMaxColumns + 2),
      parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), delimiter_);
  csv_set_blk_size(parser_.get(), 1 << 14);
}

Tokeniser::~Tokeniser() { csv_free(parser_.get()); }

bool Tokeniser::next() {
  line_ = next_line_;
  const auto line = read_line();
  if (!line) return false;
  cells_.clear();
  // Most rows have no quote, and need no copy.
  line->contains('"') ? unquote(*line) : split(*line);
  check_size(cells_.size(), 0);
  return true;
}

std::optional<std::string_view> Tokeniser::read_line() {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a NUL follows it
  const auto length = [&] { return std::strcspn(unread_.data(), "\r\n"); };
  std::size_t end = length();
  // One byte more tells CR from CRLF.
  for (; end + 1 >= unread_.size() && rest_ != nullptr && rest_->good(); end = length()) {
    if (end > kMaxRowBytes) check_size(std::ranges::count(unread_, delimiter_), end);
    const std::size_t kept = unread_.size();
    buffer_.assign(unread_).resize(kept + kBlockBytes);
    buffer_.resize(kept + rest_->read(&buffer_[kept], kBlockBytes).gcount());
    if (rest_->bad()) throw InputError(fmt::format("{}, line {}: cannot be read", source_, line_));
    unread_ = buffer_;
  }
  if (unread_.empty()) return std::nullopt;
  const std::string_view line = unread_.substr(0, end);
  const std::size_t valid = utf8_length(line);
  if (valid < end || unread_.substr(end).starts_with('\0')) {
    throw InputError(
        fmt::format("{}, line {}: the text is not UTF-8 (byte 0x{:02X} after {}); save the file as "
                    "CSV in UTF-8",
                    source_, next_line_, static_cast<unsigned char>(unread_[valid]),
                    in_quotes(line.substr(0, valid).substr(line.rfind(delimiter_, valid) + 1))));
  }
  unread_.remove_prefix(end);
  unread_.remove_prefix(unread_.starts_with("\r\n") ? 2 : !unread_.empty());
  ++next_line_;
  return line;
}

void Tokeniser::split(std::string_view line) {
  // Finding the ends takes no branch, since the cells' lengths cannot be foreseen.
  std::size_t count = 0;
  std::uint32_t* const ends = ends_.data();
  for (std::size_t at = 0; at < line.size() && count <= kMaxColumns; ++at) {
    ends[count] = at;
    count += line[at] == delimiter_;
  }
  ends[count] = line.size();
  const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
  cells_.resize(count + 1);
  for (std::size_t c = 0, start = 0; c <= count; start = ends[c++] + 1) {
    std::size_t end = ends[c];
    while (start < end && is_space(line[start])) ++start;
    while (start < end && is_space(line[end - 1])) --end;
    cells_[c] = {line.data() + start, end - start};
  }
}

void Tokeniser::unquote(std::string_view line) {
  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<Tokeniser*>(self)->unquoted_.append(static_cast<char*>(cell), size) += '\0';
  };
  const auto on_row = [](int /*end*/, void* self) {
    static_cast<Tokeniser*>(self)->unclosed_ = false;
  };
  unquoted_.clear();
  unclosed_ = true;
  std::size_t bytes = 0;
  for (std::optional more = line; more; more = unclosed_ ? read_line() : std::nullopt) {
    check_size(0, bytes += more->size() + 1);
    unquoted_.reserve(bytes + 1);  // so that nothing throws through libcsv's frames
    for (const std::string_view text : {*more, std::string_view("\n")}) {
      const auto read = csv_parse(parser_.get(), text.data(), text.size(), on_cell, on_row, this);
      if (read < text.size()) throw std::bad_alloc();
    }
  }
  for (std::size_t at = 0; at < unquoted_.size() && cells_.size() <= kMaxColumns;) {
    at += cells_.emplace_back(&unquoted_[at]).size() + 1;
  }
}

void Tokeniser::check_size(std::size_t cells, std::size_t bytes) const {
  if (cells > kMaxColumns) {
    throw InputError(
        fmt::format("{}, line {}: more than the limit of {} columns", source_, line_, kMaxColumns));
  }
  if (bytes > kMaxRowBytes) {
    throw InputError(fmt::format(
        "{}, line {}: the row is longer than the limit of {} bytes; is a quote left open?", source_,
        line_, kMaxRowBytes));
  }
}

}  // namespace panelboot
