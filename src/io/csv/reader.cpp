#include "io/csv/reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/input_error.hpp"
#include "core/missing.hpp"
#include "io/csv/number.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

constexpr std::size_t kHeadBytes = 1 << 20;
constexpr std::string_view kNoNumber = "is not a number";

std::string read_head(std::istream& stream, const std::string& source) {
  std::string head;
  for (std::array<char, 1 << 14> block; stream && head.size() < kHeadBytes;) {
    head.append(block.data(), stream.read(block.data(), block.size()).gcount());
  }
  // It ends with a line, so that no letter is cut in two.
  for (char letter = 0; letter != '\n' && head.size() < 2 * kHeadBytes && stream.get(letter);) {
    head += letter;
  }
  if (head.starts_with("PK\x03\x04") || head.starts_with("\x1f\x8b")) {
    throw InputError(
        source +
        ": is a compressed file or a workbook, not text; unzip it, or save it as CSV in UTF-8");
  }
  if (head.starts_with("\ufeff")) head.erase(0, 3);
  return head;
}

// As R's write.table has them: a first cell that the header lacks. Rows that merely end in a
// delimiter are one cell longer too, but their last cell is always empty.
bool has_row_names(Tokeniser rows) {
  rows.next();
  const std::size_t header = rows.cells().size();
  bool filled = false;
  for (int sampled = 0; sampled < 20 && rows.next(); ++sampled) {
    if (rows.cells().size() > 1 && rows.cells().size() != header + 1) return false;
    filled |= rows.cells().size() > header && !rows.cells().back().empty();
  }
  return filled;
}

}  // namespace

CsvReader::CsvReader(const std::filesystem::path& file, const std::vector<std::string>& landmarks)
    : source_(file.string()),
      stream_(open_input(file)),
      head_(read_head(stream_, source_)),
      start_(find_header(source_, head_, landmarks)),
      rows_(source_, head_, start_, &stream_) {
  rows_.next();
  if (has_row_names({source_, head_, start_})) header_.emplace_back();
  for (const std::string_view cell : rows_.cells()) {
    header_.push_back(tidy_cell(cell));
    if (!header_.back().empty()) named_ = header_.size();
  }
  check_quotes();
  if (named_ == 0) throw InputError(source_ + ": has no header row");
  says_.resize(header_.size(), Say::second);
}

std::optional<std::size_t> CsvReader::find_one(const std::string& name) {
  const bool exact = std::ranges::contains(header_, name);
  const std::string key = column_key(name);
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < header_.size(); ++column) {
    if (exact ? header_[column] != name : column_key(header_[column]) != key) continue;
    if (found) {
      problems_.add(fmt::format("{}, line {}: columns {} and {} are both called {}", source_,
                                start_.line, *found + 1, column + 1, in_quotes(name)));
      break;
    }
    found = column;
  }
  return found;
}

std::optional<std::size_t> CsvReader::find(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (const auto found = find_one(name)) return found;
  }
  return std::nullopt;
}

std::size_t CsvReader::column(const std::vector<std::string>& names) {
  if (const auto found = find(names)) return *found;
  std::string wanted;
  for (const std::string& name : names) wanted += (wanted.empty() ? "" : " or ") + in_quotes(name);
  problems_.add(fmt::format("{}, line {}: there is no column {}; the nearest is {}", source_,
                            start_.line, wanted, in_quotes(nearest(names[0], header_))));
  return 0;
}

void CsvReader::give_say(std::size_t column, Say say) {
  if (column < says_.size()) says_[column] = say;
}

bool CsvReader::next() {
  if (!std::exchange(started_, true)) problems_.throw_if_any();
  while (rows_.next()) {
    if (is_data()) return true;
  }
  return false;
}

// An open quote takes in the rows below it, up to the next quote.
void CsvReader::check_quotes() const {
  const auto holds_rows = [&](std::string_view cell) {
    const std::size_t delimiters = std::ranges::count(cell, start_.delimiter);
    return delimiters + 1 >= named_ && cell.contains('\n');
  };
  if (rows_.unclosed() || (rows_.spans_lines() && std::ranges::any_of(rows_.cells(), holds_rows))) {
    throw InputError(fmt::format("{}, line {}: a quote is not closed", source_, line()));
  }
}

bool CsvReader::is_data() {
  check_quotes();
  const std::vector<std::string_view>& row = rows_.cells();
  int filled = 0;
  bool is_header = true;
  for (std::size_t c = 0; c < row.size() && (filled < 2 || is_header); ++c) {
    filled += !row[c].empty();
    is_header = is_header &&
                (c >= named_ || (row[c].size() >= header_[c].size() && tidy(row[c]) == header_[c]));
  }
  after_gap_ |= filled == 0;
  if (filled == 0 || is_header) return false;
  const bool is_short = row.size() < named_;
  if ((filled == 1 && named_ > 2) || (is_short && (after_gap_ || filled == 1))) {
    ++notes_;
    return false;
  }
  after_gap_ = false;

  bool is_long = false;
  for (std::size_t c = header_.size(); c < row.size(); ++c) is_long |= !row[c].empty();
  if (is_short || is_long) {
    problems_.add(fmt::format(
        "{}, line {}: the row has {} cells, but the header has {}{}", source_, line(), row.size(),
        header_.size(), is_long ? "; put quotes around a value that holds the delimiter" : ""));
    return false;
  }
  std::size_t& first = row.size() > header_.size() ? padded_line_ : exact_line_;
  if (first == 0) first = line();
  return true;
}

// Sought when a number first needs it. Of a pipe, only the head can be read twice.
std::optional<char> CsvReader::decimal_mark() {
  if (std::exchange(mark_sought_, true)) return mark_;
  std::ifstream again;
  std::error_code ignored;
  if (std::filesystem::is_regular_file(source_, ignored))
    read_head(again = open_input(source_), source_);
  Tokeniser rows(source_, head_, start_, &again);
  return mark_ = find_decimal_mark(rows, start_.delimiter, says_);
}

std::optional<double> CsvReader::parse(std::string_view cell) {
  const auto as_point = parse_number(cell, '.');
  if ((as_point && mark_ == '.') || !has_mark(cell)) return as_point;
  const auto as_comma = parse_number(cell, ',');
  if (!as_point && !as_comma) return std::nullopt;
  if (!has_exponent(cell) && decimal_mark()) return mark_ == '.' ? as_point : as_comma;
  if (as_point && as_comma) return std::nullopt;
  return as_point ? as_point : as_comma;
}

double CsvReader::number(std::size_t column) {
  const std::string_view cell = (*this)[column];
  if (const auto value = parse(cell)) return *value;
  if (is_missing_mark(cell)) return kMissing;
  if (!parse_number(cell, '.') && !parse_number(cell, ',')) {
    reject(column, std::string(kNoNumber));
  } else if (mark_) {
    reject(column, fmt::format("does not have the decimal {} of the file's other numbers",
                               mark_ == '.' ? "point" : "comma"));
  } else {
    reject(column,
           "may hold a decimal mark or a thousands separator, and the file's other numbers do not "
           "tell which; save it with decimal points alone");
  }
  return kMissing;
}

std::optional<int> CsvReader::integer(std::size_t column, int low, int high) {
  const double value = number(column);
  if (value >= low && value <= high && value == std::floor(value)) return static_cast<int>(value);
  if (!std::isnan(value) || is_missing_mark((*this)[column])) {
    reject(column, fmt::format("is not a whole number from {} to {}", low, high));
  }
  return std::nullopt;
}

std::string CsvReader::describe(std::size_t column) const {
  return fmt::format("{}: {}", cell_place(source_, line(), header_[column]),
                     in_quotes((*this)[column]));
}

void CsvReader::reject(std::size_t column, const std::string& problem) {
  if (const auto known = rejections_.find({column, problem}); known != rejections_.end()) {
    auto& [place, more, first, others] = known->second;
    ++more;
    if (others.size() < 3 && (*this)[column] != first) others.insert(in_quotes((*this)[column]));
  } else if (problems_.full()) {
    problems_.add("");
  } else {
    rejections_[{column, problem}] = {problems_.size(), 0, std::string((*this)[column])};
    problems_.add(describe(column) + ' ' + problem);
  }
}

void CsvReader::limit(std::size_t count, std::size_t most, std::string_view what) const {
  if (count <= most) return;
  throw InputError(
      fmt::format("{}, line {}: more than the limit of {} {}", source_, line(), most, what));
}

void CsvReader::finish(const std::function<std::string(std::size_t)>& cure) {
  for (const auto& [key, rejection] : rejections_) {
    std::string& problem = problems_[rejection.problem];
    if (cure && key.second == kNoNumber) problem += cure(key.first);
    if (rejection.more == 0) continue;
    problem += fmt::format(" (and {} more in this column{}{})", rejection.more,
                           rejection.others.empty() ? "" : ", such as ",
                           fmt::join(rejection.others, ", "));
  }
  if (padded_line_ != 0 && exact_line_ != 0) {
    problems_.add(fmt::format(
        "{}, line {}: the row has more cells than the header and line {}; put quotes around a "
        "value that holds the delimiter, or remove the empty cells at its end",
        source_, padded_line_, exact_line_));
  }
  problems_.throw_if_any();
}

std::string cell_place(const std::string& source, std::size_t line, const std::string& column) {
  return fmt::format("{}, line {}, column {}", source, line, in_quotes(column));
}

}  // namespace panelboot
