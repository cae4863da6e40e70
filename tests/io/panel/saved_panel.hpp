#pragma once

// A small panel, the ways to spoil it, and a fixture that reads it.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "input_files.hpp"
#include "io/panel/read_cohort.hpp"

namespace panelboot::saved_panel {

using Row = std::vector<std::string>;
using Rows = std::vector<Row>;
enum : std::size_t { kCode, kName, kRegion, kYear, kCount, kMiles, kEdition, kIncome, kRemark };

inline Rows clean_rows() {
  return {{"code", "name", "region", "year", "n", "miles", "edition", "income", "remark"},
          {"B2", "Bristol, City of", "South West", "2017", "", "850000", "2015", "0.17", "x"},
          {"B2", "Bristol, City of", "South West", "2018", "1234", "900000", "2015", "0.17", "x"},
          {"B2", "Bristol, City of", "South West", "2019", "136", "1250000", "2019", "1.125", "x"},
          {"a1", "Ynys Môn", "North", "2017", "3", "410.5", "2015", "0.2", "x"},
          {"a1", "Ynys Môn", "North", "2018", "0", "420.5", "2015", "0.2", "x"},
          {"a1", "Ynys Môn", "North", "2019", "7", "430", "2019", "-0.25", "x"},
          {"C3", "Carlisle", "North", "2018", "11", "500", "2015", "0.3", "x"},
          {"C3", "Carlisle", "North", "2019", "12", "510", "2019", "0.4", "x"}};
}

inline std::string saved(const Rows& rows, char delimiter = ',') {
  std::string text;
  for (const Row& row : rows) {
    for (const std::string& cell : row) {
      if (&cell != row.data()) text += delimiter;
      text += !cell.contains(delimiter) ? cell : '"' + cell + '"';
    }
    text += '\n';
  }
  return text;
}

inline std::string clean() { return saved(clean_rows()); }

inline Rows with_cell(std::size_t line, std::size_t column, const std::string& text,
                      Rows rows = clean_rows()) {
  rows[line - 1][column] = text;
  return rows;
}

inline Rows with_decimal_commas(Rows rows = clean_rows()) {
  for (Row& row : rows) {
    for (std::string& cell : row) std::ranges::replace(cell, '.', ',');
  }
  return rows;
}

inline std::string shown(const Cohort& cohort) {
  std::string text;
  for (const Area& area : cohort.areas) {
    text += fmt::format("{}|{}|{}\n", area.code, area.name, cohort.regions[area.region]);
  }
  for (const auto& [name, column] : cohort.columns) {
    text += fmt::format("{} {} {}\n", name, column.values, column.labels);
  }
  for (const auto& [code, name, reason] : cohort.exclusions)
    text += fmt::format("{}|{}|{}\n", code, name, reason);
  return text;
}

class ReadCohort : public testing::Test {
 protected:
  Cohort read(const std::string& text) const {
    return read_cohort(files.write("panel.csv", text), request);
  }
  std::string error(const std::string& text) const {
    return refusal([&] { read(text); });
  }
  void expect_clean(const std::string& text) const {
    EXPECT_EQ(error(text), "accepted") << text;
    EXPECT_EQ(shown(read(text)), shown(read(clean()))) << text;
  }
  void await_2020() {
    request.awaited_year = 2020;
    request.uses.push_back({"n", ValueKind::count, {2020}, /*required=*/false});
    request.uses.push_back({"miles", ValueKind::exposure, {2020}, /*required=*/false});
  }

  InputFiles files;
  DataRequest request{
      .rules = {.columns = {"code", "name", "region", "year", "n", "miles"}},
      .uses = {
          {"n", ValueKind::count, {2018, 2019}},
          {"miles", ValueKind::exposure, {2018, 2019}},
          {"n", ValueKind::count, {2017}, /*required=*/false},
          {"edition", ValueKind::label, {2018, 2019}},
          {.column = "income", .years = {2018, 2019}, .constant = true, .vintage = "edition"}}};
};

}  // namespace panelboot::saved_panel
