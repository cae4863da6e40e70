#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace panelboot {

struct CsvLayout {
  char delimiter = ',';
  std::size_t header_line = 0;  // 0 if there is no row at all
  bool row_names = false;       // as R's write.table: rows have a first cell that the header lacks
};

// The delimiter and the row, among the first in `head`, that give the most of these columns.
CsvLayout find_layout(const std::string& source, std::string_view head,
                      std::span<const std::string> columns);

}  // namespace panelboot
