#include "io/report/value.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "io/json_values.hpp"

namespace panelboot::report {

Value Value::operator[](const std::string& key) const { return Value(at(*json_, key)); }

Value Value::operator[](std::size_t index) const {
  return Value(at(*json_, static_cast<int>(index)));
}

std::vector<Value> Value::items() const {
  if (!json_->is_array()) return {};
  return {json_->begin(), json_->end()};
}

std::vector<std::pair<std::string, Value>> Value::members() const {
  if (!json_->is_object()) return {};
  const auto& object = json_->get_ref<const Json::object_t&>();
  return {object.begin(), object.end()};
}

// A number that is not finite is null in summary.json, but not yet here.
bool Value::exists() const {
  return json_->is_number() ? std::isfinite(number()) : !json_->is_null();
}

bool Value::is_true() const { return number() == 1; }

bool Value::is_false() const { return number() == 0; }

double Value::number() const { return panelboot::number(*json_); }

std::vector<double> Value::numbers() const {
  std::vector<double> all;
  for (const Value item : items()) all.push_back(item.number());
  return all;
}

Interval Value::interval() const { return {(*this)[0].number(), (*this)[1].number()}; }

std::string Value::text() const {
  if (json_->is_string()) return json_->get<std::string>();
  return exists() ? json_->dump() : "";
}

Row Value::texts() const {
  Row all;
  for (const Value item : items()) all.emplace_back(item.text());
  return all;
}

}  // namespace panelboot::report
