#pragma once

#include <string>

#include "io/json.hpp"
#include "io/table.hpp"

// Reading a summary, in which any value, or a whole part, may be null.
namespace panelboot {

// Null where there is no such key or index.
const Json& at(const Json& json, const std::string& key);
const Json& at(const Json& json, int index);

template <class First, class Second, class... Rest>
const Json& at(const Json& json, const First& first, const Second& second, const Rest&... rest) {
  return at(at(json, first), second, rest...);
}

// Missing for null; 0 or 1 for a boolean.
double number(const Json& json);
// Booleans become "true" and "false".
Cell cell(const Json& json);

}  // namespace panelboot
