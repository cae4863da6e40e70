#include "studies/power/effects.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "core/input_error.hpp"
#include "core/missing.hpp"
#include "core/resampling/interval.hpp"
#include "io/csv/number.hpp"
#include "io/text.hpp"

namespace panelboot::power {
namespace {

// An option's list of sizes. Both ranges end at a twentyfold change of rate.
struct SizeRule {
  const char* option;
  Interval range;
  const char* meaning;
};
constexpr SizeRule kStep{"--step", {-3, 3}, "a log rate ratio, such as 0.25 for a rate 28% higher"};
constexpr SizeRule kDrift{"--drift", {0.05, 20}, "a ratio, such as 1.1 for a rate 10% higher"};

double number_in(const std::string& text) {
  const bool plain = !text.contains('%');
  return plain ? parse_number(tidy(text), '.').value_or(kMissing) : kMissing;
}

std::vector<double> read_sizes(const std::string& list, const SizeRule& rule) {
  std::set<double> sizes;
  std::istringstream items(list + ',');
  for (std::string item; std::getline(items, item, ',');) {
    const double size = number_in(item);
    if (!rule.range.contains(size)) {
      throw InputError(fmt::format("{}: {} is not a number from {} to {}. Each size is {}.",
                                   rule.option, in_quotes(item), rule.range.lower, rule.range.upper,
                                   rule.meaning));
    }
    sizes.insert(size == 0 ? 0 : size);  // not -0
  }
  return {sizes.begin(), sizes.end()};
}

// FEATURE:J, in which the feature's name may hold any character.
Boundary read_boundary(const std::string& place, const fusion::Protocol& protocol) {
  const int bands = protocol.bands.count;
  Texts features;
  for (const fusion::Feature& feature : protocol.features) features.push_back(feature.column);
  const std::size_t colon = place.rfind(':');
  const std::string name = place.substr(0, colon);
  auto feature = std::ranges::find(features, name);
  if (feature == features.end()) feature = std::ranges::find(features, fold(name), fold);
  if (feature == features.end() && name.contains('=')) {
    throw InputError("--step: one run plants its steps in one feature, at one boundary");
  }
  if (feature == features.end()) {
    throw InputError(fmt::format("--step: {} is not a feature of the protocol; the nearest is {}",
                                 in_quotes(name), in_quotes(nearest(name, features))));
  }
  const double last = number_in(place.substr(colon + 1));
  if (last != std::floor(last) || last < 1 || last >= bands) {
    throw InputError(
        fmt::format("--step: the last band of the step must be a whole number from 1 to {}, since "
                    "there are {} bands, not {}",
                    bands - 1, bands, in_quotes(place.substr(colon + 1))));
  }
  return {static_cast<int>(feature - features.begin()), static_cast<int>(last)};
}

}  // namespace

Steps read_steps(const Settings& settings, const fusion::Protocol& protocol) {
  if (settings.contains("drift")) {
    throw InputError("--drift is for a calibration study; a fusion study takes --step");
  }
  Steps usual{{0, (3 * protocol.bands.count + 5) / 10}, {0, 0.1, 0.25, 0.5}};
  if (!settings.contains("step")) return usual;
  std::string text = settings.at("step");
  // Each size may repeat the first one's FEATURE:J=.
  const std::string repeat = ',' + text.substr(0, text.find('=') + 1);
  for (std::size_t at = 0; (at = text.find(repeat, at)) != std::string::npos;) {
    text.erase(++at, repeat.size() - 1);
  }
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos || text.find(':') > equals) {
    throw InputError(fmt::format("--step: {} is not FEATURE:J=SIZE,..., such as {}",
                                 in_quotes(text), in_quotes(spelling(usual, protocol))));
  }
  return {read_boundary(text.substr(0, equals), protocol),
          read_sizes(text.substr(equals + 1), kStep)};
}

std::vector<double> read_drifts(const Settings& settings) {
  if (settings.contains("step")) {
    throw InputError("--step is for a fusion study; a calibration study takes --drift");
  }
  return settings.contains("drift") ? read_sizes(settings.at("drift"), kDrift)
                                    : std::vector{1.0, 1.05, 1.1, 1.2};
}

std::string spelling(const Steps& steps, const fusion::Protocol& protocol) {
  return fmt::format("{}:{}={}", protocol.features[steps.boundary.feature].column,
                     steps.boundary.band, spelling(steps.sizes));
}

std::string spelling(const std::vector<double>& sizes) {
  return fmt::to_string(fmt::join(sizes, ","));
}

}  // namespace panelboot::power
