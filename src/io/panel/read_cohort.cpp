#include "io/panel/read_cohort.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/missing.hpp"
#include "io/csv/number.hpp"
#include "io/panel/limits.hpp"
#include "io/panel/panel.hpp"
#include "io/problems.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

using Members = std::vector<std::size_t>;  // the cohort's areas in order, as the panel numbers them

// Empty for an area of the cohort.
std::string exclusion_reason(const Panel& panel, const DataRequest& request, std::size_t area) {
  if (panel.areas[area].excluded) return "listed in exclude_areas";
  std::map<std::string, std::set<int>> gaps;  // by column; "" for whole rows
  for (const ColumnUse& use : request.uses) {
    if (!use.required) continue;
    const PanelColumn& column = panel.column(use.column);
    for (const int year : use.years) {
      const std::size_t slot = panel.slot(area, year);
      if (year == request.awaited_year || !std::isnan(column.values[slot])) continue;
      gaps[panel.lines[slot] == 0 ? "" : use.column].insert(year);
    }
  }
  if (gaps.empty() && panel.areas[area].region.empty()) return "no " + request.rules.columns.region;
  std::string reason;
  for (const auto& [column, years] : gaps) {
    reason += fmt::format("{}no {} for {}", reason.empty() ? "" : "; ",
                          column.empty() ? "row" : column, list_years(years));
  }
  return reason;
}

Members select_members(const Panel& panel, const DataRequest& request, Cohort& cohort) {
  // A code that matches nothing may be a typo, so it is listed too.
  std::map<std::string, Exclusion> exclusions;
  for (const std::string& code : request.rules.exclude_areas) {
    exclusions[fold(tidy_code(code))] = {code, "", "listed in exclude_areas, but not in the panel"};
  }
  Members members;
  for (std::size_t a = 0; a < panel.areas.size(); ++a) {
    const PanelArea& area = panel.areas[a];
    if (std::string reason = exclusion_reason(panel, request, a); reason.empty()) {
      members.push_back(a);
    } else {
      exclusions[area.key] = {area.codes.usual(), area.names.usual(), std::move(reason)};
    }
  }
  std::ranges::sort(members, {},
                    [&](std::size_t a) -> std::string_view { return panel.areas[a].key; });
  for (auto& [key, exclusion] : exclusions) cohort.exclusions.push_back(std::move(exclusion));
  return members;
}

void name_areas(const Panel& panel, const Members& members, Cohort& cohort) {
  struct Region {
    Spellings spellings;
    int index = 0;
  };
  std::map<std::string, Region> regions;
  for (const std::size_t a : members)
    regions[panel.areas[a].region].spellings.add(panel.areas[a].regions);
  for (auto& [key, region] : regions) {
    region.index = cohort.regions.size();
    cohort.regions.push_back(region.spellings.usual());
  }
  for (const std::size_t a : members) {
    const PanelArea& area = panel.areas[a];
    cohort.areas.push_back({area.codes.usual(), area.names.usual(), regions[area.region].index});
  }
}

void check_size(const Cohort& cohort, const CohortRules& rules, const std::string& source) {
  Problems problems;
  const int areas = std::ssize(cohort.areas);
  if (areas == 0) {
    problems.add(source + ": the cohort is empty: no area has every value that the study reads");
  } else if (areas != rules.expected_areas.value_or(areas)) {
    problems.add(fmt::format("{}: the cohort has {} areas, but expected_areas is {}; {} left out",
                             source, areas, rules.expected_areas.value_or(0),
                             cohort.exclusions.size()));
  }
  for (const Exclusion& exclusion : cohort.exclusions) {
    if (problems.empty()) break;
    problems.add(fmt::format("{}: left out {}: {}", source,
                             tidy(exclusion.code + ' ' + exclusion.name), exclusion.reason));
  }
  if (std::ssize(cohort.regions) > kMaxRegions) {
    problems.add(fmt::format("{}, column {}: {} regions, more than the limit of {}", source,
                             in_quotes(rules.columns.region), cohort.regions.size(), kMaxRegions));
  }
  problems.throw_if_any();
}

// Either every member has the year's count and exposure, or the year is blanked.
void settle_awaited_year(Panel& panel, const Members& members, const PanelColumns& names, int year,
                         const std::string& source) {
  const auto has = [&](const std::string& column, std::size_t area) {
    return !std::isnan(panel.column(column).values[panel.slot(area, year)]);
  };
  const auto counted =
      std::ranges::count_if(members, [&](std::size_t a) { return has(names.count, a); });
  Problems problems;
  for (const std::size_t a : members) {
    const std::size_t slot = panel.slot(a, year);
    if (counted == 0) {
      for (PanelColumn& column : panel.columns) column.values[slot] = kMissing;
    } else if (!has(names.count, a) || !has(names.exposure, a)) {
      const std::string& lacking = has(names.count, a) ? names.exposure : names.count;
      const std::size_t line = panel.lines[slot];
      problems.add(fmt::format(
          "{}{}: area {} has no {} for {}, though {} of the cohort's {} areas have that year's "
          "count",
          source, line == 0 ? "" : fmt::format(", line {}, column {}", line, in_quotes(lacking)),
          in_quotes(panel.areas[a].codes.usual()), line == 0 ? "row" : lacking, year, counted,
          members.size()));
    }
  }
  problems.throw_if_any();
}

// Takes the column's storage, so that a large panel is never held twice.
CohortColumn take_column(PanelColumn column, const Members& members, std::size_t years) {
  CohortColumn taken;
  taken.values.reserve(members.size() * years);
  for (const std::size_t a : members) {
    const auto first = column.values.begin() + a * years;
    taken.values.insert(taken.values.end(), first, first + years);
  }
  if (column.labels.empty()) return taken;

  std::set<std::string> used;
  for (const double value : taken.values) {
    if (!std::isnan(value)) used.insert(column.labels[value]);
  }
  taken.labels.assign(used.begin(), used.end());
  for (double& value : taken.values) {
    if (std::isnan(value)) continue;
    value = std::ranges::lower_bound(taken.labels, column.labels[value]) - taken.labels.begin();
  }
  return taken;
}

}  // namespace

Cohort read_cohort(const std::filesystem::path& file, const DataRequest& request) {
  Panel panel = read_panel(file, request);
  Cohort cohort{.years = panel.years};
  const Members members = select_members(panel, request, cohort);
  name_areas(panel, members, cohort);
  check_size(cohort, request.rules, file.string());
  if (request.awaited_year && std::ranges::binary_search(panel.years, *request.awaited_year)) {
    settle_awaited_year(panel, members, request.rules.columns, *request.awaited_year,
                        file.string());
  }
  for (PanelColumn& column : panel.columns) {
    CohortColumn& taken = cohort.columns[column.name];
    taken = take_column(std::move(column), members, panel.years.size());
  }
  return cohort;
}

}  // namespace panelboot
