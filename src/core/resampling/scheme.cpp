#include "core/resampling/scheme.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/input_error.hpp"

namespace panelboot {
namespace {

// Row i of a stream whose rows hold `width` values. Where each row starts is kept for the next
// call.
template <class Next>
auto row_of(std::vector<Generator>& starts, std::int64_t i, int width, Next next) {
  std::vector<decltype(next(starts[0]))> row(width);
  for (auto at = std::min<std::int64_t>(i, std::ssize(starts) - 1); at <= i; ++at) {
    Generator generator = starts[at];
    for (auto& value : row) value = next(generator);
    if (at + 1 == std::ssize(starts)) starts.push_back(generator);
  }
  return row;
}

// [kinds][size]: C(kinds + size - 1, size)
constexpr auto kMultisets = [] {
  std::array<std::array<std::int64_t, Exact::kMostUnits + 1>, Exact::kMostUnits + 1> counts{{{1}}};
  for (int kinds = 1; kinds <= Exact::kMostUnits; ++kinds) {
    std::partial_sum(counts[kinds - 1].begin(), counts[kinds - 1].end(), counts[kinds].begin());
  }
  return counts;
}();

std::int64_t distinct_resamples(int units) {
  if (units <= Exact::kMostUnits) return kMultisets[units][units];
  const double digits =
      (std::lgamma(2 * units) - std::lgamma(units + 1) - std::lgamma(units)) / std::numbers::ln10;
  const std::string count =
      digits < 11 ? fmt::format("{:.0f}", std::pow(10, digits))
                  : fmt::format("about {:.1f}e{:.0f}", std::pow(10, std::fmod(digits, 1)),
                                std::floor(digits));
  throw InputError(
      fmt::format("--exact: {} regions or clusters have {} distinct resamples, and the limit is {} "
                  "of them. Use "
                  "--replicates 9999 or more instead; the summary gives its Monte Carlo error.",
                  units, count, Exact::kMostUnits));
}

}  // namespace

std::vector<double> Multisets::weights(std::int64_t i) const {
  std::vector<double> copies(units(), 0);
  for (const int unit : drawn(i)) ++copies[unit];
  return copies;
}

std::vector<int> Draws::drawn(std::int64_t i) const {
  return row_of(starts_, i, units(), [n = units()](Generator& generator) {
    return static_cast<int>(generator.below(n));
  });
}

Exact::Exact(int units) : Multisets(units, distinct_resamples(units)) {}

std::vector<int> Exact::drawn(std::int64_t i) const {
  std::vector<int> resample;
  resample.reserve(units());
  for (int unit = 0; std::ssize(resample) < units();) {
    const auto with_it_next = kMultisets[units() - unit][units() - resample.size() - 1];
    if (i < with_it_next) {
      resample.push_back(unit);
    } else {
      i -= with_it_next;
      ++unit;
    }
  }
  return resample;
}

double Exact::ways(std::int64_t i) const {
  const std::vector<int> resample = drawn(i);
  double orders = 1;
  double alike = 1;
  for (int place = 1, copy = 1; place < units(); ++place) {
    copy = resample[place] == resample[place - 1] ? copy + 1 : 1;
    orders *= place + 1;
    alike *= copy;
  }
  return orders / alike;
}

double Exact::probability(std::int64_t i) const { return ways(i) / std::pow(units(), units()); }

std::vector<double> Reweighting::weights(std::int64_t i) const {
  auto row = row_of(starts_, i, units(),
                    [](Generator& generator) { return -std::log1p(-generator.uniform()); });
  const double mean = std::accumulate(row.begin(), row.end(), 0.0) / units();
  for (double& weight : row) weight /= mean;
  return row;
}

std::vector<double> LeaveOneOut::weights(std::int64_t i) const {
  std::vector<double> all(units(), 1);
  all[i] = 0;
  return all;
}

}  // namespace panelboot
