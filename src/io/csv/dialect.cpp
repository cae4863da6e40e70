#include "io/csv/dialect.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <utility>

#include "io/csv/number.hpp"

namespace panelboot {
namespace {

constexpr std::size_t kLastHeaderLine = 100;
constexpr std::size_t kEnoughVotes = 1000;
constexpr std::size_t kClearLead = 10;  // times as many

struct Votes {
  std::size_t point = 0;
  std::size_t comma = 0;
  std::size_t either = 0;  // such as 1.234

  void add(std::string_view cell) {
    const bool as_point = parse_number(cell, '.').has_value();
    const bool as_comma = parse_number(cell, ',').has_value();
    point += as_point && !as_comma;
    comma += as_comma && !as_point;
    either += as_point && as_comma && cell.contains('.');
  }
};

}  // namespace

CsvStart find_header(const std::string& source, const std::string& head,
                     std::span<const std::string> columns) {
  std::set<std::string> wanted;
  for (const std::string& column : columns) wanted.insert(column_key(column));
  CsvStart best;
  std::pair<std::size_t, std::size_t> highest;  // columns found, then cells with any text
  // Each line is tried afresh, so that a quote left open in a title hides nothing.
  for (CsvStart at; at.line <= kLastHeaderLine && highest.first < wanted.size(); ++at.line) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      at.delimiter = delimiter;
      Tokeniser row(source, head, at);
      row.next();
      std::set<std::string> found;
      std::size_t filled = 0;
      for (const std::string_view cell : row.cells()) {
        std::string name = column_key(cell);
        filled += !name.empty();
        if (wanted.contains(name)) found.insert(std::move(name));
      }
      if (std::pair(found.size(), filled) <= highest) continue;
      highest = {found.size(), filled};
      best = at;
    }
    const std::size_t end = head.find_first_of("\r\n", at.offset);
    if (end == std::string::npos) break;
    at.offset = end + (head.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return best;
}

std::optional<char> find_decimal_mark(Tokeniser& rows, char delimiter, std::span<const Say> says) {
  Votes first;
  Votes second;
  while (first.point + first.comma < kEnoughVotes && rows.next()) {
    for (std::size_t c = 0; c < std::min(says.size(), rows.cells().size()); ++c) {
      const std::string_view cell = rows.cells()[c];
      if (says[c] == Say::none || !has_mark(cell)) continue;
      (says[c] == Say::first && !has_exponent(cell) ? first : second).add(cell);
    }
  }
  const bool shown = first.point + first.comma > 0;
  const Votes& votes = shown ? first : second;
  const std::size_t lead = shown ? 1 : kClearLead;
  if (votes.point > lead * votes.comma || (delimiter == ',' && votes.comma == 0)) return '.';
  // Between commas 1.234 is a decimal, unless more than a stray cell says otherwise.
  const bool stray = delimiter == ',' && kClearLead * (first.comma + second.comma) < first.either;
  return votes.comma > lead * votes.point && !stray ? std::optional(',') : std::nullopt;
}

}  // namespace panelboot
