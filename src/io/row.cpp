#include "io/row.hpp"

#include <algorithm>
#include <stdexcept>

namespace panelboot {

void Row::cells(std::span<const std::string> names, std::vector<double>& values) {
  if (names_ != nullptr) {
    for (const std::string& name : names) add_name(name);
    return;
  }
  const std::size_t at = take(names.size());
  if (is_reading()) {
    values.assign(from_ + at, from_ + at + names.size());
  } else {
    if (values.size() > names.size()) overrun();
    std::ranges::transform(values, to_ + at, canonical);
  }
}

void Row::add_name(std::string_view name) { names_->push_back(prefix_ + std::string(name)); }

void Row::overrun() { throw std::logic_error("a record has fewer columns than its study lists"); }

}  // namespace panelboot
