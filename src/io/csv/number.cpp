#include "io/csv/number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "io/text.hpp"

namespace panelboot {
namespace {

constexpr std::size_t kLongestNumber = 400;  // a double in fixed notation fits

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool skip(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

std::string_view take_digits(std::string_view& text) {
  const auto digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

// Writes the digits before the decimal mark. Null if they are not grouped in threes. A number with
// an exponent has no groups: 1.643e+09 is not 1643e+09, whatever the file's decimal mark.
char* copy_whole_part(std::string_view& text, char decimal_mark, char* out) {
  const std::string_view lead = take_digits(text);
  out = std::ranges::copy(lead, out).out;
  if (lead.empty() || lead.size() > 3 || lead[0] == '0') return out;
  if (has_exponent(text)) return out;
  const char group_mark = decimal_mark == '.' ? ',' : '.';
  for (const std::string_view separator :
       {{&group_mark, 1}, std::string_view(" "), {"'"}, {"\u2019"}}) {
    if (!text.starts_with(separator)) continue;
    while (skip(text, separator)) {
      const std::string_view group = take_digits(text);
      if (group.size() != 3) return nullptr;
      out = std::ranges::copy(group, out).out;
    }
    break;
  }
  return out;
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value + 0.0;  // -0 is 0
}

// Rewrites the number in plain form, so that every spelling gives the same double.
std::optional<double> parse_tidy(std::string_view text, char decimal_mark) {
  if (text.size() > kLongestNumber) return std::nullopt;
  std::array<char, kLongestNumber + 4> plain;
  char* end = plain.data();
  if (skip(text, "-") || skip(text, "\u2212")) {
    *end++ = '-';
  } else {
    skip(text, "+");
  }
  std::string_view exponent;
  if (text.ends_with('%')) {
    exponent = "e-2";
    text.remove_suffix(text.ends_with(" %") ? 2 : 1);
  }
  end = copy_whole_part(text, decimal_mark, end);
  if (end == nullptr) return std::nullopt;
  if (skip(text, {&decimal_mark, 1})) {
    *end++ = '.';
    end = std::ranges::copy(take_digits(text), end).out;
  }
  if (!text.empty() && text[0] != 'e' && text[0] != 'E') return std::nullopt;
  end = std::ranges::copy(exponent, std::ranges::copy(text, end).out).out;
  return parse_plain({plain.data(), end});
}

}  // namespace

bool is_missing_mark(std::string_view cell) {
  static constexpr auto kMarks = std::to_array<std::string_view>(
      {"", "na", "n/a", "#n/a", "<na>", "nan", "null", ".", "..", "...", ":", "[x]", "[z]", "[c]"});
  const auto is_graphic = [](char c) { return c > ' ' && c <= '~'; };
  if (!cell.empty() && is_digit(cell[0])) return false;
  if (cell.size() > 4 && is_graphic(cell.front()) && is_graphic(cell.back())) return false;
  const std::string text = tidy(cell);
  return text.size() <= 4 && std::ranges::contains(kMarks, fold(text));
}

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  const auto value = decimal_mark == '.' ? parse_plain(cell) : std::nullopt;
  return value ? value : parse_tidy(tidy(cell), decimal_mark);
}

bool has_mark(std::string_view cell) {
  return std::ranges::any_of(cell, [](char c) { return c == '.' || c == ','; });
}

bool has_exponent(std::string_view cell) {
  return std::ranges::any_of(cell, [](char c) { return c == 'e' || c == 'E'; });
}

std::string tidy_cell(std::string_view cell) {
  std::string text = tidy(cell);
  if (text.starts_with('\'') && text.find_first_of("=+-@") == 1) text.erase(0, 1);
  return text;
}

std::string tidy_code(std::string_view cell) {
  std::string code = tidy_cell(cell);
  std::string_view rest = code;
  if (!take_digits(rest).empty() && (rest == ".0" || rest == ",0")) code.resize(code.size() - 2);
  return code;
}

std::string code_key(std::string_view cell) {
  std::string key = fold(tidy_code(cell));
  if (is_digits(key)) key.erase(0, std::min(key.find_first_not_of('0'), key.size() - 1));
  return key;
}

std::string column_key(std::string_view name) {
  std::string key = fold(tidy_cell(name));
  std::ranges::replace(key, ' ', '_');
  return key;
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

}  // namespace panelboot
