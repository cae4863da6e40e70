#include "io/report/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace panelboot::report {
namespace {

constexpr int kMostDecimals = 17;

}  // namespace

std::string fixed(double value, int decimals) {
  if (!std::isfinite(value)) return "–";
  if (std::abs(value) >= 1e15) return fmt::format("{:.2e}", value);
  std::string text = fmt::format("{:.{}f}", std::abs(value), decimals);
  for (int at = static_cast<int>(std::min(text.find('.'), text.size())) - 3; at > 0; at -= 3) {
    text.insert(at, ",");
  }
  return value < 0 && text.find_first_of("123456789") != std::string::npos ? "−" + text : text;
}

std::string whole(double value) { return fixed(value, 0); }

std::string figures(double value, int digits) {
  if (value == 0 || !std::isfinite(value)) return whole(value);
  if (std::abs(value) < 1e-6) return fmt::format("{:.{}g}", value, digits);
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(value))));
  return fixed(value, std::clamp(digits - 1 - magnitude, 0, kMostDecimals));
}

std::string plain(double value, int digits) {
  std::string text = figures(value, digits);
  if (!text.contains('.') || text.contains('e')) return text;
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string percent(double share) {
  if (std::isnan(share)) return whole(share);
  // Nearly none and nearly all are not printed as none and all.
  if (share > 0 && share < 0.01) return plain(100 * share, 2) + "%";
  return share > 0.99 && share < 1 - 1e-12 ? ">99%" : whole(100 * share) + "%";
}

std::string between(Interval interval, int decimals) {
  if (std::isnan(interval.lower) && std::isnan(interval.upper)) return whole(interval.lower);
  return fixed(interval.lower, decimals) + " to " + fixed(interval.upper, decimals);
}

std::string open_range(Interval range, int decimals) {
  if (std::isnan(range.lower)) {
    return std::isnan(range.upper) ? "anywhere" : "below " + fixed(range.upper, decimals);
  }
  return std::isnan(range.upper) ? "above " + fixed(range.lower, decimals)
                                 : "from " + between(range, decimals);
}

std::string counted(double count, const std::string& one, const std::string& many) {
  const std::string plural = many.empty() ? one + 's' : many;
  return whole(count) + ' ' + (count == 1 ? one : plural);
}

int digits_apart(double value, Interval thresholds) {
  int digits = 3;
  for (const double threshold : {thresholds.lower, thresholds.upper}) {
    if (value == threshold || std::isnan(threshold)) continue;
    while (digits < kMostDecimals && plain(value, digits) == plain(threshold, digits)) ++digits;
  }
  return digits;
}

}  // namespace panelboot::report
