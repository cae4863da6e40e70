#include "io/panel/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/missing.hpp"
#include "io/csv/number.hpp"
#include "io/panel/limits.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

// What is wrong with a number of this kind, if anything.
std::string_view fault(double value, ValueKind kind) {
  if (kind == ValueKind::count) {
    if (value < 0) return "is a negative count";
    if (value != std::floor(value)) return "is not a whole count";
    if (value > kMaxCount) return "is too large for a count";
  } else if (kind == ValueKind::exposure) {
    if (value < 0) return "is an exposure that is not above zero";
    if (value > 0 && value < 1 / kMaxMagnitude) return "is too small an exposure";
  }
  return std::abs(value) > kMaxMagnitude ? "is too large" : "";
}

}  // namespace

Cells::Cells(CsvReader& csv, std::span<const std::string> missing)
    : csv_(csv), seen_(csv.header().size() + 1) {
  for (const std::string& mark : missing) {
    if (const auto number = parse_number(mark, '.')) {
      numbers_.push_back(*number);
    } else {
      words_.push_back(fold(mark));
    }
  }
}

bool Cells::is_marked(std::string_view cell) const {
  if (!words_.empty() && std::ranges::contains(words_, fold(cell))) return true;
  if (numbers_.empty()) return false;
  const auto number = csv_.parse(cell);
  return number && std::ranges::contains(numbers_, *number);
}

bool names_total(std::string_view name) {
  const std::string folded = fold(name);
  return folded == "total" || folded == "grand total";
}

bool Cells::is_blank(std::size_t column) const {
  const std::string_view cell = csv_[column];
  return is_missing_mark(cell) || (is_marked(cell) && !is_digits(tidy_code(cell)));
}

std::string_view Cells::text(std::size_t column) const {
  csv_.limit(csv_[column].size(), kMaxNameBytes, "bytes in a code, name or label");
  return csv_[column];
}

double Cells::number(std::size_t column, ValueKind kind) {
  const double value = csv_.number(column);
  seen_[column] = std::max(
      seen_[column], std::isnan(value) && kind == ValueKind::number ? Seen::text : Seen::number);
  if (std::isnan(value) || fault(value, kind).empty()) return value;
  csv_.reject(column, fmt::format("{}{}", fault(value, kind), value < 0 ? kMissingHint : ""));
  return kMissing;
}

double Cells::value(std::size_t column, ValueKind kind, Codes& levels) {
  const std::string_view cell = csv_[column];
  if (kind == ValueKind::code) return is_blank(column) ? kMissing : levels.add(text(column));
  if (is_marked(cell)) return kMissing;
  if (kind <= ValueKind::number) return number(column, kind);
  if (is_missing_mark(cell)) return kMissing;
  // A short run of digits is its own one spelling.
  if (kind == ValueKind::category || (cell.size() < 10 && is_digits(cell) && cell[0] != '0'))
    return levels.add(text(column));
  const auto numeric = csv_.parse(tidy_cell(cell));
  return levels.add(numeric ? fmt::to_string(*numeric) : fold(text(column)));
}

void Cells::finish() const {
  csv_.finish([&](std::size_t column) {
    if (seen_[column] != Seen::text)
      return std::string(seen_[column] == Seen::number ? kMissingHint : "");
    return fmt::format(
        R"(, nor is any cell of the column; a control or term that names categories is given as {{"column": {}, "categorical": true}})",
        in_quotes(csv_.header()[column]));
  });
}

CohortColumn ordered_levels(std::vector<double> values, const Codes& levels) {
  CohortColumn column{std::move(values)};
  if (levels.size() == 0) return column;
  std::vector<double> places(levels.size());
  for (const std::size_t level : levels.in_order()) {
    places[level] = column.labels.size();
    column.labels.push_back(levels.usual(level));
  }
  for (double& value : column.values) {
    if (!std::isnan(value)) value = places[value];
  }
  column.drop_unused_labels();
  return column;
}

}  // namespace panelboot
