#include "io/panel/cohort_datasets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/sha256.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

template <class Item>
Texts texts_of(const std::vector<Item>& items, std::string Item::* member) {
  Texts texts;
  texts.reserve(items.size());
  for (const Item& item : items) texts.push_back(item.*member);
  return texts;
}

// Tidy names hold no tab or line break, so these keep them apart.
std::string area_lines(const Cohort& cohort) {
  std::string lines;
  for (const Area& area : cohort.areas) {
    lines += fmt::format("{}\t{}\n", fold(area.code), fold(cohort.regions[area.region]));
  }
  return lines;
}

// Whether any is filled.
bool add_cells(const std::vector<const CohortColumn*>& columns, std::size_t slot,
               std::vector<Cell>& row) {
  bool filled = false;
  for (const CohortColumn* column : columns) {
    row.push_back(cell_of(*column, slot));
    filled |= !std::isnan(column->values[slot]);
  }
  return filled;
}

}  // namespace

Datasets to_datasets(const Cohort& cohort) {
  Numbers regions{{cohort.areas.size()}};
  for (const Area& area : cohort.areas) regions.values.push_back(area.region);
  Numbers values{{cohort.columns.size(), cohort.areas.size(), cohort.years.size()}};
  values.values.reserve(values.shape[0] * values.shape[1] * values.shape[2]);
  Texts columns;
  Texts labels;
  Texts label_columns;
  for (const auto& [name, column] : cohort.columns) {
    columns.push_back(name);
    values.values.append_range(column.values);
    labels.append_range(column.labels);
    label_columns.resize(labels.size(), name);
  }
  Datasets datasets{
      {"cohort/regions", cohort.regions},
      {"cohort/areas", texts_of(cohort.areas, &Area::code)},
      {"cohort/area_names", texts_of(cohort.areas, &Area::name)},
      {"cohort/area_regions", regions},
      {"cohort/years", Numbers{{cohort.years.size()}, {cohort.years.begin(), cohort.years.end()}}},
      {"cohort/columns", columns},
      {"cohort/labels", labels},
      {"cohort/label_columns", label_columns},
      {"cohort/excluded", texts_of(cohort.exclusions, &Exclusion::code)},
      {"cohort/excluded_names", texts_of(cohort.exclusions, &Exclusion::name)},
      {"cohort/excluded_reasons", texts_of(cohort.exclusions, &Exclusion::reason)}};
  datasets["cohort/values"] = std::move(values);  // an initialiser list would copy it
  if (!cohort.absent.empty()) {
    datasets["cohort/absent"] = Numbers{{cohort.areas.size(), cohort.years.size()},
                                        {cohort.absent.begin(), cohort.absent.end()}};
  }
  return datasets;
}

Cohort cohort_from(const Datasets& datasets) {
  const auto texts = [&](const std::string& name) -> const Texts& {
    return std::get<Texts>(datasets.at("cohort/" + name));
  };
  const auto numbers = [&](const std::string& name) -> const std::vector<double>& {
    return std::get<Numbers>(datasets.at("cohort/" + name)).values;
  };
  Cohort cohort{.regions = texts("regions"),
                .years = {numbers("years").begin(), numbers("years").end()}};
  for (std::size_t a = 0; a < texts("areas").size(); ++a) {
    cohort.areas.push_back({texts("areas")[a], texts("area_names").at(a),
                            static_cast<int>(numbers("area_regions").at(a))});
  }
  const std::size_t size = cohort.areas.size() * cohort.years.size();
  auto first = numbers("values").begin();
  for (const std::string& name : texts("columns")) {
    cohort.columns[name].values.assign(first, first + size);
    first += size;
  }
  for (std::size_t i = 0; i < texts("labels").size(); ++i) {
    cohort.columns.at(texts("label_columns").at(i)).labels.push_back(texts("labels")[i]);
  }
  for (std::size_t i = 0; i < texts("excluded").size(); ++i) {
    cohort.exclusions.push_back(
        {texts("excluded")[i], texts("excluded_names").at(i), texts("excluded_reasons").at(i)});
  }
  if (datasets.contains("cohort/absent")) {
    cohort.absent.assign(numbers("absent").begin(), numbers("absent").end());
  }
  return cohort;
}

std::map<std::string, std::string> cohort_hashes(const Cohort& cohort,
                                                 std::optional<int> awaited_year) {
  std::string panel = area_lines(cohort);
  std::string awaited;
  for (const auto& [name, column] : cohort.columns) {
    Texts labels = column.labels;
    for (std::string& label : labels) label = fold(label);
    panel += fmt::format("{}\t{}\n", name, fmt::join(labels, "\t"));
    for (const int year : cohort.years) {
      const std::vector<double> values = cohort.values(name, year);
      if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) continue;
      (year == awaited_year ? awaited : panel) +=
          fmt::format("{}\t{}\t{}\n", name, year, sha256(values));
    }
  }
  std::map<std::string, std::string> hashes{{"panel", sha256(panel)}};
  if (!awaited.empty()) hashes["assessment_year"] = sha256(awaited);
  return hashes;
}

std::string training_hash(const Cohort& cohort, int last_year) {
  Sha256 hash;
  hash.add(area_lines(cohort));
  for (const auto& [name, column] : cohort.columns) {
    for (const int year : cohort.years) {
      if (year > last_year) break;
      const std::vector<double> values = cohort.values(name, year);
      hash.add(
          fmt::format("{}\t{}\t{}\n", name, year, column.labels.empty() ? sha256(values) : ""));
      if (column.labels.empty()) continue;
      // A later year's label may come between the others, and so change their numbers.
      for (const double level : values) {
        hash.add(std::isnan(level) ? "\n" : fold(column.labels[level]) + '\n');
      }
    }
  }
  return hash.hex();
}

Table cohort_table(const Cohort& cohort, const PanelColumns& roles) {
  Table table{{roles.area}};
  const auto add = [&](const std::string& name) {
    const bool is_new = !name.empty() && !std::ranges::contains(table.columns, name);
    if (is_new) table.columns.push_back(name);
    return is_new;
  };
  const bool named = roles.name != roles.region && roles.name != roles.year &&
                     !cohort.columns.contains(roles.name) && add(roles.name);
  const bool placed = add(roles.region);
  add(roles.year);
  std::vector<const CohortColumn*> columns;
  const auto add_values = [&](const std::string& name) {
    if (cohort.columns.contains(name) && add(name)) columns.push_back(&cohort.columns.at(name));
  };
  add_values(roles.count);
  add_values(roles.exposure);
  for (const auto& [name, column] : cohort.columns) add_values(name);
  table.more_rows = [&cohort, columns, named, placed](const Table::RowWriter& write) {
    std::vector<Cell> row;
    for (std::size_t slot = 0; const Area& area : cohort.areas) {
      row = {area.code};
      if (named) row.emplace_back(area.name);
      if (placed) row.emplace_back(cohort.regions[area.region]);
      const std::size_t fixed = row.size();
      for (const int year : cohort.years) {
        row.resize(fixed);
        row.emplace_back(static_cast<double>(year));
        if (add_cells(columns, slot, row)) write(row);
        ++slot;
      }
    }
  };
  return table;
}

Cell cell_of(const CohortColumn& column, std::size_t row) {
  const double value = column.values[row];
  if (column.labels.empty() || std::isnan(value)) return value;
  return column.labels[value];
}

}  // namespace panelboot
