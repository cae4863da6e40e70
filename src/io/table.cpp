#include "io/table.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string_view>

namespace panelboot {
namespace {

void append(std::string& csv, double number, bool /*guard*/) {
  if (!std::isfinite(number)) return;
  std::array<char, 32> digits;  // a double takes at most 24
  csv.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number));
}

bool is_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() && std::isfinite(value);
}

void append(std::string& csv, const std::string& text, bool guard) {
  // A spreadsheet evaluates a cell that starts like a formula, even in quotes.
  const bool formula =
      guard && !text.empty() && std::string_view("=+-@\t\r").contains(text[0]) && !is_number(text);
  const auto special = [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\r' || c == '\n';
  };
  if (!formula && std::ranges::none_of(text, special)) {
    csv += text;
    return;
  }
  csv += '"';
  if (formula) csv += '\'';
  for (const char letter : text) csv.append(letter == '"' ? 2 : 1, letter);
  csv += '"';
}

void append(std::string& csv, const Cell& cell, bool guard) {
  std::visit([&](const auto& value) { append(csv, value, guard); }, cell);
}

template <class Row>
void append_row(std::string& csv, const Row& row, bool guard) {
  for (const auto& cell : row) {
    if (&cell != row.data()) csv += ',';
    append(csv, cell, guard);
  }
  csv += '\n';
}

}  // namespace

Cell logical(std::optional<bool> value) {
  if (!value) return "";
  return *value ? "TRUE" : "FALSE";
}

std::string to_csv(const Table& table, bool for_spreadsheet) {
  std::string csv;
  append_row(csv, table.columns, for_spreadsheet);
  const auto write = [&](const std::vector<Cell>& row) { append_row(csv, row, for_spreadsheet); };
  for (const auto& row : table.rows) write(row);
  if (table.more_rows) table.more_rows(write);
  return csv;
}

}  // namespace panelboot
