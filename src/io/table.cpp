#include "io/table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <string_view>

namespace panelboot {
namespace {

void append(std::string& csv, double number) {
  if (std::isfinite(number)) fmt::format_to(std::back_inserter(csv), "{}", number);
}

void append(std::string& csv, const std::string& text) {
  // A spreadsheet evaluates a cell that starts like a formula, even in quotes.
  const bool formula =
      !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string::npos;
  const bool quoted = formula || text.find_first_of(",;\t\"\r\n") != std::string::npos;
  if (quoted) csv += '"';
  if (formula) csv += '\'';
  for (const char letter : text) csv.append(letter == '"' ? 2 : 1, letter);
  if (quoted) csv += '"';
}

void append(std::string& csv, const Cell& cell) {
  std::visit([&](const auto& value) { append(csv, value); }, cell);
}

template <class Row>
void append_row(std::string& csv, const Row& row) {
  for (const auto& cell : row) {
    if (&cell != row.data()) csv += ',';
    append(csv, cell);
  }
  csv += '\n';
}

}  // namespace

std::string to_csv(const Table& table) {
  std::string csv;
  append_row(csv, table.columns);
  const auto write = [&](const std::vector<Cell>& row) { append_row(csv, row); };
  for (const auto& row : table.rows) write(row);
  if (table.more_rows) table.more_rows(write);
  return csv;
}

}  // namespace panelboot
