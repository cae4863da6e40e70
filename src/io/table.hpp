#pragma once

#include <string>
#include <variant>
#include <vector>

namespace panelboot {

// A missing number is a blank cell. Text stays text in a spreadsheet.
using Cell = std::variant<double, std::string>;

struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

std::string to_csv(const Table& table);

}  // namespace panelboot
