#include "io/json_values.hpp"

#include <nlohmann/json.hpp>

#include "core/missing.hpp"

namespace panelboot {
namespace {

const Json& null() {
  static const Json nothing;
  return nothing;
}

}  // namespace

const Json& at(const Json& json, const std::string& key) {
  return json.contains(key) ? json[key] : null();
}

const Json& at(const Json& json, int index) {
  return json.is_array() && index < std::ssize(json) ? json[index] : null();
}

double number(const Json& json) {
  if (json.is_boolean()) return json.get<bool>() ? 1 : 0;
  return json.is_number() ? json.get<double>() : kMissing;
}

Cell cell(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (json.is_boolean()) return json.dump();
  return number(json);
}

}  // namespace panelboot
