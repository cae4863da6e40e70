#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/cohort.hpp"
#include "io/csv/reader.hpp"
#include "io/panel/spellings.hpp"

namespace panelboot {

inline constexpr std::string_view kMissingHint =
    "; if it stands for no value, list it in the protocol's key \"missing\"";

// Whether a spreadsheet's row of sums goes by this name. Read as data, it would count all twice.
bool names_total(std::string_view name);

// Reads the cells of a CsvReader's row as a study's values. What is wrong goes to its problems.
class Cells {
 public:
  // `missing` are the protocol's further marks.
  Cells(CsvReader& csv, std::span<const std::string> missing);

  // Of a cell that names something. A mark such as 99 may be an area's code, so it does not count.
  bool is_blank(std::size_t column) const;
  // Within the limit on its length.
  std::string_view text(std::size_t column) const;

  // kMissing for a missing or a bad cell. A label or category is its number in `levels`. An
  // exposure may be 0, for the caller to judge.
  double value(std::size_t column, ValueKind kind, Codes& levels);

  // Throws the reader's problems, with their cures.
  void finish() const;

 private:
  enum class Seen : char { nothing, text, number };

  bool is_marked(std::string_view cell) const;
  double number(std::size_t column, ValueKind kind);

  CsvReader& csv_;
  std::vector<std::string> words_;  // folded
  std::vector<double> numbers_;
  std::vector<Seen> seen_;  // by column: `text` is of a covariate that has had no number
};

// Renumbers `values`, which index `levels`, by the order of the levels that occur in them.
CohortColumn ordered_levels(std::vector<double> values, const Codes& levels);

}  // namespace panelboot
