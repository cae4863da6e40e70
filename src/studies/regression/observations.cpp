#include "studies/regression/observations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <ranges>
#include <span>
#include <utility>

#include "core/input_error.hpp"
#include "io/csv/number.hpp"
#include "io/csv/reader.hpp"
#include "io/panel/cells.hpp"
#include "io/panel/cohort_datasets.hpp"
#include "io/panel/limits.hpp"
#include "io/panel/rows.hpp"
#include "io/problems.hpp"
#include "io/protocol/common.hpp"
#include "io/sha256.hpp"
#include "io/text.hpp"

namespace panelboot::regression {
namespace {

std::map<std::string, ValueKind> kinds_of(const Protocol& protocol) {
  const PanelColumns& names = protocol.rules.columns;
  std::map<std::string, ValueKind> kinds{{names.year, ValueKind::code}};
  for (const std::string& term : protocol.terms) {
    kinds[term] =
        protocol.rules.categorical.contains(term) ? ValueKind::category : ValueKind::number;
  }
  for (const std::string& effect : protocol.fixed_effects) kinds[effect] = ValueKind::code;
  kinds[protocol.cluster] = ValueKind::code;
  kinds[names.count] = ValueKind::count;
  kinds[names.exposure] = ValueKind::exposure;
  kinds.erase("");
  return kinds;
}

Columns selected(const Columns& all, const Texts& names, std::vector<std::size_t> rows) {
  std::vector<const double*> keys;
  for (const std::string& name : names) keys.push_back(all.at(name).values.data());
  std::ranges::sort(rows, [&](std::size_t a, std::size_t b) {
    for (const double* key : keys) {
      if (key[a] == key[b] || (std::isnan(key[a]) && std::isnan(key[b]))) continue;
      return key[a] < key[b] || std::isnan(key[b]);
    }
    return false;
  });
  Columns taken;
  for (const auto& [name, column] : all) {
    CohortColumn& kept = taken[name] = {.labels = column.labels};
    kept.values.reserve(rows.size());
    for (const std::size_t row : rows) kept.values.push_back(column.values[row]);
    kept.drop_unused_labels();
  }
  return taken;
}

// A column that names the clusters was read as text, though it is a term too.
std::vector<double> numbers_of(const std::string& name, CohortColumn column,
                               const std::string& source) {
  if (column.labels.empty()) return std::move(column.values);
  for (double& value : column.values) {
    const auto number = parse_number(column.labels[value], '.');
    if (!number) {
      throw InputError(fmt::format("{}: the term {} has {}, which is not a number", source,
                                   in_quotes(name), in_quotes(column.labels[value])));
    }
    value = *number;
  }
  return std::move(column.values);
}

void find_totals(const std::string& name, const Rows& rows, std::span<const std::size_t> used,
                 const std::string& source, Problems& problems) {
  const CohortColumn& column = rows.columns.at(name);
  for (const auto [level, label] : std::views::enumerate(column.labels)) {
    if (!names_total(label)) continue;
    const auto row =
        std::ranges::find(used, level, [&](std::size_t i) { return column.values[i]; });
    if (row == used.end()) continue;
    problems.add(fmt::format(
        "{}: {} looks like a total of other rows: remove it, or if it is not, rename it",
        cell_place(source, rows.lines[*row], name), in_quotes(label)));
  }
}

}  // namespace

Observations read_observations(const Protocol& protocol, const std::filesystem::path& file) {
  const Rows rows = read_rows(file, kinds_of(protocol), protocol.rules);
  const PanelColumns& roles = protocol.rules.columns;
  const std::vector<double>& counts = rows.columns.at(roles.count).values;
  const double* exposures =
      roles.exposure.empty() ? nullptr : rows.columns.at(roles.exposure).values.data();
  Problems problems;
  std::vector<std::size_t> used;
  std::vector<std::size_t> unused;
  for (std::size_t row = 0; row < counts.size(); ++row) {
    const bool unexposed = exposures != nullptr && exposures[row] == 0;
    if (unexposed && counts[row] > 0) {
      problems.add(cell_place(file.string(), rows.lines[row], roles.exposure) +
                   ": 0 is an exposure that is not above zero, in a row with events");
    }
    const auto lacks = [&](const auto& column) { return std::isnan(column.second.values[row]); };
    (unexposed || std::ranges::any_of(rows.columns, lacks) ? unused : used).push_back(row);
  }
  const Texts names = protocol.columns();
  for (const std::string& name : std::views::keys(rows.columns))
    find_totals(name, rows, used, file.string(), problems);
  if (used.empty()) {
    problems.add(fmt::format("{}: no row has every value that the study reads; line {} has {}",
                             file.string(), rows.lines[0], reason_of(rows.columns, names, 0)));
  }
  problems.throw_if_any();
  return {selected(rows.columns, names, std::move(used)),
          selected(rows.columns, names, std::move(unused))};
}

// Columns are numbered in the order of their names, which may hold a slash.
Datasets to_datasets(const Observations& observations) {
  Datasets datasets;
  Texts names;
  for (const auto& [name, column] : observations.used) {
    for (const auto& [part, each] :
         {std::pair{"used", &column}, {"unused", &observations.unused.at(name)}}) {
      const std::string path = fmt::format("cohort/{}_{}", part, names.size());
      datasets[path] = Numbers{{each->values.size()}, each->values};
      datasets[path + "_labels"] = each->labels;
    }
    names.push_back(name);
  }
  datasets["cohort/columns"] = names;
  return datasets;
}

Observations observations_from(const Datasets& datasets) {
  Observations observations;
  for (int c = 0; const std::string& name : std::get<Texts>(datasets.at("cohort/columns"))) {
    for (const auto& [part, columns] :
         {std::pair{"used", &observations.used}, {"unused", &observations.unused}}) {
      const std::string path = fmt::format("cohort/{}_{}", part, c);
      (*columns)[name] = {std::get<Numbers>(datasets.at(path)).values,
                          std::get<Texts>(datasets.at(path + "_labels"))};
    }
    ++c;
  }
  return observations;
}

std::string hash_of(const Columns& columns) {
  Sha256 hash;
  for (const auto& [name, column] : columns) {
    hash.add(fmt::format("\n{}\t{}", name, sha256(column.values)));
    for (const std::string& label : column.labels) hash.add('\t' + fold(label));
  }
  return hash.hex();
}

std::size_t rows_of(const Columns& columns) { return columns.begin()->second.values.size(); }

std::vector<Cell> row_of(const Columns& columns, const Texts& names, std::size_t row) {
  std::vector<Cell> cells;
  cells.reserve(names.size() + 1);
  for (const std::string& name : names) cells.push_back(cell_of(columns.at(name), row));
  return cells;
}

std::string reason_of(const Columns& unused, const Texts& names, std::size_t row) {
  std::string reason;
  for (const std::string& name : names) {
    if (std::isnan(unused.at(name).values[row])) reason += (reason.empty() ? "" : ", ") + name;
  }
  return reason.empty() ? "no exposure and no events" : "no value of " + reason;
}

Data data_of(const Protocol& protocol, const Columns& used, const std::string& source) {
  const PanelColumns& roles = protocol.rules.columns;
  const std::size_t rows = rows_of(used);
  const auto levels = [&](const std::string& name) {
    return std::vector<int>(used.at(name).values.begin(), used.at(name).values.end());
  };
  Data data{protocol.family, used.at(roles.count).values,
            roles.exposure.empty() ? std::vector(rows, 1.0) : used.at(roles.exposure).values,
            levels(protocol.cluster)};
  for (const std::string& name : protocol.fixed_effects) {
    data.fixed_effects.push_back(
        {name, levels(name), static_cast<int>(used.at(name).labels.size())});
  }
  for (const std::string& name : protocol.terms) {
    const CohortColumn& column = used.at(name);
    if (!protocol.rules.categorical.contains(name)) {
      data.terms.push_back({name, numbers_of(name, column, source)});
      continue;
    }
    const std::size_t most = std::min<std::size_t>(kMaxControls, kMaxPanelValues / rows);
    if (column.labels.size() < 2 || data.terms.size() + column.labels.size() - 1 > most) {
      throw InputError(fmt::format(
          "{}: the term {} has {} in the rows that are used{}", source, in_quotes(name),
          column.labels.size() < 2 ? "one level" : fmt::format("{} levels", column.labels.size()),
          column.labels.size() < 2
              ? ""
              : fmt::format(", but there may be only {} coefficients; make it one of fixed_effects",
                            most)));
    }
    for (std::size_t level = 1; level < column.labels.size(); ++level) {
      Term& term = data.terms.emplace_back(Term{name + '=' + column.labels[level], column.values});
      for (double& value : term.values) value = value == static_cast<double>(level);
    }
  }
  return data;
}

}  // namespace panelboot::regression
