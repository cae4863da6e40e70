#include "core/fusion/panel.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace panelboot::fusion {
namespace {

constexpr int kGroupsOfAreas = 10;

std::vector<double> by_year(const Protocol& protocol, const Cohort& cohort,
                            const std::string& column) {
  std::vector<double> values;
  for (int year = protocol.first_year; year <= protocol.last_year; ++year) {
    const std::vector<double> of_year = cohort.values(column, year);
    values.append_range(of_year);
  }
  return values;
}

History lagged_sums(const Protocol& protocol, const Cohort& cohort, int lags) {
  const std::size_t areas = cohort.areas.size();
  History history;
  for (int year = protocol.first_year; year <= protocol.last_year; ++year) {
    const std::size_t first = history.count.size();
    history.count.resize(first + areas, 0);
    history.exposure.resize(first + areas, 0);
    for (int earlier = year - lags; earlier < year; ++earlier) {
      const auto count = cohort.values(protocol.cohort.columns.count, earlier);
      const auto exposure = cohort.values(protocol.cohort.columns.exposure, earlier);
      for (std::size_t a = 0; a < areas; ++a) {
        if (std::isnan(count[a]) || std::isnan(exposure[a])) continue;
        history.count[first + a] += count[a];
        history.exposure[first + a] += exposure[a] / protocol.cohort.exposure_unit;
      }
    }
  }
  return history;
}

FeatureScores feature_scores(const Protocol& protocol, const Cohort& cohort,
                             const Feature& feature) {
  FeatureScores scores{by_year(protocol, cohort, feature.column)};
  const int rows = static_cast<int>(scores.score.size());
  if (feature.vintage.empty()) {
    scores.vintage.assign(rows, 0);
    scores.vintages = {""};
  } else {
    scores.vintage = by_year(protocol, cohort, feature.vintage);
    scores.vintages = cohort.columns.at(feature.vintage).labels;
  }
  return scores;
}

void rank_scores(FeatureScores& scores, const Outcomes& outcomes, bool by_year) {
  const int rows = static_cast<int>(scores.score.size());
  const int areas = outcomes.areas;
  scores.ranked.resize(scores.vintages.size());
  for (int area = 0; area < areas; ++area) {
    for (int row = area; row < rows; row += areas) {
      if (std::isnan(outcomes.count[row])) continue;
      auto& ranked = scores.ranked[static_cast<int>(scores.vintage[row])];
      if (!by_year && !ranked.empty() && ranked.back().area == area) continue;
      ranked.push_back({scores.score[row], area, row / areas});
    }
  }
  std::vector<double>& pooled = scores.pooled;
  for (auto& ranked : scores.ranked) {
    std::ranges::sort(ranked, {}, &AreaScore::score);
    for (const AreaScore& entry : ranked) pooled.push_back(entry.score);
  }
  std::ranges::sort(pooled);
  pooled.erase(std::ranges::unique(pooled).begin(), pooled.end());
  scores.rank.reserve(rows);
  for (int row = 0; row < rows; ++row) {
    const bool unchanged = row >= areas && scores.score[row] == scores.score[row - areas];
    scores.rank.push_back(unchanged ? scores.rank[row - areas]
                                    : std::ranges::lower_bound(pooled, scores.score[row]) -
                                          pooled.begin());
  }
}

// Whether an area's value in this year differs from that of its last row since `start`.
bool changes_in(const Panel& panel, const std::vector<double>& values, int year, int start) {
  const int areas = panel.outcomes.areas;
  for (int area = 0; area < areas; ++area) {
    if (!panel.has_row(year, area)) continue;
    int last = year - 1;
    while (last >= start && !panel.has_row(last, area)) --last;
    if (last >= start && values[last * areas + area] != values[year * areas + area]) return true;
  }
  return false;
}

void find_epochs(Panel& panel) {
  panel.epoch_of_year = {0};
  for (int year = 1, start = 0; year < panel.years; ++year) {
    const bool new_epoch = std::ranges::any_of(panel.features, [&](const FeatureScores& feature) {
      return changes_in(panel, feature.vintage, year, start) ||
             changes_in(panel, feature.score, year, start);
    });
    if (new_epoch) start = year;
    panel.epoch_of_year.push_back(panel.epoch_of_year.back() + (new_epoch ? 1 : 0));
    for (Control& control : panel.controls) {
      control.by_cell = control.by_cell && !changes_in(panel, control.values, year, start);
    }
  }
}

// A row that lacks any value is absent, though its count may still be part of a later history.
void drop_rows_without(const std::vector<double>& values, Outcomes& outcomes) {
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isnan(values[row])) outcomes.count[row] = kMissing;
  }
}

}  // namespace

Panel::Panel(Protocol study_protocol, const Cohort& cohort)
    : protocol(std::move(study_protocol)),
      regions(static_cast<int>(cohort.regions.size())),
      groups(protocol.cohort.columns.region.empty() ? std::min(regions, kGroupsOfAreas) : regions),
      years(protocol.last_year - protocol.first_year + 1),
      rows_of_region(static_cast<std::size_t>(years) * regions, 0),
      outcomes{static_cast<int>(cohort.areas.size()),
               by_year(protocol, cohort, protocol.cohort.columns.count),
               by_year(protocol, cohort, protocol.cohort.columns.exposure)} {
  if (protocol.most_regions_improve) protocol.gates.improving_regions = groups / 2 + 1;
  protocol.controls = cohort.expanded(protocol.controls);
  for (const Area& area : cohort.areas) region_of_area.push_back(area.region);
  for (double& exposure : outcomes.exposure) exposure /= protocol.cohort.exposure_unit;
  drop_rows_without(outcomes.exposure, outcomes);
  if (protocol.history) history = lagged_sums(protocol, cohort, protocol.history->years);
  for (const std::string& control : protocol.controls) {
    controls.push_back({by_year(protocol, cohort, control), true});
    drop_rows_without(controls.back().values, outcomes);
  }
  for (const Feature& feature : protocol.features) {
    features.push_back(feature_scores(protocol, cohort, feature));
    drop_rows_without(features.back().score, outcomes);
    drop_rows_without(features.back().vintage, outcomes);
  }

  for (std::size_t f = 0; f < features.size(); ++f) {
    rank_scores(features[f], outcomes, protocol.features[f].by_year);
  }
  for (int year = 0; year < years; ++year) {
    for (int area = 0; area < outcomes.areas; ++area) {
      rows_of_region[year * regions + region_of_area[area]] += has_row(year, area) ? 1 : 0;
    }
  }
  find_epochs(*this);
}

int Panel::last_year_before(int year) const {
  int place = year * regions - 1;
  while (place >= 0 && rows_of_region[place] == 0) --place;
  return place < 0 ? -1 : place / regions;
}

}  // namespace panelboot::fusion
