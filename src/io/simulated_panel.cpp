#include "io/simulated_panel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/table.hpp"

namespace panelboot {

std::string simulated_panel_csv(const SimulationOptions& options) {
  const SimulatedPanel panel = simulate(options);
  const std::size_t digits = std::max<std::size_t>(3, std::to_string(options.areas).size());
  Table table{{"code", "name", "region"}};
  table.columns.insert(table.columns.end(), panel.columns.begin(), panel.columns.end());
  for (const auto& [area, values] : panel.rows) {
    std::vector<Cell>& row = table.rows.emplace_back();
    row.reserve(table.columns.size());
    row.insert(row.end(), {fmt::format("S{:0{}}", area + 1, digits),
                           fmt::format("Simulated area {}", area + 1),
                           panel.regions[panel.region_of_area[area]]});
    row.insert(row.end(), values.begin(), values.end());
  }
  return to_csv(table);
}

}  // namespace panelboot
