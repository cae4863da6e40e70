#include "studies/fusion/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "core/fusion/obstacle.hpp"
#include "core/input_error.hpp"
#include "io/panel/limits.hpp"
#include "io/protocol/common.hpp"
#include "io/text.hpp"
#include "studies/fusion/inspect.hpp"
#include "studies/fusion/record.hpp"

namespace panelboot::fusion {
namespace {

constexpr int kMaxBands = 100;
constexpr int kMaxFeatures = 32;
constexpr int kMaxRatios = 50;
// A fit's time grows with the cube of its coefficients.
constexpr int kMaxBandEffects = 500;
constexpr double kMaxRecordCells = 1e6;

void read_study_years(Field root, Protocol& protocol) {
  const Field years = root["years"];
  const int first = protocol.first_year = read_year(years["first"]);
  const int last = protocol.last_year = read_year(years["last"]);
  years.require(first < last, "first must be before last");
  years.require(last - first < kMaxYears, fmt::format("may span at most {} years", kMaxYears));

  const Field assessed = root["assessment_years"].or_else(Json::array({last}));
  protocol.assessment_years = read_years(assessed, 1);
  const auto within = [&](int year) { return first < year && year <= last; };
  assessed.require(
      !years.ok() || std::ranges::all_of(protocol.assessment_years, within),
      fmt::format("each must be after years.first ({}) and no later than years.last ({})", first,
                  last));
}

std::optional<HistoryRule> read_history(Field history) {
  if (!history.present()) return std::nullopt;
  return HistoryRule{
      .years = history["years"].or_else(3).integer(1, kMaxYears),
      .prior_count = history["prior_count"].or_else(20).number(kPositive),
      .held_out = static_cast<HeldOutHistory>(history["held_out"].choice({"own", "prior"}))};
}

std::vector<Feature> read_features(Field list, const Protocol& protocol) {
  const PanelColumns& columns = protocol.cohort.columns;
  const std::vector<Field> items = list.items(1, kMaxFeatures);
  std::vector<Feature> features;
  for (const Field item : items) {
    const Field column = item["column"];
    const Feature feature{read_covariate(column, columns), item["vintage"].optional().text(),
                          item["by_year"].boolean(false)};
    column.require(!std::ranges::contains(features, feature.column, &Feature::column),
                   "is a feature already");
    column.require(!protocol.cohort.categorical.contains(feature.column),
                   "is a categorical control, which has no order to cut into bands");
    features.push_back(feature);
  }
  for (std::size_t f = 0; f < items.size(); ++f) {
    const std::string& vintage = features[f].vintage;
    const bool numeric = vintage == columns.count || vintage == columns.exposure ||
                         std::ranges::contains(protocol.controls, vintage) ||
                         std::ranges::contains(features, vintage, &Feature::column);
    if (vintage.empty()) continue;
    items[f]["vintage"].require(!numeric,
                                "may not also be the count, the exposure, a control or a feature");
  }
  return features;
}

BandRule read_bands(Field bands) {
  const int count = bands["count"].or_else(10).integer(2, kMaxBands);
  const BandRule rule{
      .count = count,
      .reference = bands["reference"].or_else((count + 1) / 2).integer(1, kMaxBands),
      .count_copies = bands["count_copies"].boolean(false)};
  bands["reference"].require(!bands["count"].ok() || rule.reference <= rule.count,
                             fmt::format("must be at most bands.count ({})", rule.count));
  return rule;
}

std::vector<double> read_ratios(Field list) {
  std::vector<double> ratios;
  for (const Field item : list.items(2, kMaxRatios)) ratios.push_back(item.number({0, 1}));
  list.require(!ratios.empty() && ratios.front() == 1 && ratios.back() == 0 &&
                   std::ranges::adjacent_find(ratios, std::less_equal()) == ratios.end(),
               "must start at 1, fall at every step and end at 0");
  return ratios;
}

void read_gates(Field gates, Protocol& protocol) {
  GateRule& rule = protocol.gates;
  rule.gain_percent = gates["gain_percent"].or_else(1).number(kAnyNumber);
  rule.oe = read_oe_tolerance(gates["oe"].or_else({0.9, 1.1}));
  if (const Field regions = gates["improving_regions"].or_else("most"); regions.is_number()) {
    rule.improving_regions = regions.integer(0, kMaxRegions);
  } else {
    protocol.most_regions_improve = regions.choice({"most"}) == 0;
  }
  rule.excess_percent = gates["excess_percent"].or_else(0.5).number(kAnyNumber);
}

void check_size(const Panel& panel, const std::string& source) {
  const Protocol& protocol = panel.protocol;
  const auto effects = std::ssize(protocol.features) * (protocol.bands.count - 1);
  if (effects > kMaxBandEffects) {
    throw InputError(fmt::format(
        "{}: {} features of {} bands have {} band effects, and the limit is {}. Lower bands.count, "
        "or list fewer features.",
        source, protocol.features.size(), protocol.bands.count, effects, kMaxBandEffects));
  }
  if (const double cells = cells_of_replicate(panel); cells > kMaxRecordCells) {
    throw InputError(fmt::format(
        "{}: the fits of one replicate would take about {:.0f} MB, and the limit is {:.0f} MB. "
        "Lower "
        "tuning.blocks, or list fewer penalty.ratios or assessment_years.",
        source, std::ceil(cells * sizeof(double) / 1e6), kMaxRecordCells * sizeof(double) / 1e6));
  }
}

}  // namespace

Protocol read_protocol(Field root) {
  Protocol protocol{.cohort = read_cohort_rules(root)};
  read_study_years(root, protocol);
  protocol.family =
      root["family"].choice({"nb2", "poisson"}, 0) == 0 ? Family::nb2 : Family::poisson;
  const Field baseline = root["baseline"].optional();
  protocol.controls = read_controls(baseline["controls"].or_else(Json::array()), protocol.cohort);
  protocol.history = read_history(baseline["history"]);
  protocol.features = read_features(root["features"], protocol);
  protocol.bands = read_bands(root["bands"].optional());
  const Field penalty = root["penalty"].optional();
  protocol.penalty = {
      .ratios = read_ratios(penalty["ratios"].or_else({1, 0.3, 0.1, 0.03, 0.01, 0.003, 0})),
      .ridge = penalty["ridge"].or_else(1e-6).number(kNotNegative),
      .fusion_threshold = penalty["fusion_threshold"].or_else(1e-7).number(kNotNegative)};
  const Field tuning = root["tuning"].optional();
  protocol.tuning = {.blocks = tuning["blocks"].or_else(3).integer(2, kMaxRegions),
                     .tolerance = tuning["tolerance"].or_else(0.005).number(kNotNegative)};
  const Field support = root["support"].optional();
  protocol.support = {.areas = support["areas"].or_else(10).integer(0, 1'000'000'000),
                      .count = support["count"].or_else(100).number(kNotNegative)};
  protocol.bootstrap = read_bootstrap(root["bootstrap"]);
  protocol.scheme =
      static_cast<SchemeKind>(root["bootstrap"]["scheme"].choice({"draws", "weights"}, 0));
  read_gates(root["gates"].optional(), protocol);
  protocol.solver = read_solver(root["solver"]);
  return protocol;
}

void check_feasible(const Panel& panel, const Cohort& cohort, const std::string& source) {
  check_size(panel, source);
  const Protocol& protocol = panel.protocol;
  for (const int year : protocol.assessment_years) {
    const int index = year - protocol.first_year;
    if (panel.last_year_before(index + 1) == index) continue;
    throw InputError(fmt::format(
        "{}: assessment_years has {}, but no row of that year has every value that the study reads",
        source, year));
  }
  std::string message = source + ": no temporal fold could have an eligible ratio";
  if (panel.regions < 2) {
    throw InputError(fmt::format("{}: tuning needs at least two regions, but every area is in {}",
                                 message, in_quotes(cohort.regions.at(0))));
  }
  for (const int year : protocol.assessment_years) {
    const auto obstacle =
        find_obstacle(panel, temporal_fold(panel, year, std::vector(panel.regions, 1.0)));
    if (!obstacle) return;
    message += fmt::format("\n{}: the fold of {}: {}", source, year, describe(panel, *obstacle));
  }
  throw InputError(message);
}

}  // namespace panelboot::fusion
