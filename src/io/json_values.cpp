#include "io/json_values.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/missing.hpp"

namespace panelboot {
namespace {

const Json& null() {
  static const Json nothing;
  return nothing;
}

}  // namespace

Json known_if(bool known, Json value) { return known ? std::move(value) : Json(); }
Json or_null(std::optional<bool> value) { return value ? Json(*value) : Json(); }
Json whole(double count) { return known_if(std::isfinite(count), std::llround(count)); }
Json pair(Interval interval) { return Json::array({interval.lower, interval.upper}); }

Json pairs(const MonteCarloRanges& ranges) {
  return {{"lower", pair(ranges.lower)}, {"upper", pair(ranges.upper)}};
}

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

std::string fixed(const Json& value, int decimals) {
  const bool fits = std::abs(number(value)) < 1e9;
  return fits ? fmt::format("{:.{}f}", number(value), decimals) : brief(value);
}

std::string brief(const Json& value) {
  if (value.is_array()) return brief(value[0]) + " to " + brief(value[1]);
  return std::isnan(number(value)) ? "-" : fmt::format("{:.4g}", number(value));
}

std::string in_words(const Json& range) {
  const bool open_below = std::isnan(number(range[0]));
  const bool open_above = std::isnan(number(range[1]));
  if (open_below) return open_above ? "anywhere" : "below " + brief(range[1]);
  return open_above ? "above " + brief(range[0]) : "from " + brief(range);
}

}  // namespace panelboot
