#include "io/panel/suspects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <vector>

#include "io/panel/cells.hpp"

namespace panelboot {
namespace {

constexpr double kHuge = 1e15;  // as are the fill values of gridded data, such as 1e20
constexpr std::array kIntegerLimits{32767.0,      32768.0,      65535.0,
                                    2147483647.0, 2147483648.0, 4294967295.0};

// Counts and exposures have long tails of whole numbers, so only their longer runs of nines do.
bool looks_like_code(double value, ValueKind kind) {
  const double size = std::abs(value);
  if (size >= kHuge || (value < 0 && size < 10 && size == std::floor(size))) return true;
  const double least_code = value < 0 ? 9.9 : 97;
  if (size < (kind == ValueKind::number ? least_code : 999)) return false;
  if (std::ranges::contains(kIntegerLimits, size)) return true;
  // A quick test of the hundredths and of the last digits, which nearly all values fail.
  const auto hundredths = std::llround(size * 100);
  const auto last = hundredths / 100 % 1000;
  if (hundredths % 100 != 0 ? hundredths % 100 < 90 : last % 111 != 0 && last < 990 && size > 100) {
    return false;
  }
  std::string digits = fmt::to_string(size);
  std::erase(digits, '.');
  const std::size_t run = std::min(digits.find_first_not_of(digits[0]), digits.size());
  if (digits[0] == '9') return run + 1 >= digits.size() && digits.back() >= '6';
  return run == digits.size() &&
         (value < 0 || run >= 5 || (digits[0] >= '7' && run >= 3 && kind == ValueKind::number));
}

// `rest` is the other values, ascending, of `all` in the column.
bool lies_apart(double code, std::span<const double> rest, std::size_t all) {
  const double low = rest.front();
  const double high = rest.back();
  const double scale = std::max({high - low, high, -low});
  const double gap = std::max(low - code, code - high);
  if (std::abs(code) >= kHuge) return scale > 0 && gap > 1e6 * scale;
  if (code < 0 && code >= -9) {  // among values that are never negative, and come nowhere near it
    const bool whole = std::ranges::all_of(rest, [](double x) { return x == std::floor(x); });
    const bool varied = std::ranges::upper_bound(rest, low) < std::ranges::lower_bound(rest, high);
    if (low < 0 || !varied || 4 * rest.size() < 3 * all) return false;
    return low >= 10 || (!whole && gap > rest[rest.size() / 10] - low);
  }
  if (code <= -99 && low >= 0) return true;
  // A long tail ends in so short a number by chance, unless the leap is longer than the tail.
  const std::span positive(std::ranges::upper_bound(rest, 0), rest.end());
  const bool by_chance = code > 0 && code < 999 && !positive.empty() &&
                         code / high < high / positive[positive.size() / 2];
  return gap > 2 * scale && !by_chance;
}

}  // namespace

void find_codes(std::span<const double> values, ValueKind kind, std::span<const double> genuine,
                const Placer& place, Problems& problems) {
  std::set<double> suspects;
  std::vector<double> rest;
  std::size_t all = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    ++all;
    if (looks_like_code(value, kind) && !std::ranges::contains(genuine, value)) {
      suspects.insert(value);
    } else {
      rest.push_back(value);
    }
  }
  // A column may just be in a tiny unit.
  const auto is_huge = [](double value) { return std::abs(value) >= kHuge; };
  if (std::ranges::count_if(suspects, is_huge) > 2) std::erase_if(suspects, is_huge);
  if (suspects.empty() || rest.empty()) return;
  const auto [low, high] = std::ranges::minmax(rest);
  if (*suspects.begin() >= low && *suspects.rbegin() <= high) return;
  std::ranges::sort(rest);
  for (const double code : suspects) {
    if (!lies_apart(code, rest, all)) continue;
    problems.add(fmt::format(
        R"({}: {} looks like a code, since the other values lie from {} to {}{}, or else in "not_missing")",
        place(std::ranges::find(values, code) - values.begin()), code, rest.front(), rest.back(),
        kMissingHint));
  }
}

void find_strays(std::span<const double> values, double low, double high, const Placer& place,
                 Problems& problems) {
  const double reach = 10 * (high - low);
  // A control that was constant in training is not in the model.
  for (std::size_t row = 0; row < values.size() && reach > 0; ++row) {
    if (!(values[row] < low - reach || values[row] > high + reach)) continue;
    problems.add(fmt::format(
        "{}: {} is far outside the model's training range, about {:.4g} to {:.4g}; check its "
        "units, or leave the cell blank",
        place(row), values[row], low, high));
  }
}

}  // namespace panelboot
