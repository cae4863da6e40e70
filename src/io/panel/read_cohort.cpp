#include "io/panel/read_cohort.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "core/missing.hpp"
#include "io/csv/number.hpp"
#include "io/panel/cells.hpp"
#include "io/panel/limits.hpp"
#include "io/panel/panel.hpp"
#include "io/panel/suspects.hpp"
#include "io/problems.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

using Members = std::vector<std::size_t>;  // the cohort's areas in order, as the panel numbers them

// With each use of a categorical control, or of one of its indicators, as a use of its levels.
DataRequest with_categories(DataRequest request) {
  const auto column_of = [&](const std::string& name) {
    for (const auto& [column, levels] : request.rules.categorical) {
      const auto names = [&](const std::string& level) {
        return name == fmt::format("{}={}", column, level);
      };
      if (std::ranges::any_of(levels, names)) return column;
    }
    return name;
  };
  for (std::string& column : request.optional_columns) column = column_of(column);
  for (ColumnUse& use : request.uses) {
    use.column = column_of(use.column);
    if (request.rules.categorical.contains(use.column)) use.kind = ValueKind::category;
  }
  return request;
}

// The cells that decide who is in the cohort.
class Requirements {
 public:
  using Gaps = std::map<std::string, std::set<int>>;  // years, by column; "" for whole rows

  Requirements(const Panel& panel, const DataRequest& request) : panel_(panel) {
    for (const ColumnUse& use : request.uses) {
      if (use.required_once) once_.push_back(&use);
      for (const int year : use.years) {
        if (!use.required || use.required_once || year == request.awaited_year) continue;
        auto& columns = columns_[year];
        if (!request.is_withheld(use.column, year)) columns.push_back(&panel.column(use.column));
      }
    }
  }

  Gaps gaps(std::size_t area) const {
    Gaps gaps;
    for (const auto& [year, columns] : columns_) {
      const std::size_t slot = panel_.slot(area, year);
      for (const PanelColumn* column : columns) {
        if (!std::isnan(column->values[slot])) continue;
        gaps[panel_.lines[slot] == 0 ? "" : column->name].insert(year);
      }
    }
    return gaps;
  }

  std::set<int> lacking_years(std::size_t area) const {
    std::set<int> years;
    for (auto& [column, lacking] : gaps(area)) years.merge(lacking);
    return years;
  }

  bool has_whole_row(std::size_t area) const {
    return lacking_years(area).size() < columns_.size();
  }

  // A use that is `required_once`, for which the area has no value.
  const ColumnUse* unmet(std::size_t area) const {
    if (once_.empty()) return nullptr;
    const std::set<int> lacking = lacking_years(area);
    for (const ColumnUse* use : once_) {
      const std::vector<double>& values = panel_.column(use->column).values;
      const auto has = [&](int year) {
        return !lacking.contains(year) && !std::isnan(values[panel_.slot(area, year)]);
      };
      if (std::ranges::none_of(use->years, has)) return use;
    }
    return nullptr;
  }

 private:
  const Panel& panel_;
  std::vector<const ColumnUse*> once_;
  std::map<int, std::vector<const PanelColumn*>> columns_;  // by year
};

// Empty for an area of the cohort.
std::string exclusion_reason(const Panel& panel, const CohortRules& rules,
                             const Requirements& requirements, std::size_t area) {
  if (panel.areas[area].excluded) return "listed in exclude_areas";
  std::string reason;
  if (!rules.available || !requirements.has_whole_row(area)) {
    for (const auto& [column, years] : requirements.gaps(area)) {
      reason += fmt::format("{}no {} for {}", reason.empty() ? "" : "; ",
                            column.empty() ? "row" : column, list_years(years));
    }
  }
  if (!reason.empty()) return reason;
  if (const ColumnUse* use = requirements.unmet(area)) return "no " + use->column;
  const bool placed = rules.columns.region.empty() || !panel.areas[area].region.empty();
  return placed ? "" : "no " + rules.columns.region;
}

Members select_members(const Panel& panel, const CohortRules& rules,
                       const Requirements& requirements, Cohort& cohort) {
  std::map<std::string, Exclusion> exclusions;
  for (const std::string& code : rules.exclude_areas) {
    if (panel.codes.find(code)) continue;  // the others may be typos, so they are listed too
    exclusions[fold(code)] = {code, "", "listed in exclude_areas, but not in the panel"};
  }
  Members members;
  for (const std::size_t a : panel.codes.in_order()) {
    if (std::string reason = exclusion_reason(panel, rules, requirements, a); reason.empty()) {
      members.push_back(a);
    } else {
      const std::string code = panel.codes.usual(a);
      exclusions[fold(code)] = {code, panel.areas[a].names.usual(), std::move(reason)};
    }
  }
  for (auto& [key, exclusion] : exclusions) cohort.exclusions.push_back(std::move(exclusion));
  return members;
}

void name_areas(const Panel& panel, const DataRequest& request, const Members& members,
                Cohort& cohort) {
  std::map<std::string, Spellings> spellings;
  for (const std::size_t a : members) spellings[panel.areas[a].region].add(panel.areas[a].regions);
  Codes regions;
  std::vector<double> of_area;
  for (const std::size_t a : members) {
    cohort.areas.push_back({panel.codes.usual(a), panel.areas[a].names.usual()});
    std::string region = spellings[panel.areas[a].region].usual();
    if (region.empty()) region = request.own_regions ? cohort.areas.back().code : "all";
    of_area.push_back(regions.add(region));
  }
  CohortColumn ordered = ordered_levels(std::move(of_area), regions);
  for (std::size_t a = 0; a < members.size(); ++a) cohort.areas[a].region = ordered.values[a];
  cohort.regions = std::move(ordered.labels);
}

void check_codes(const Cohort& cohort, const std::vector<std::string>& codes,
                 const std::string& source, Problems& problems) {
  Codes expected;
  for (const std::string& code : codes) expected.add(code);
  std::vector<std::string> absences(expected.size(), "the panel lacks it");
  for (const auto& [code, name, reason] : cohort.exclusions) {
    if (const auto place = expected.find(code)) absences[*place] = "it is left out: " + reason;
  }
  for (const Area& area : cohort.areas) {
    if (const auto place = expected.find(area.code)) {
      absences[*place].clear();
    } else {
      problems.add(fmt::format("{}: area {} is in the cohort, but not in expected_areas", source,
                               in_quotes(area.code)));
    }
  }
  for (std::size_t place = 0; place < absences.size(); ++place) {
    if (absences[place].empty()) continue;
    problems.add(fmt::format("{}: area {} is in expected_areas, but {}", source,
                             in_quotes(expected.usual(place)), absences[place]));
  }
}

void check_members(const Cohort& cohort, const CohortRules& rules, const std::string& source) {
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
  for (const Area& area : cohort.areas) {
    if (!names_total(area.code) && !names_total(area.name)) continue;
    problems.add(
        fmt::format("{}: area {} looks like a total of the others: list it in exclude_areas, or if "
                    "it is not, rename it",
                    source, in_quotes(area.code)));
  }
  if (problems.empty() && !rules.expected_codes.empty()) {
    check_codes(cohort, rules.expected_codes, source, problems);
  }
  const bool grouped = !rules.columns.region.empty() && rules.columns.region != rules.columns.area;
  if (grouped && std::ssize(cohort.regions) > kMaxRegions) {
    problems.add(fmt::format("{}, column {}: {} regions, more than the limit of {}", source,
                             in_quotes(rules.columns.region), cohort.regions.size(), kMaxRegions));
  }
  problems.throw_if_any();
}

// Of a row that is left out, only what the history reads is kept.
void blank_row(Panel& panel, const PanelColumns& names, std::size_t slot) {
  const auto has = [&](const std::string& name) {
    const PanelColumn* column = panel.find(name);
    return column != nullptr && !std::isnan(column->values[slot]);
  };
  const bool is_history = has(names.count) && has(names.exposure);
  for (PanelColumn& column : panel.columns) {
    const bool kept = is_history && (column.name == names.count || column.name == names.exposure);
    if (!kept) column.values[slot] = kMissing;
  }
}

std::vector<bool> leave_out_rows(Panel& panel, const DataRequest& request,
                                 const Requirements& requirements, const Members& members) {
  const PanelColumns& names = request.rules.columns;
  std::vector<bool> absent;
  for (const std::size_t a : members) {
    const std::set<int> lacking = requirements.lacking_years(a);
    for (const int year : panel.years) {
      const std::size_t slot = panel.slot(a, year);
      absent.push_back(year == request.awaited_year
                           ? std::isnan(panel.column(names.count).values[slot] +
                                        panel.column(names.exposure).values[slot])
                           : lacking.contains(year));
      if (absent.back()) blank_row(panel, names, slot);
    }
  }
  return absent;
}

// Either every member has the year's count and exposure, or the year is blanked.
void settle_awaited_year(Panel& panel, const Members& members, const PanelColumns& names,
                         int year) {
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
          panel.source,
          line == 0 ? "" : fmt::format(", line {}, column {}", line, in_quotes(lacking)),
          in_quotes(panel.codes.usual(a)), line == 0 ? "row" : lacking, year, counted,
          members.size()));
    }
  }
  problems.throw_if_any();
}

// Takes the column's storage, so that a large panel is never held twice.
std::vector<double> take_values(std::vector<double> all, const Members& members,
                                std::size_t years) {
  std::vector<double> taken;
  taken.reserve(members.size() * years);
  for (const std::size_t a : members) {
    taken.insert(taken.end(), all.begin() + a * years, all.begin() + (a + 1) * years);
  }
  return taken;
}

// In a frozen model's own order. A level that the model has not met is a problem.
CohortColumn known_levels(std::vector<double> values, const Codes& met,
                          const std::vector<std::string>& labels, const Placer& place,
                          Problems& problems) {
  Codes known;
  for (const std::string& label : labels) known.add(label);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isnan(values[row])) continue;
    const std::string label = met.usual(values[row]);
    const auto level = known.find(label);
    values[row] = level.value_or(0);
    if (level) continue;
    problems.add(fmt::format("{}: the model does not know the level {}; the nearest is {}",
                             place(row), in_quotes(label), in_quotes(nearest(label, labels))));
  }
  return {std::move(values), labels};
}

void take_columns(Panel& panel, const CohortRules& rules, const Members& members, Cohort& cohort) {
  const std::size_t years = panel.years.size();
  Problems problems;
  for (PanelColumn& column : panel.columns) {
    std::vector<double> values = take_values(std::move(column.values), members, years);
    const Placer place = [&](std::size_t row) {
      return panel.place(members[row / years] * years + row % years, column);
    };
    if (const auto range = rules.trained_ranges.find(column.name);
        range != rules.trained_ranges.end()) {
      find_strays(values, range->second.first, range->second.second, place, problems);
    }
    if (column.levels.size() == 0) {
      ValueKind kind = ValueKind::number;
      if (column.name == rules.columns.exposure) kind = ValueKind::exposure;
      if (column.name == rules.columns.count) kind = ValueKind::count;
      find_codes(values, kind, rules.not_missing, place, problems);
    }
    const auto fixed = rules.categorical.find(column.name);
    cohort.columns[column.name] =
        fixed == rules.categorical.end() || fixed->second.empty()
            ? ordered_levels(std::move(values), column.levels)
            : known_levels(std::move(values), column.levels, fixed->second, place, problems);
  }
  problems.throw_if_any();
}

}  // namespace

Cohort read_cohort(const std::filesystem::path& file, const DataRequest& cells) {
  const DataRequest request = with_categories(cells);
  const CohortRules& rules = request.rules;
  Panel panel = read_panel(file, request);
  Cohort cohort{.years = panel.years};
  const Requirements requirements(panel, request);
  const Members members = select_members(panel, rules, requirements, cohort);
  name_areas(panel, request, members, cohort);
  check_members(cohort, rules, panel.source);
  if (rules.available) {
    cohort.absent = leave_out_rows(panel, request, requirements, members);
  } else if (request.awaited_year &&
             std::ranges::binary_search(panel.years, *request.awaited_year)) {
    settle_awaited_year(panel, members, rules.columns, *request.awaited_year);
  }
  take_columns(panel, rules, members, cohort);
  return cohort;
}

std::vector<std::optional<std::size_t>> places_among(const std::vector<std::string>& codes,
                                                     const std::vector<Area>& areas) {
  std::unordered_map<std::string, std::size_t> known;
  for (std::size_t place = 0; place < codes.size(); ++place) known[code_key(codes[place])] = place;
  std::vector<std::optional<std::size_t>> places(areas.size());
  for (std::size_t a = 0; a < areas.size(); ++a) {
    if (const auto found = known.find(code_key(areas[a].code)); found != known.end()) {
      places[a] = found->second;
    }
  }
  return places;
}

}  // namespace panelboot
