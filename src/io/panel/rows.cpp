#include "io/panel/rows.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "io/csv/reader.hpp"
#include "io/panel/cells.hpp"
#include "io/panel/limits.hpp"
#include "io/panel/suspects.hpp"

namespace panelboot {

Rows read_rows(const std::filesystem::path& file, const std::map<std::string, ValueKind>& columns,
               const CohortRules& rules) {
  struct Column {
    std::string name;
    ValueKind kind = ValueKind::number;
    std::size_t index = 0;
    std::vector<double> values;
    Codes levels;
  };
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& [name, kind] : columns) names.push_back(name);
  CsvReader csv(file, names);
  std::vector<Column> read;
  const bool reserves = !rules.reserved_years.empty();
  for (const auto& [name, kind] : columns) {
    read.push_back({name, kind, csv.column({name})});
    if (kind > ValueKind::number) continue;
    csv.give_say(read.back().index, reserves && kind == ValueKind::count ? Say::none : Say::first);
  }
  const std::size_t year = reserves ? csv.column({rules.columns.year}) : 0;

  Rows rows;
  Cells cells(csv, rules.missing);
  while (csv.next()) {
    if (reserves && std::ranges::contains(rules.reserved_years, csv.integer(year, 0, kLastYear))) {
      continue;
    }
    rows.lines.push_back(csv.line());
    csv.limit(rows.lines.size(), kMaxPanelRows, "rows");
    csv.limit(rows.lines.size() * read.size(), kMaxPanelValues, "values (rows x columns read)");
    for (Column& column : read) {
      column.values.push_back(cells.value(column.index, column.kind, column.levels));
    }
  }
  if (rows.lines.empty()) csv.problems().add(csv.source() + ": has no row of data");
  for (Column& column : read) {
    const auto place = [&](std::size_t row) {
      return cell_place(csv.source(), rows.lines[row], column.name);
    };
    if (column.kind <= ValueKind::number) {
      find_codes(column.values, column.kind, rules.not_missing, place, csv.problems());
    }
    rows.columns[column.name] = ordered_levels(std::move(column.values), column.levels);
  }
  cells.finish();
  return rows;
}

}  // namespace panelboot
