#include "io/simulated_panel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/table.hpp"

namespace panelboot {

std::string simulated_panel_csv(const SimulationOptions& options) {
  const SimulatedPanel panel = simulate(options);
  const std::size_t digits = std::max<std::size_t>(3, std::to_string(options.areas).size());
  Table table{{"code", "name", "region"}};
  table.columns.append_range(panel.columns);
  if (options.ragged) table.columns.emplace_back("setting");
  const std::size_t urban = std::ranges::find(panel.columns, "urban_share") - panel.columns.begin();
  table.more_rows = [&](const Table::RowWriter& write) {
    std::vector<Cell> row;
    for (const auto& [area, values] : panel.rows) {
      row = {fmt::format("S{:0{}}", area + 1, digits), fmt::format("Simulated area {}", area + 1),
             panel.regions[panel.region_of_area[area]]};
      row.append_range(values);
      const char* outside = values[urban] > 0.6 ? "town" : "rural";
      if (options.ragged) row.emplace_back(values[urban] > 0.9 ? "urban" : outside);
      write(row);
    }
  };
  return to_csv(table);
}

}  // namespace panelboot
