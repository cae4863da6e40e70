#include "studies/statistic/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/input_error.hpp"
#include "io/csv/number.hpp"
#include "io/csv/reader.hpp"
#include "io/panel/cells.hpp"
#include "io/panel/limits.hpp"
#include "io/text.hpp"

namespace panelboot::statistic {
namespace {

constexpr const char* kNumberColumn = "cluster_number";

// A double would lose the zeros of 007, and the last digits of a long serial number.
bool is_number(std::string_view cell) {
  constexpr std::size_t kMostDigits = 15;
  if (!is_digits(cell)) return parse_number(cell, '.') || parse_number(cell, ',');
  return cell.size() == 1 || (cell[0] != '0' && cell.size() <= kMostDigits);
}

std::vector<bool> numeric_columns(const std::filesystem::path& file, const DataRules& rules) {
  CsvReader csv(file, {rules.cluster});
  if (!is_regular_file(file)) throw InputError(csv.source() + ": give a file, not a pipe");
  const Cells cells(csv, rules.missing);
  std::vector<bool> numeric(csv.header().size(), true);
  numeric[csv.column({rules.cluster})] = false;
  while (csv.next()) {
    for (std::size_t k = 0; k < numeric.size(); ++k) {
      if (csv.header()[k].empty() || !numeric[k]) continue;
      numeric[k] = is_number(csv[k]) || cells.is_blank(k);
    }
  }
  return numeric;
}

// `spellings` are the first of each cluster so far, by `code`.
void check_cluster(CsvReader& csv, std::size_t column, bool literal, const Cells& cells,
                   std::size_t code, Texts& spellings) {
  const bool is_new = code == spellings.size();
  if (is_new) spellings.emplace_back(csv[column]);
  const bool is_total = is_new && names_total(csv[column]);
  if (!cells.is_blank(column) && !is_total && !literal) return;
  if (tidy(csv[column]).empty()) {
    csv.reject(column, "names no cluster");
  } else if (!literal) {
    csv.reject(column,
               "names no cluster: remove the row, or if it does, give the protocol "
               "\"literal_clusters\": true");
  } else if (csv[column] != spellings[code]) {
    csv.reject(column,
               fmt::format("and {} differ only in case, spaces or leading zeros: spell them "
                           "alike if they are one cluster, or else rename one",
                           in_quotes(spellings[code])));
  }
}

Data read_columns(CsvReader& csv, const DataRules& rules, const std::vector<bool>& numeric) {
  Data data;
  std::vector<std::size_t> places;
  const std::size_t cluster = csv.column({rules.cluster});
  for (std::size_t k = 0; k < numeric.size(); ++k) {
    if (csv.header()[k].empty()) continue;
    if (csv.header()[k] == kNumberColumn) {
      csv.problems().add(fmt::format("{}: rename the column {}: the program is given one of ours",
                                     csv.source(), kNumberColumn));
    }
    places.push_back(csv.column({csv.header()[k]}));  // refuses a name that comes twice
    data.header.push_back(csv.header()[k]);
    if (!numeric[k]) data.columns.emplace_back(Texts{});
    if (numeric[k]) data.columns.emplace_back(Numbers{{0}});
  }

  Cells cells(csv, rules.missing);
  Codes codes;
  std::vector<double> met;
  Texts spellings;
  while (csv.next()) {
    met.push_back(codes.add(cells.text(cluster)));
    check_cluster(csv, cluster, rules.literal_clusters, cells, met.back(), spellings);
    csv.limit(met.size(), kMaxPanelRows, "rows");
    csv.limit(met.size() * places.size(), kMaxPanelValues, "values (rows x columns)");
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (auto* numbers = std::get_if<Numbers>(&data.columns[i])) {
        numbers->values.push_back(cells.value(places[i], ValueKind::number, codes));
        ++numbers->shape[0];
      } else {
        const std::string text = tidy_cell(cells.text(places[i]));
        const bool missing = std::ranges::contains(rules.missing, text);
        std::get<Texts>(data.columns[i]).push_back(missing ? "" : text);
      }
    }
  }
  if (met.empty()) csv.problems().add(csv.source() + ": has no row of data");

  CohortColumn ordered = ordered_levels(std::move(met), codes);
  data.cluster_of_row = std::move(ordered.values);
  data.clusters = std::move(ordered.labels);
  // The program must find one spelling of each cluster, or it would split what is drawn as one.
  auto& names = std::get<Texts>(data.columns[std::ranges::find(places, cluster) - places.begin()]);
  std::ranges::transform(data.cluster_of_row, names.begin(),
                         [&](double number) { return data.clusters[number]; });
  return data;
}

Table table_of(const Data& data, bool numbered) {
  Table table{data.header};
  if (numbered) table.columns.insert(table.columns.begin(), kNumberColumn);
  table.more_rows = [&data, numbered](const Table::RowWriter& write) {
    std::vector<Cell> cells;
    for (std::size_t row = 0; row < data.cluster_of_row.size(); ++row, cells.clear()) {
      if (numbered) cells.emplace_back(data.cluster_of_row[row]);
      for (const auto& column : data.columns) {
        const auto* numbers = std::get_if<Numbers>(&column);
        cells.push_back(numbers ? Cell(numbers->values[row]) : std::get<Texts>(column)[row]);
      }
      write(cells);
    }
  };
  return table;
}

std::string column_path(std::size_t column) { return fmt::format("data/column_{}", column + 1); }

}  // namespace

Table Data::table() const { return table_of(*this, false); }

std::string Data::for_program() const {
  return to_csv(table_of(*this, true), /*for_spreadsheet=*/false);
}

Data read_data(const std::filesystem::path& file, const DataRules& rules) {
  const std::vector<bool> numeric = numeric_columns(file, rules);
  CsvReader csv(file, {rules.cluster});
  for (std::size_t k = 0; k < numeric.size(); ++k)
    csv.give_say(k, numeric[k] ? Say::first : Say::second);
  Data data = read_columns(csv, rules, numeric);
  csv.finish();
  return data;
}

Datasets to_datasets(const Data& data) {
  Datasets datasets{{"data/header", data.header},
                    {"data/cluster", Numbers{{data.cluster_of_row.size()}, data.cluster_of_row}}};
  for (std::size_t k = 0; k < data.columns.size(); ++k) datasets[column_path(k)] = data.columns[k];
  return datasets;
}

Data data_from(const Datasets& datasets) {
  Data data{std::get<Texts>(datasets.at("statistic/clusters")),
            std::get<Numbers>(datasets.at("data/cluster")).values,
            std::get<Texts>(datasets.at("data/header"))};
  for (std::size_t k = 0; k < data.header.size(); ++k) {
    data.columns.push_back(datasets.at(column_path(k)));
  }
  return data;
}

}  // namespace panelboot::statistic
