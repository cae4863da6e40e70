#include "studies/common/panel_study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/input_error.hpp"
#include "io/panel/cohort_datasets.hpp"
#include "io/panel/read_cohort.hpp"
#include "io/report/numbers.hpp"
#include "io/text.hpp"
#include "studies/common/frozen_model.hpp"

namespace panelboot {
namespace {

constexpr std::size_t kMostListed = 20;

// A line for each of the commonest texts, with its count.
std::string tally_lines(const std::map<std::string, int>& tally, std::size_t most) {
  std::vector<std::pair<std::string, int>> lines(tally.begin(), tally.end());
  if (lines.size() > most) {
    std::ranges::sort(lines, {},
                      [](const auto& line) { return std::pair(-line.second, line.first); });
    int rest = 0;
    for (; lines.size() >= most; lines.pop_back()) rest += lines.back().second;
    lines.emplace_back(fmt::format("in {} others", tally.size() - lines.size()), rest);
  }
  std::string text;
  for (const auto& [what, count] : lines) text += fmt::format("{:>6}  {}\n", count, what);
  return text;
}

std::string describe_cohort(const Cohort& cohort, const PanelColumns& columns) {
  std::string text = "Cohort: " + report::counted(cohort.areas.size(), "area");
  if (!columns.region.empty()) text += " in " + report::counted(cohort.regions.size(), "region");
  if (const auto absent = std::ranges::count(cohort.absent, true); absent > 0) {
    text += ", with " + report::counted(absent, "area-year") + " absent";
  }
  std::map<std::string, int> reasons;
  for (const auto& exclusion : cohort.exclusions) ++reasons[exclusion.reason];
  return text + fmt::format("; {} left out.\n", cohort.exclusions.size()) + tally_lines(reasons, 8);
}

Cohort cohort_of(const Request& request, const DataRequest& cells) {
  std::set<int> modelled;
  for (const int year : cells.rules.reserved_years) {
    const auto models = [&](const ColumnUse& use) {
      return use.kind == ValueKind::count && use.required && std::ranges::contains(use.years, year);
    };
    if (year == cells.awaited_year || std::ranges::contains(cells.withheld_years, year) ||
        std::ranges::any_of(cells.uses, models))
      modelled.insert(year);
  }
  if (!modelled.empty()) {
    throw InputError(
        fmt::format("{}: the study models {}, which reserved_years keeps for `panelboot confirm`",
                    request.protocol.source, list_years(modelled)));
  }
  return request.archived ? cohort_from(*request.archived) : read_cohort(request.data, cells);
}

}  // namespace

PanelStudy::PanelStudy(Registration registration, const Request& request, const DataRequest& cells)
    : PanelStudy(std::move(registration), cohort_of(request, cells), cells) {}

PanelStudy::PanelStudy(Registration registration, Cohort cohort, DataRequest cells)
    : Study(std::move(registration)), cohort_(std::move(cohort)), cells_(std::move(cells)) {
  registration_.identity.merge(cohort_hashes(cohort_, cells_.awaited_year));
  registration_.years_read = cohort_.years_with(cells_.rules.columns.count);
  registration_.introduction = describe_cohort(cohort_, cells_.rules.columns);
}

Plan PanelStudy::cohort_plan() const {
  Plan plan{.datasets = to_datasets(cohort_)};
  plan.datasets["cohort/sha256"] = Texts{registration_.identity.at("panel")};
  return plan;
}

Findings PanelStudy::cohort_findings(const Records& records) const {
  Findings findings{heading(records)};
  Json& summary = findings.summary;
  summary["areas"] = cohort_.areas.size();
  summary["regions"] = cohort_.regions;
  summary["exclusions"] = Json::array();
  for (const auto& [code, name, reason] : cohort_.exclusions) {
    summary["exclusions"].push_back({{"code", code}, {"name", name}, {"reason", reason}});
  }
  findings.tables["cohort.csv"] = cohort_table(cohort_, cells_.rules.columns);
  return findings;
}

std::string PanelStudy::cohort_preview() const {
  const std::vector<Exclusion>& exclusions = cohort_.exclusions;
  std::string text = exclusions.empty() ? "" : "\nLeft out:\n";
  for (std::size_t i = 0; i < std::min(exclusions.size(), kMostListed); ++i) {
    const auto& [code, name, reason] = exclusions[i];
    text += fmt::format("  {}: {}\n", tidy(fmt::format("{} {}", code, name)), reason);
  }
  if (exclusions.size() > kMostListed) {
    text += fmt::format("  ... and {} more, which a run's summary.json lists\n",
                        exclusions.size() - kMostListed);
  }
  if (cells_.rules.columns.region.empty()) return text + "\n";
  std::map<std::string, int> sizes;
  for (const auto& area : cohort_.areas) ++sizes[cohort_.regions[area.region]];
  return text + "\nAreas by region:\n" + tally_lines(sizes, kMostListed) + "\n";
}

Json PanelStudy::frozen(const Json& own, int last_year,
                        std::span<const std::string> controls) const {
  CohortRules rules = cells_.rules;
  for (auto& [column, levels] : rules.categorical) levels = cohort_.columns.at(column).labels;
  for (const std::string& control : controls) {
    if (rules.categorical.contains(control) || !cohort_.columns.contains(control)) continue;
    auto& [low, high] = rules.trained_ranges[control] = {kMissing, kMissing};
    for (const int year : cohort_.years) {
      if (year > last_year) break;
      for (const double value : cohort_.values(control, year)) {
        low = std::fmin(low, value);
        high = std::fmax(high, value);
      }
    }
    if (std::isnan(low)) rules.trained_ranges.erase(control);
  }
  const Json& protocol = registration_.protocol;
  Json model{{"format", 2},
             {"id", protocol.at("id")},
             {"study", protocol.at("study")},
             {"notes", protocol.value("notes", Json())},
             {"sha256",
              {{"protocol", registration_.identity.at("protocol")},
               {"training", training_hash(cohort_, last_year)}}},
             {"level", protocol.at("bootstrap").at("level")}};
  model.update(own);
  model.update(cohort_rules_json(rules));
  return model;
}

}  // namespace panelboot
