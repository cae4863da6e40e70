#include "io/panel/panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <regex>
#include <set>

#include "core/input_error.hpp"
#include "core/missing.hpp"
#include "io/csv/number.hpp"
#include "io/csv/reader.hpp"
#include "io/panel/cells.hpp"
#include "io/panel/limits.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

// With no areas yet. Where uses of a cell differ, the strictest kind holds.
Panel empty_panel(const DataRequest& request) {
  std::set<int> years;
  for (const ColumnUse& use : request.uses) years.insert(use.years.begin(), use.years.end());
  Panel panel{.years = {years.begin(), years.end()}};
  for (const ColumnUse& use : request.uses) {
    auto column = std::ranges::find(panel.columns, use.column, &PanelColumn::name);
    if (column == panel.columns.end()) {
      column = panel.columns.insert(column, {.name = use.column});
      column->kinds.resize(years.size());
    }
    for (const int year : use.years) {
      if (request.is_withheld(use.column, year)) continue;
      std::optional<ValueKind>& kind = column->kinds[panel.slot(0, year)];
      kind = std::min(kind.value_or(use.kind), use.kind);
    }
  }
  return panel;
}

void refuse_years_as_columns(const CsvReader& csv, const std::string& year) {
  static const std::regex kWithYear(R"((.*\D)?(19|20)\d\d(\D.*)?)");
  std::vector<std::string> found;
  for (const std::string& name : csv.header()) {
    if (name.size() < 100 && std::regex_match(name, kWithYear)) found.push_back(name);
  }
  if (found.size() < 2) return;
  throw InputError(fmt::format(
      "{}: there is no column {}, and years seem to be columns ({} to {}); a panel has a row for "
      "each area and year, so reshape it, as pivot_longer does in R and melt in pandas",
      csv.source(), in_quotes(year), in_quotes(found.front()), in_quotes(found.back())));
}

class RowReader {
 public:
  RowReader(CsvReader& csv, const DataRequest& request, Panel& panel)
      : csv_(csv), cells_(csv, request.rules.missing), request_(request), panel_(panel) {
    const PanelColumns& names = request.rules.columns;
    if (!csv.find({names.year})) refuse_years_as_columns(csv, names.year);
    area_ = locate(names.area);
    name_ = locate(names.name);
    region_ = locate(names.region);
    year_ = locate(names.year);
    for (PanelColumn& column : panel.columns) {
      column.index = locate(column.name);
      const auto is_number = [](auto kind) { return kind && kind <= ValueKind::number; };
      if (std::ranges::any_of(column.kinds, is_number)) csv.give_say(column.index, Say::first);
    }
    // A count that is not read must change nothing.
    if (!request.rules.reserved_years.empty() || !request.withheld_years.empty() ||
        !panel.find(names.count)) {
      if (const auto counts = csv.find({names.count})) csv.give_say(*counts, Say::none);
    }
    for (const std::string& code : request.rules.exclude_areas) excluded_.add(code);
  }

  void finish() const { cells_.finish(); }

  void read_row() {
    csv_.limit(++rows_, kMaxPanelRows, "rows");
    if (cells_.is_blank(area_) && cells_.is_blank(year_) && has_no_values()) return;
    const std::string_view code = cells_.text(area_);
    if (is_missing_mark(code) && tidy(code).empty()) {
      if (is_read(read_year())) csv_.reject(area_, "is no area code");
      return;
    }
    const std::size_t a = find_area(code);
    PanelArea& area = panel_.areas[a];
    const auto year = area.excluded ? std::nullopt : read_year();
    // Of an awaited year only the values are read: its coming must change nothing else.
    const bool describes_area = is_read(year) && year != request_.awaited_year;
    if (describes_area) panel_.codes.add(code);
    if (!cells_.is_blank(name_)) area.names.add(cells_.text(name_), describes_area);
    if (!year || !is_read(year)) return;

    const std::size_t slot = panel_.slot(a, *year);
    if (panel_.lines[slot] != 0) {
      csv_.reject(area_, fmt::format("has a duplicate row for {}: the first is on line {}", *year,
                                     panel_.lines[slot]));
      return;
    }
    panel_.lines[slot] = csv_.line();
    if (describes_area) read_region(area);
    read_values(slot);
  }

 private:
  // The protocol tells columns apart by their spelling, so two spellings may not find one column.
  std::size_t locate(const std::string& name) {
    if (const auto known = indices_.find(name); known != indices_.end()) return known->second;
    const std::size_t blank = csv_.header().size();  // past the last column, every cell is empty
    if (name.empty()) return blank;
    const std::size_t index = std::ranges::contains(request_.optional_columns, name)
                                  ? csv_.find({name}).value_or(blank)
                                  : csv_.column({name});
    for (const auto& [other, other_index] : indices_) {
      if (other_index != index || column_key(other) != column_key(name)) continue;
      csv_.problems().add(fmt::format("{}: the protocol calls one column both {} and {}",
                                      csv_.source(), in_quotes(other), in_quotes(name)));
    }
    return indices_[name] = index;
  }

  std::optional<int> read_year() {
    if (!is_missing_mark(csv_[year_])) return csv_.integer(year_, 0, kLastYear);
    csv_.reject(year_, "is no year; if this row holds totals or units, remove it");
    return std::nullopt;
  }

  bool is_read(std::optional<int> year) const {
    return year && std::ranges::binary_search(panel_.years, *year);
  }

  bool has_no_values() const {
    return std::ranges::all_of(panel_.columns, [&](const PanelColumn& column) {
      return is_missing_mark(csv_[column.index]);
    });
  }

  std::size_t find_area(std::string_view code) {
    const std::size_t area = panel_.codes.add(code, /*votes=*/0);
    if (area == panel_.areas.size()) {
      const std::size_t slots = (area + 1) * panel_.years.size();
      csv_.limit(area + 1, kMaxAreas, "areas");
      csv_.limit(slots * panel_.columns.size(), kMaxPanelValues,
                 "values (areas x years x columns read)");
      panel_.areas.push_back({.excluded = excluded_.find(code).has_value()});
      panel_.lines.resize(slots);
      for (PanelColumn& column : panel_.columns) column.values.resize(slots, kMissing);
    }
    return area;
  }

  void read_region(PanelArea& area) {
    if (area.regions.repeat(csv_[region_], 1) || cells_.is_blank(region_)) return;
    const std::string region = tidy_code(cells_.text(region_));
    if (area.region.empty()) {
      area.region = code_key(region);
      area.region_line = csv_.line();
    } else if (code_key(region) != area.region) {
      csv_.reject(region_,
                  fmt::format("puts area {} in two regions: line {} has {}", in_quotes(csv_[area_]),
                              area.region_line, in_quotes(area.regions.usual())));
      return;
    }
    area.regions.add(region, 1);
  }

  void read_values(std::size_t slot) {
    PanelColumn* unexposed = nullptr;
    double events = 0;
    for (PanelColumn& column : panel_.columns) {
      const std::optional<ValueKind> kind = column.kinds[slot % panel_.years.size()];
      if (!kind) continue;
      const double value = column.values[slot] =
          column.name.empty() ? 1 : cells_.value(column.index, *kind, column.levels);
      if (kind == ValueKind::count) events = value;
      if (kind == ValueKind::exposure && value == 0) unexposed = &column;
      if (column.levels.size() > kMaxLabels) {
        csv_.limit(column.levels.size(), kMaxLabels,
                   "different labels in " + in_quotes(column.name));
      }
    }
    if (unexposed == nullptr) return;
    unexposed->values[slot] = kMissing;
    if (events > 0 || !request_.rules.available) {
      csv_.reject(unexposed->index,
                  std::string("is an exposure that is not above zero") +
                      (events > 0 ? ", in a row with events"
                                  : R"(; "cohort": "available" leaves such rows out)"));
    }
  }

  CsvReader& csv_;
  Cells cells_;
  const DataRequest& request_;
  Panel& panel_;
  std::map<std::string, std::size_t> indices_;
  std::size_t area_ = 0;
  std::size_t name_ = 0;
  std::size_t region_ = 0;
  std::size_t year_ = 0;
  Codes excluded_;
  std::size_t rows_ = 0;
};

// Reports the first of an area's values that differs from an earlier one of its vintage.
void check_constant(const Panel& panel, const ColumnUse& use, std::size_t area, CsvReader& csv) {
  const PanelColumn& column = panel.column(use.column);
  const PanelColumn* vintages = use.vintage.empty() ? nullptr : &panel.column(use.vintage);
  const auto vintage = [&](std::size_t slot) { return vintages ? vintages->values[slot] : 0; };
  const auto shown = [&](std::size_t slot) {
    const double value = column.values[slot];
    return column.levels.size() == 0 ? fmt::to_string(value)
                                     : in_quotes(column.levels.usual(value));
  };
  std::vector<std::size_t> firsts;  // a slot for each vintage
  for (const int year : use.years) {
    const std::size_t slot = panel.slot(area, year);
    if (std::isnan(column.values[slot]) || std::isnan(vintage(slot))) continue;
    const auto first = std::ranges::find(firsts, vintage(slot), vintage);
    if (first == firsts.end()) {
      firsts.push_back(slot);
    } else if (column.values[slot] != column.values[*first]) {
      const std::string within =
          vintages
              ? fmt::format(" and vintage {}", in_quotes(vintages->levels.usual(vintage(slot))))
              : "";
      csv.problems().add(fmt::format(
          "{}: {} varies within area {}{}: line {} has {}", panel.place(slot, column), shown(slot),
          in_quotes(panel.codes.usual(area)), within, panel.lines[*first], shown(*first)));
      return;
    }
  }
}

// Before anything is stored. A pipe cannot be read twice, and meets the limit as its rows come.
void check_length(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!is_regular_file(file, ignored)) return;
  std::ifstream stream = open_input(file);
  for (std::size_t lines = 0;
       stream.ignore(std::numeric_limits<std::streamsize>::max(), '\n').good(); ++lines) {
    if (lines <= kMaxPanelRows) continue;
    throw InputError(
        fmt::format("{}: more than the limit of {} rows", file.string(), kMaxPanelRows));
  }
}

}  // namespace

std::size_t Panel::slot(std::size_t area, int year) const {
  return area * years.size() + (std::ranges::lower_bound(years, year) - years.begin());
}

std::string Panel::place(std::size_t slot, const PanelColumn& column) const {
  return cell_place(source, lines[slot], column.name);
}

PanelColumn* Panel::find(const std::string& name) {
  const auto found = std::ranges::find(columns, name, &PanelColumn::name);
  return found == columns.end() ? nullptr : &*found;
}

const PanelColumn& Panel::column(const std::string& name) const {
  return columns.at(std::ranges::find(columns, name, &PanelColumn::name) - columns.begin());
}

Panel read_panel(const std::filesystem::path& file, const DataRequest& request) {
  check_length(file);
  const PanelColumns& names = request.rules.columns;
  std::vector<std::string> landmarks{names.area, names.region, names.year};
  for (const ColumnUse& use : request.uses) landmarks.push_back(use.column);
  std::erase(landmarks, "");
  CsvReader csv(file, landmarks);
  Panel panel = empty_panel(request);
  panel.source = csv.source();
  RowReader reader(csv, request, panel);
  while (csv.next()) reader.read_row();
  if (panel.areas.empty()) csv.problems().add(csv.source() + ": no row of data names an area");
  for (const ColumnUse& use : request.uses) {
    for (std::size_t area = 0; use.constant && area < panel.areas.size(); ++area) {
      check_constant(panel, use, area, csv);
    }
  }
  reader.finish();
  return panel;
}

}  // namespace panelboot
