#include "core/fusion/panel.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace panelboot::fusion {
namespace {

std::vector<double> by_year(const Protocol& protocol, const Cohort& cohort,
                            const std::string& column) {
  std::vector<double> values;
  for (int year = protocol.first_year; year <= protocol.last_year; ++year) {
    const std::vector<double> of_year = cohort.values(column, year);
    values.insert(values.end(), of_year.begin(), of_year.end());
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
  scores.is_new.assign(rows, 0);
  scores.ranked.resize(scores.vintages.size());
  const int areas = static_cast<int>(cohort.areas.size());
  for (int area = 0; area < areas; ++area) {
    for (int row = area; row < rows; row += areas) {
      auto& ranked = scores.ranked[static_cast<int>(scores.vintage[row])];
      if (!ranked.empty() && ranked.back().area == area) continue;
      ranked.push_back({scores.score[row], area, row / areas});
      scores.is_new[row] = 1;
    }
  }
  std::vector<double>& pooled = scores.pooled;
  for (auto& ranked : scores.ranked) {
    std::ranges::sort(ranked, {}, &AreaScore::score);
    for (const AreaScore& entry : ranked) pooled.push_back(entry.score);
  }
  std::ranges::sort(pooled);
  pooled.erase(std::ranges::unique(pooled).begin(), pooled.end());
  for (int row = 0; row < rows; ++row) {
    const bool unchanged = row >= areas && scores.score[row] == scores.score[row - areas];
    scores.rank.push_back(unchanged ? scores.rank[row - areas]
                                    : std::ranges::lower_bound(pooled, scores.score[row]) -
                                          pooled.begin());
  }
  return scores;
}

bool changes_in(const std::vector<double>& values, int year, int areas) {
  const double* now = &values[year * areas];
  return !std::equal(now, now + areas, now - areas);
}

std::vector<int> area_copies(const Panel& panel, std::span<const int> region_copies) {
  std::vector<int> copies(panel.region_of_area.size());
  std::ranges::transform(panel.region_of_area, copies.begin(),
                         [&](int region) { return region_copies[region]; });
  return copies;
}

}  // namespace

Panel::Panel(Protocol study_protocol, const Cohort& cohort)
    : protocol(std::move(study_protocol)),
      regions(static_cast<int>(cohort.regions.size())),
      years(protocol.last_year - protocol.first_year + 1),
      epoch_of_year{0},
      outcomes{static_cast<int>(cohort.areas.size()),
               by_year(protocol, cohort, protocol.cohort.columns.count),
               by_year(protocol, cohort, protocol.cohort.columns.exposure)} {
  for (const Area& area : cohort.areas) region_of_area.push_back(area.region);
  for (double& exposure : outcomes.exposure) exposure /= protocol.cohort.exposure_unit;
  if (protocol.history) history = lagged_sums(protocol, cohort, protocol.history->years);
  for (const Feature& feature : protocol.features) {
    features.push_back(feature_scores(protocol, cohort, feature));
  }
  for (const std::string& control : protocol.controls) {
    controls.push_back({by_year(protocol, cohort, control), true});
  }
  for (int year = 1; year < years; ++year) {
    const bool new_epoch = std::ranges::any_of(features, [&](const FeatureScores& feature) {
      return changes_in(feature.vintage, year, outcomes.areas);
    });
    epoch_of_year.push_back(epoch_of_year.back() + (new_epoch ? 1 : 0));
    for (Control& control : controls) {
      if (!new_epoch && changes_in(control.values, year, outcomes.areas)) control.by_cell = false;
    }
  }
}

Sample Panel::training_sample(std::span<const int> region_copies, int training_years) const {
  std::vector<SampleYear> sample_years(training_years);
  for (int t = 0; t < training_years; ++t) sample_years[t] = {t, t, epoch_of_year[t]};
  return {outcomes, area_copies(*this, region_copies), std::move(sample_years)};
}

Sample Panel::assessed_sample(std::span<const int> region_copies, int year,
                              int training_years) const {
  return {outcomes, area_copies(*this, region_copies), {{year, training_years - 1, 0}}};
}

}  // namespace panelboot::fusion
