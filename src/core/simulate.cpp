#include "core/simulate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/input_error.hpp"
#include "core/missing.hpp"
#include "core/resampling/distributions.hpp"

namespace panelboot {
namespace {

constexpr int kFirstYear = 2015;
constexpr int kSecondEditionYear = 2020;
// A slow fall, with a dip in 2020.
constexpr std::array kYearEffects{0.0,  -0.03, -0.06, -0.1,  -0.14, -0.24,
                                  -0.2, -0.19, -0.22, -0.23, -0.24};
// The registered protocols name two of these.
constexpr std::array kRegions{"East Midlands", "East of England", "London",
                              "North East",    "North West",      "South East",
                              "South West",    "West Midlands",   "Yorkshire and The Humber"};

struct SimulatedArea {
  double urban_share, log_density, trunk_share, van_share, hgv_share, log_flow, road_km;
  double junction_density, no_qualifications, longitude, latitude, frost_days;
  std::array<double, 2> income, employment;  // by edition
  double own_effect;
};

double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double rounded(double x) { return std::round(x * 1e5) / 1e5; }

SimulatedArea simulate_area(Generator& generator, int region, int regions) {
  const auto noise = [&](double deviation) { return deviation * normal(generator); };
  const double urban = noise(1);
  const double deprived = 0.3 * urban + noise(0.95);
  const int across = static_cast<int>(std::ceil(std::sqrt(regions)));
  const int row = region / across;
  SimulatedArea area{};
  area.urban_share = logistic(1.5 + 1.3 * urban + noise(0.4));
  area.log_density = 7 + urban + noise(0.4);
  area.trunk_share = logistic(-1.3 - 0.6 * urban + noise(0.5));
  area.van_share = logistic(-1.6 + noise(0.1));
  area.hgv_share = logistic(-3 - 0.3 * urban + noise(0.25));
  area.log_flow = 13.9 + 0.2 * urban + noise(0.3);
  area.road_km = std::exp(7 - 0.6 * urban + noise(0.4));
  area.junction_density = std::exp(3 + 0.7 * urban + noise(0.3));
  area.no_qualifications = logistic(-1.25 + 0.2 * deprived + noise(0.15));
  area.longitude = -4 + 5 * (region % across + generator.uniform()) / across;
  area.latitude = 50.5 + 4.5 * (row + generator.uniform()) / across;
  area.frost_days = std::max(5.0, 40 + 2 * (area.latitude - 52.5) - 5 * urban + noise(7));
  for (int edition = 0; edition < 2; ++edition) {
    const double score = deprived + noise(0.15);
    area.income[edition] = logistic(-1.8 - 0.1 * edition + 0.4 * score);
    area.employment[edition] = logistic(-2.1 - 0.1 * edition + 0.3 * score + noise(0.15));
  }
  area.own_effect = noise(0.03);
  return area;
}

// The tenth of the areas, from 1 for the lowest values, that each is in.
template <class Value>
std::vector<int> deciles(const std::vector<SimulatedArea>& areas, Value value) {
  std::vector<std::size_t> order(areas.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](std::size_t a) { return std::pair{value(areas[a]), a}; });
  std::vector<int> decile(areas.size());
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    decile[order[rank]] = static_cast<int>(1 + 10 * rank / order.size());
  }
  return decile;
}

void add_year(SimulatedPanel& panel, Generator& generator, const std::vector<SimulatedArea>& areas,
              int year) {
  const int edition = year < kSecondEditionYear ? 0 : 1;
  const auto income_decile = deciles(areas, [&](const auto& area) { return area.income[edition]; });
  const auto frost_band = deciles(areas, [](const auto& area) { return area.frost_days; });
  for (int a = 0; a < std::ssize(areas); ++a) {
    const SimulatedArea& area = areas[a];
    const auto drifted = [&](double share) { return share * std::exp(0.02 * normal(generator)); };
    const double log_flow = area.log_flow + 0.005 * (year - kFirstYear) + 0.01 * normal(generator);
    const double trunk_share = drifted(area.trunk_share);
    const double van_share = drifted(area.van_share);
    const double hgv_share = drifted(area.hgv_share);
    const double miles = std::round(area.road_km * std::exp(log_flow));
    const double log_rate = -3.1 + kYearEffects[year - kFirstYear] + 0.3 * (area.log_density - 7) -
                            0.2 * (log_flow - 13.9) - 0.5 * (trunk_share - 0.25) +
                            (income_decile[a] > 7 ? kSimulatedStep : 0) + area.own_effect;
    const double collisions =
        negative_binomial(generator, miles / 1e5 * std::exp(log_rate), kSimulatedAlpha);
    double motor = std::max(0.0, collisions - negative_binomial(generator, 0.01 * collisions, 0));
    // The registered calibration study has two areas fewer than the fusion study.
    if (year == 2021 && a >= std::ssize(areas) - 2) motor = kMissing;
    SimulatedRow& row = panel.rows[a * kYearEffects.size() + (year - kFirstYear)];
    row = {a,
           {static_cast<double>(year), collisions, motor, miles, area.urban_share, area.log_density,
            trunk_share, van_share, hgv_share, log_flow, area.junction_density,
            edition == 0 ? 2015.0 : 2019.0, area.income[edition], area.employment[edition],
            area.no_qualifications, area.longitude, area.latitude, area.frost_days,
            static_cast<double>(frost_band[a])}};
    std::ranges::transform(row.values, row.values.begin(), rounded);
  }
}

void make_ragged(SimulatedPanel& panel, Generator& generator) {
  const auto years_lost = [&] {
    return generator.uniform() < 0.25 ? 1 + static_cast<int>(6 * generator.uniform()) : 0;
  };
  const int years = kYearEffects.size();
  std::vector<SimulatedRow> kept;
  for (int area = 0; area < std::ssize(panel.region_of_area); ++area) {
    const int first = years_lost();
    const int end = std::max(first + 1, years - years_lost());
    for (int t = first; t < end; ++t) {
      std::vector<double>& values =
          kept.emplace_back(std::move(panel.rows[area * years + t])).values;
      if (generator.uniform() < 0.02) values[1] = values[2] = kMissing;  // the two counts
    }
  }
  panel.rows = std::move(kept);
}

}  // namespace

SimulatedPanel simulate(const SimulationOptions& options) {
  if (options.areas < options.regions) {
    throw InputError(
        fmt::format("--areas {} cannot fill {} regions", options.areas, options.regions));
  }
  SimulatedPanel panel{.columns = {"year", "collisions", "motor_collisions", "motor_miles",
                                   "urban_share", "log_density", "trunk_share", "van_share",
                                   "hgv_share", "log_flow", "junction_density", "imd_edition",
                                   "income", "employment", "no_qualifications", "longitude",
                                   "latitude", "frost_days", "frost_band"}};
  for (int region = 0; region < options.regions; ++region) {
    panel.regions.push_back(region < std::ssize(kRegions) ? kRegions[region]
                                                          : fmt::format("Region {}", region + 1));
  }
  Generator generator(options.seed);
  std::vector<SimulatedArea> areas;
  for (int a = 0; a < options.areas; ++a) {
    panel.region_of_area.push_back(a % options.regions);
    areas.push_back(simulate_area(generator, a % options.regions, options.regions));
  }
  panel.rows.resize(areas.size() * kYearEffects.size());
  for (int t = 0; t < std::ssize(kYearEffects); ++t) {
    add_year(panel, generator, areas, kFirstYear + t);
  }
  if (options.ragged) make_ragged(panel, generator);
  return panel;
}

}  // namespace panelboot
