#include "studies/calibration/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <utility>

#include "core/calibration/development.hpp"
#include "core/calibration/scopes.hpp"
#include "io/panel/limits.hpp"
#include "io/problems.hpp"
#include "io/protocol/common.hpp"
#include "io/text.hpp"
#include "studies/calibration/names.hpp"

namespace panelboot::calibration {
namespace {

using Texts = std::vector<std::string>;

constexpr int kMaxStructures = 50;  // candidates, or sensitivity sets
constexpr int kMaxSpatialFolds = 100;
constexpr int kMaxNeighbours = 100;
constexpr int kMaxBand = 1'000;

std::optional<Coordinates> read_coordinates(Field roles, const PanelColumns& columns) {
  std::optional<Coordinates> found;
  for (const auto& [east, north] : {std::pair{"longitude", "latitude"}, {"easting", "northing"}}) {
    if (!roles[east].present() && !roles[north].present()) continue;
    roles[east].require(roles[east].present(), fmt::format("columns.{} needs it", north));
    roles[north].require(roles[north].present(), fmt::format("columns.{} needs it", east));
    roles[east].require(!found, "columns.longitude places the areas already");
    found = {read_covariate(roles[east], columns), read_covariate(roles[north], columns),
             std::string_view(east) == "longitude"};
    roles[north].require(found->north != found->east,
                         fmt::format("that column is columns.{} already", east));
  }
  return found;
}

std::optional<MoranRule> read_moran(Field moran, const Protocol& protocol) {
  if (!moran.present()) return std::nullopt;
  const MoranRule rule{
      .neighbours = moran["neighbours"].or_else(4).integer(1, kMaxNeighbours),
      .permutations = moran["permutations"].or_else(999).integer(1, kMaxReplicates)};
  moran.require(protocol.coordinates.has_value(),
                "needs columns.longitude and columns.latitude, or columns.easting and "
                "columns.northing");
  return rule;
}

void read_study_years(Field root, Protocol& protocol) {
  const Field development = root["development_years"];
  const std::vector<int>& years = protocol.development_years = read_years(development, 2);
  const Field assessment = root["assessment_year"];
  protocol.assessment_year = read_year(assessment);
  const Field without = root["without_years"].optional();
  protocol.without_years = read_years(without, 0);
  if (!development.ok()) return;
  assessment.require(protocol.assessment_year > years.back(),
                     fmt::format("must be after the last development year ({})", years.back()));
  without.require(std::ranges::includes(years, protocol.without_years),
                  "each must be one of development_years");
  without.require(!remaining_years(protocol).empty(), "must leave a development year to fit");
}

void read_declared_controls(Field controls, Protocol& protocol) {
  protocol.static_controls = read_controls(controls["static"].optional(), protocol.cohort);
  protocol.dynamic_controls = read_controls(controls["dynamic"].optional(), protocol.cohort);
  for (const std::string& column : protocol.dynamic_controls) {
    controls["dynamic"].require(!std::ranges::contains(protocol.static_controls, column),
                                in_quotes(column) + " is in controls.static too");
  }
}

std::vector<std::string> read_regions(Field list) {
  std::set<std::string> seen;
  for (const Field item : list.items(0, kMaxRegions)) {
    item.require(seen.insert(fold(item.text())).second, "is in the list already");
  }
  return list.texts(0, kMaxRegions);
}

// Only a `declared` column has a value in every row of the cohort.
Structure read_structure(Field candidate, const std::optional<Texts>& declared,
                         CohortRules& rules) {
  Structure structure{candidate["name"].text()};
  const auto add = [&](Field place, const Term& term) {
    place.require(!declared || std::ranges::contains(*declared, term.column),
                  in_quotes(term.column) + " must be one of controls.static or controls.dynamic");
    place.require(term.kind == TermKind::control || !rules.categorical.contains(term.column),
                  in_quotes(term.column) + " is categorical, and has no square or slope");
    structure.terms.push_back(term);
  };
  const Field controls = candidate["controls"].optional();
  for (const std::string& column : read_controls(controls, rules)) {
    add(controls, {TermKind::control, column});
  }
  const Field squares = candidate["squares"].optional();
  for (const std::string& column : squares.texts(0, kMaxControls)) {
    add(squares, {TermKind::square, column});
  }
  for (const Field slopes : candidate["regional_slopes"].optional().members(kMaxControls)) {
    for (const std::string& region : read_regions(slopes)) {
      add(slopes, {TermKind::regional_slope, tidy(slopes.key()), region});
    }
  }
  return structure;
}

std::vector<Family> read_families(Field list) {
  std::vector<Family> families;
  for (const Field item : list.items(1, 2)) {
    const auto family =
        static_cast<Family>(item.choice({family_name(Family::poisson), family_name(Family::nb2)}));
    item.require(!list.ok() || !std::ranges::contains(families, family), "is in the list already");
    families.push_back(family);
  }
  return families;
}

void read_candidates(Field root, Protocol& protocol) {
  std::optional<Texts> declared = protocol.static_controls;
  std::ranges::copy(protocol.dynamic_controls, std::back_inserter(*declared));
  Json usual = Json::array({{{"name", "base"}}});
  if (!declared->empty()) usual.push_back({{"name", "with_controls"}, {"controls", *declared}});
  if (!root["controls"].ok()) declared.reset();
  const std::vector<Field> items = root["candidates"].or_else(usual).items(1, kMaxStructures);
  const std::vector<Family> families =
      read_families(root["families"].or_else(Json::array({"poisson", "nb2"})));
  std::set<std::string> names;
  for (const Field item : items) {
    const Structure structure = read_structure(item, declared, protocol.cohort);
    item["name"].require(names.insert(structure.name).second, "another candidate has that name");
    for (const Family family : families) protocol.candidates.push_back({structure, family});
  }
}

std::vector<Structure> read_sensitivity(Field sets, CohortRules& rules) {
  std::vector<Structure> all;
  for (const Field set : sets.members(kMaxStructures)) {
    const std::string name = tidy(set.key());
    set.require(!name.empty() && !std::ranges::contains(all, name, &Structure::name),
                "needs a name of its own");
    std::vector<Term>& terms = all.emplace_back(Structure{name}).terms;
    for (const std::string& column : read_controls(set, rules)) {
      terms.push_back({TermKind::control, column});
    }
    set.require(!terms.empty(), "must name a column");
  }
  return all;
}

std::optional<ContrastRule> read_contrast(Field contrast, const Protocol& protocol) {
  if (!contrast.present()) return std::nullopt;
  const auto read_unfitted = [&](Field name) {
    std::string column = name.text();
    name.require(!protocol.cohort.categorical.contains(column), "may not be a categorical control");
    for (const auto& [structure, family] : protocol.candidates) {
      name.require(!std::ranges::contains(structure.terms, column, &Term::column),
                   fmt::format("may not enter a fit, as it does in {}", in_quotes(structure.name)));
    }
    return column;
  };
  ContrastRule rule{read_unfitted(contrast["column"]), read_unfitted(contrast["band_column"])};
  for (const Field item : contrast["top_bands"].optional().items(0, kMaxBand)) {
    const int band = item.integer(-kMaxBand, kMaxBand);
    item.require(!std::ranges::contains(rule.top_bands, band), "is in the list already");
    rule.top_bands.push_back(band);
  }
  rule.areas = contrast["areas"].or_else(10).integer(0, kMaxAreas);
  rule.range = contrast["range"].number(kNotNegative);
  rule.band_areas = contrast["band_areas"].or_else(5).integer(0, kMaxAreas);
  rule.bands = contrast["bands"].or_else(2).integer(0, kMaxBand);
  return rule;
}

void check_regions(const Cohort& cohort, const std::string& source, Problems& problems) {
  std::vector<int> sizes(cohort.regions.size());
  for (const Area& area : cohort.areas) ++sizes[area.region];
  for (const Area& area : cohort.areas) {
    if (sizes[area.region] > 1) continue;
    problems.add(fmt::format(
        "{}: region {} has one area in the cohort, {}, so its spatial fold could not learn the "
        "region's effect; join it to another region or list it in exclude_areas",
        source, in_quotes(cohort.regions[area.region]), in_quotes(area.code)));
  }
  for (const std::string& region : cohort.regions) {
    if (fold(region) != kOverall) continue;
    problems.add(fmt::format("{}: a region may not be called {}, which names the whole cohort",
                             source, in_quotes(region)));
  }
}

// Coordinates that are mostly beyond any angle are projected, whatever their keys. A stray one, or
// a latitude beyond a pole, is a mistake.
void settle_coordinates(const Cohort& cohort, Protocol& protocol, const std::string& source,
                        Problems& problems) {
  if (!protocol.coordinates) return;
  auto& [east, north, degrees] = *protocol.coordinates;
  for (const std::string& column : {east, north}) {
    if (protocol.cohort.categorical.contains(column)) {
      problems.add(
          fmt::format("{}: the coordinate {} may not be categorical", source, in_quotes(column)));
    }
    const auto beyond =
        std::ranges::count_if(latest_values(cohort, column, describing_years(protocol)),
                              [](double value) { return std::abs(value) > 360; });
    degrees &= 2 * beyond <= std::ssize(cohort.areas);
  }
  if (!degrees) return;
  for (const auto& [column, limit] : {std::pair{east, 360.0}, {north, 90.0}}) {
    const std::vector<double> values = latest_values(cohort, column, describing_years(protocol));
    const auto outside =
        std::ranges::find_if(values, [most = limit](double v) { return std::abs(v) > most; });
    if (outside == values.end()) continue;
    problems.add(fmt::format(
        "{}: column {} must be in degrees, within {} of 0, but area {} has {}; give projected "
        "coordinates as columns.easting and columns.northing",
        source, in_quotes(column), limit, in_quotes(cohort.areas[outside - values.begin()].code),
        *outside));
  }
}

// No cell is large enough for its square to overflow, but squares can vanish.
void check_squares(const Cohort& cohort, const Protocol& protocol, const std::string& source,
                   Problems& problems) {
  constexpr double kLeastRange = 1e-100;
  std::set<std::string> squared;
  for (const auto& [structure, family] : protocol.candidates) {
    for (const Term& term : structure.terms) {
      if (term.kind == TermKind::square) squared.insert(term.column);
    }
  }
  for (const std::string& column : squared) {
    const auto [least, greatest] = training_range(cohort, protocol, column);
    if (greatest == least || greatest - least >= kLeastRange) continue;
    problems.add(
        fmt::format("{}: column {} varies by only {:.3g}, too little to square; give it "
                    "in a smaller unit",
                    source, in_quotes(column), greatest - least));
  }
}

// Each development year needs an effect, and selection needs a forecast to score.
void check_rows(const Cohort& cohort, const Protocol& protocol, const std::string& source,
                Problems& problems) {
  std::vector<int> rows(cohort.areas.size());
  for (const int year : protocol.development_years) {
    const std::vector<int> before = rows;
    for (std::size_t a = 0; a < rows.size(); ++a) rows[a] += !cohort.is_absent(a, year);
    if (rows != before) continue;
    problems.add(
        fmt::format("{}: no area has every value in the development year {}", source, year));
  }
  if (std::ranges::max(rows) < 2) {
    problems.add(source + ": no area has every value in two development years");
  }
}

// Each categorical control becomes its indicators.
void expand_categories(const Cohort& cohort, Protocol& protocol, const std::string& source,
                       Problems& problems) {
  std::set<std::string> too_large;
  const auto expand = [&](Structure& structure) {
    for (const Term& term : std::exchange(structure.terms, {})) {
      for (const std::string& column : cohort.expanded({&term.column, 1})) {
        structure.terms.push_back({term.kind, column, term.region});
      }
    }
    if (std::ssize(structure.terms) > kMaxControls && too_large.insert(structure.name).second) {
      problems.add(
          fmt::format("{}: {} has {} terms, counting each level of a category; the limit is {}",
                      source, in_quotes(structure.name), structure.terms.size(), kMaxControls));
    }
  };
  for (Candidate& candidate : protocol.candidates) expand(candidate.structure);
  std::ranges::for_each(protocol.sensitivity, expand);
  protocol.static_controls = cohort.expanded(protocol.static_controls);
  protocol.dynamic_controls = cohort.expanded(protocol.dynamic_controls);
  for (auto& [column, levels] : protocol.cohort.categorical) {
    levels = cohort.columns.at(column).labels;
  }
}

}  // namespace

Protocol read_protocol(Field root) {
  Protocol protocol{.cohort = read_cohort_rules(root)};
  protocol.coordinates = read_coordinates(root["columns"], protocol.cohort.columns);
  read_study_years(root, protocol);
  read_declared_controls(root["controls"].optional(), protocol);
  read_candidates(root, protocol);
  const Field ridge = root["ridge"].optional();
  protocol.ridge = {.continuous = ridge["continuous"].or_else(1).number(kNotNegative),
                    .factors = ridge["factors"].or_else(1e-6).number(kNotNegative)};
  const Field selection = root["selection"].optional();
  protocol.selection = {
      .spatial_folds = selection["spatial_folds"].or_else(5).integer(2, kMaxSpatialFolds),
      .tolerance = selection["tolerance"].or_else(0.01).number(kNotNegative)};
  protocol.sensitivity = read_sensitivity(root["sensitivity"].optional(), protocol.cohort);
  protocol.review_order = read_regions(root["review_order"].optional());
  protocol.bootstrap = read_bootstrap(root["bootstrap"], 2000);
  protocol.moran = read_moran(root["moran"], protocol);
  protocol.contrast = read_contrast(root["contrast"], protocol);
  const Field gates = root["gates"].optional();
  protocol.gates = {.overall_oe = read_oe_tolerance(gates["overall_oe"].or_else({0.95, 1.05})),
                    .regional_oe = read_oe_tolerance(gates["regional_oe"].or_else({0.9, 1.1})),
                    .regional_areas = gates["regional_areas"].or_else(10).integer(0, kMaxAreas)};
  protocol.solver = read_solver(root["solver"]);
  return protocol;
}

Protocol matched_to(const Cohort& cohort, Protocol protocol, const std::string& source) {
  Problems problems;
  std::set<std::string> unknown;
  const auto match = [&](std::string& region, const std::string& place) {
    const auto found = std::ranges::find(cohort.regions, fold(region), fold);
    if (found != cohort.regions.end()) {
      region = *found;
    } else if (unknown.insert(place + region).second) {
      problems.add(fmt::format("{}: {} names {}, but no cohort area is in it; the nearest is {}",
                               source, place, in_quotes(region),
                               in_quotes(nearest(region, cohort.regions))));
    }
  };
  for (auto& [structure, family] : protocol.candidates) {
    for (Term& term : structure.terms) {
      if (term.kind != TermKind::regional_slope) continue;
      match(term.region, "regional_slopes of " + in_quotes(structure.name));
    }
  }
  for (std::string& region : protocol.review_order) match(region, "review_order");
  check_regions(cohort, source, problems);
  check_rows(cohort, protocol, source, problems);
  check_squares(cohort, protocol, source, problems);
  settle_coordinates(cohort, protocol, source, problems);
  expand_categories(cohort, protocol, source, problems);
  problems.throw_if_any();
  return protocol;
}

}  // namespace panelboot::calibration
