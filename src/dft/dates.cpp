#include "dft/dates.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <string>
#include <utility>

#include "io/text.hpp"

namespace panelboot::dft {
namespace {

// Two numbers, of which one is the month and the other the day or year. Both are 0 if it has none.
std::pair<unsigned, unsigned> month_and_other(std::string_view date) {
  unsigned first = 0;
  unsigned second = 0;
  const char* last = date.end();
  const char* end = std::from_chars(date.begin(), last, first).ptr;
  if (first > 9999) {  // 20170805, or a spreadsheet's number of the day
    const auto day =
        std::chrono::sys_days(std::chrono::year(1899) / 12 / 30) + std::chrono::days(first);
    const unsigned month =
        first > 99'999 ? first / 100 % 100 : unsigned{std::chrono::year_month_day(day).month()};
    return {month, month};
  }
  if (end != date.data() && end != last && std::from_chars(end + 1, last, second).ptr != end + 1) {
    return {first, second};
  }
  const std::string text = fold(date);
  for (unsigned month = 1; const char* name : {"jan", "feb", "mar", "apr", "may", "jun", "jul",
                                               "aug", "sep", "oct", "nov", "dec"}) {
    if (text.contains(name)) return {month, month};
    ++month;
  }
  return {0, 0};
}

}  // namespace

std::optional<int> year_within(std::string_view text) {
  for (const char* at = text.data(); at < text.data() + text.size();) {
    unsigned year = 0;
    const char* end = std::from_chars(at, text.data() + text.size(), year).ptr;
    if (end - at == 4 && year >= kFirstYear && year <= kLastRecordYear) return year;
    at = std::max(end, at + 1);
  }
  return std::nullopt;
}

void Months::add(int year, std::string_view date) {
  const auto [first, second] = month_and_other(date);
  if (const unsigned least = std::min(first, second); least < 1 || least > 12) return;
  if_day_first_[year].set((second > 12 ? first : second) - 1);
  if_month_first_[year].set((first > 12 ? second : first) - 1);
  lead_of_month_first_ += static_cast<int>(second > 12) - static_cast<int>(first > 12);
}

void Months::merge_into(MonthsByYear& all) const {
  for (const auto& [year, months] : lead_of_month_first_ > 0 ? if_month_first_ : if_day_first_) {
    all[year] |= months;
  }
}

}  // namespace panelboot::dft
