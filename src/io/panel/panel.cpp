#include "io/panel/panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/input_error.hpp"
#include "core/missing.hpp"
#include "io/csv/number.hpp"
#include "io/csv/reader.hpp"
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
      std::optional<ValueKind>& kind = column->kinds[panel.slot(0, year)];
      kind = std::min(kind.value_or(use.kind), use.kind);
    }
  }
  return panel;
}

// What is wrong with a number of this kind, if anything.
std::string_view fault(double value, ValueKind kind) {
  if (kind == ValueKind::count && value < 0) return "is a negative count";
  if (kind == ValueKind::count && value != std::floor(value)) return "is not a whole count";
  if (kind == ValueKind::count && value > kMaxCount) return "is too large for a count";
  if (kind == ValueKind::exposure && value <= 0) return "is an exposure that is not above zero";
  if (kind == ValueKind::exposure && value < 1 / kMaxMagnitude) return "is too small an exposure";
  return std::abs(value) > kMaxMagnitude ? "is too large" : "";
}

class RowReader {
 public:
  RowReader(CsvReader& csv, const DataRequest& request, Panel& panel)
      : csv_(csv), request_(request), panel_(panel) {
    const PanelColumns& names = request.rules.columns;
    area_ = locate(names.area);
    if (!names.name.empty()) name_ = locate(names.name);
    region_ = locate(names.region);
    year_ = locate(names.year);
    for (PanelColumn& column : panel.columns) column.index = locate(column.name);
    for (const std::string& code : request.rules.exclude_areas)
      excluded_.insert(fold(tidy_code(code)));
  }

  void read_row() {
    csv_.limit(++rows_, kMaxPanelRows, "rows");
    if (is_missing_mark(csv_[area_]) && is_missing_mark(csv_[year_]) && has_no_values()) return;
    const std::string code = text(area_);
    if (code.empty()) {
      if (is_read(read_year())) csv_.reject(area_, "is no area code");
      return;
    }
    const std::size_t a = find_area(fold(code));
    PanelArea& area = panel_.areas[a];
    const auto year = area.excluded ? std::nullopt : read_year();
    // Of an awaited year only the values are read: its coming must change nothing else.
    const bool describes_area = is_read(year) && year != request_.awaited_year;
    area.codes.add(code, describes_area);
    if (name_ && !is_missing_mark(csv_[*name_])) area.names.add(text(*name_), describes_area);
    if (!year || !is_read(year)) return;

    const std::size_t slot = panel_.slot(a, *year);
    if (panel_.lines[slot] != 0) {
      csv_.reject(area_, fmt::format("has a duplicate row for {}: the first is on line {}", *year,
                                     panel_.lines[slot]));
      return;
    }
    panel_.lines[slot] = csv_.line();
    if (describes_area) read_region(area);
    for (PanelColumn& column : panel_.columns) {
      const std::optional<ValueKind> kind = column.kinds[slot % panel_.years.size()];
      if (!kind) continue;
      column.values[slot] = kind == ValueKind::label ? label(column) : number(column.index, *kind);
    }
  }

 private:
  // The protocol tells columns apart by their spelling, so two spellings may not find one column.
  std::size_t locate(const std::string& name) {
    if (const auto known = indices_.find(name); known != indices_.end()) return known->second;
    const std::size_t blank = csv_.header().size();  // past the last column, every cell is empty
    const std::size_t index = std::ranges::count(request_.optional_columns, name) > 0
                                  ? csv_.find({name}).value_or(blank)
                                  : csv_.column({name});
    for (const auto& [other, other_index] : indices_) {
      if (other_index != index || fold(other) != fold(name)) continue;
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

  std::string text(std::size_t column) const {
    csv_.limit(csv_[column].size(), kMaxNameBytes, "bytes in a code, name or label");
    return tidy_code(csv_[column]);
  }

  std::size_t find_area(const std::string& key) {
    const auto [found, is_new] = areas_.try_emplace(key, panel_.areas.size());
    if (is_new) {
      const std::size_t slots = areas_.size() * panel_.years.size();
      csv_.limit(areas_.size(), kMaxAreas, "areas");
      csv_.limit(slots * panel_.columns.size(), kMaxPanelValues,
                 "values (areas x years x columns read)");
      panel_.areas.push_back({.key = key, .excluded = excluded_.contains(key)});
      panel_.lines.resize(slots);
      for (PanelColumn& column : panel_.columns) column.values.resize(slots, kMissing);
    }
    return found->second;
  }

  void read_region(PanelArea& area) {
    if (is_missing_mark(csv_[region_])) return;
    const std::string region = text(region_);
    if (area.region.empty()) {
      area.region = fold(region);
      area.region_line = csv_.line();
    } else if (fold(region) != area.region) {
      csv_.reject(region_,
                  fmt::format("puts area {} in two regions: line {} has {}", in_quotes(csv_[area_]),
                              area.region_line, in_quotes(area.regions.usual())));
      return;
    }
    area.regions.add(region, 1);
  }

  double number(std::size_t column, ValueKind kind) {
    const double value = csv_.number(column);
    if (std::isnan(value) || fault(value, kind).empty()) return value;
    csv_.reject(column, std::string(fault(value, kind)));
    return kMissing;
  }

  double label(PanelColumn& column) {
    const std::string_view cell = csv_[column.index];
    if (is_missing_mark(cell)) return kMissing;
    const std::optional<double> numeric = parse_number(cell, csv_.decimal_mark());
    const std::string name = numeric ? fmt::to_string(*numeric) : fold(text(column.index));
    const std::size_t index = std::ranges::find(column.labels, name) - column.labels.begin();
    if (index == column.labels.size()) {
      csv_.limit(index + 1, kMaxLabels, "different labels in " + in_quotes(column.name));
      column.labels.push_back(name);
    }
    return index;
  }

  CsvReader& csv_;
  const DataRequest& request_;
  Panel& panel_;
  std::map<std::string, std::size_t> indices_;
  std::size_t area_ = 0;
  std::optional<std::size_t> name_;
  std::size_t region_ = 0;
  std::size_t year_ = 0;
  std::unordered_set<std::string> excluded_;
  std::unordered_map<std::string, std::size_t> areas_;
  std::size_t rows_ = 0;
};

// Reports the first of an area's values that differs from an earlier one of its vintage.
void check_constant(const Panel& panel, const ColumnUse& use, std::size_t area, CsvReader& csv) {
  const PanelColumn& column = panel.column(use.column);
  const PanelColumn* vintages = use.vintage.empty() ? nullptr : &panel.column(use.vintage);
  const auto vintage = [&](std::size_t slot) { return vintages ? vintages->values[slot] : 0; };
  const auto shown = [&](std::size_t slot) {
    const double value = column.values[slot];
    return column.labels.empty() ? fmt::to_string(value) : in_quotes(column.labels[value]);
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
          vintages ? fmt::format(" and vintage {}", in_quotes(vintages->labels[vintage(slot)]))
                   : "";
      csv.problems().add(fmt::format("{}: {} varies within area {}{}: line {} has {}",
                                     csv.place(panel.lines[slot], column.index), shown(slot),
                                     in_quotes(panel.areas[area].codes.usual()), within,
                                     panel.lines[*first], shown(*first)));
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

const PanelColumn& Panel::column(const std::string& name) const {
  return columns.at(std::ranges::find(columns, name, &PanelColumn::name) - columns.begin());
}

Panel read_panel(const std::filesystem::path& file, const DataRequest& request) {
  check_length(file);
  const PanelColumns& names = request.rules.columns;
  std::vector<std::string> landmarks{names.area, names.region, names.year};
  for (const ColumnUse& use : request.uses) landmarks.push_back(use.column);
  Panel panel;
  read_csv(file, landmarks, [&](CsvReader& csv) {
    panel = empty_panel(request);
    RowReader reader(csv, request, panel);
    while (csv.next()) reader.read_row();
    if (panel.areas.empty()) csv.problems().add(csv.source() + ": no row of data names an area");
    for (const ColumnUse& use : request.uses) {
      for (std::size_t area = 0; use.constant && area < panel.areas.size(); ++area) {
        check_constant(panel, use, area, csv);
      }
    }
  });
  return panel;
}

}  // namespace panelboot
