#include "core/fusion/bands.hpp"

#include <cmath>
#include <cstdint>

#include "core/kernels/lanes.hpp"

namespace panelboot::fusion {
namespace {

using namespace lanes;

// `values_of_area` is how often each area's score counts.
Cutpoints learn_cutpoints(const FeatureScores& feature, std::span<const int> values_of_area,
                          int training_years, int bands) {
  Cutpoints cutpoints;
  cutpoints.reserve(feature.ranked.size() * (bands - 1));
  for (const std::vector<AreaScore>& ranked : feature.ranked) {
    // Without branches, which random sets of regions would defeat.
    Pooled<int> last_position(ranked.size() + 1);
    Doubles scores(ranked.size() + 1);
    int kept = 0;
    int n = 0;
    for (const auto& [score, area, first_year] : ranked) {
      const int values = values_of_area[area] * static_cast<int>(first_year < training_years);
      last_position[kept] = n += values;
      scores[kept] = score;
      kept += static_cast<int>(values > 0);
    }
    for (std::int64_t j = 1, i = 0; j < bands; ++j) {
      const std::int64_t position = (j * n + bands - 1) / bands;
      if (n == kept) i = position - 1;
      while (n > kept && last_position[i] < position) ++i;
      cutpoints.push_back(n > 0 ? scores[i] : kMissing);
    }
  }
  return cutpoints;
}

}  // namespace

Pooled<Level> assign_bands(const FeatureScores& feature, const Sample& sample,
                           const Cutpoints& cutpoints, int bands) {
  const Doubles scores = sample.cells_of(feature.score);
  const Doubles vintages = sample.cells_of(feature.vintage);
  Pooled<Level> levels(scores.size());
  for (std::size_t c = 0; c < scores.size(); c += kLanes) {
    const Lanes score = load(&scores[c]);
    Lanes band{};
    // Neighbouring cells nearly always share a vintage, and are then compared together.
    for (Lanes to_do = load(&vintages[c]); any(to_do >= 0);) {
      const double vintage = largest(to_do);
      const auto own =
          std::span(cutpoints).subspan(static_cast<long>(vintage) * (bands - 1), bands - 1);
      if (std::isnan(own.front())) return {};
      Lanes above{};
      for (const double cutpoint : own) above += cutpoint < score ? Lanes{} : all(1);
      band = to_do == vintage ? above : band;
      to_do = to_do == vintage ? all(-1) : to_do;
    }
    for (int l = 0; l < kLanes; ++l) levels[c + l] = static_cast<Level>(band[l]);
  }
  return levels;
}

Banding learn_banding(const Panel& panel, const Fold& fold, const Sample& training) {
  const int bands = panel.protocol.bands.count;
  const bool count_copies = cutpoints_count_copies(panel, fold);
  Pooled<int> values_of_area(training.source_areas, 0);
  for (int a = 0; a < training.distinct_areas; ++a) {
    values_of_area[training.areas[a]] = count_copies ? static_cast<int>(training.copies[a]) : 1;
  }
  Banding banding;
  banding.cutpoints.reserve(panel.features.size());
  banding.bands.reserve(panel.features.size());
  for (const FeatureScores& feature : panel.features) {
    banding.cutpoints.push_back(
        learn_cutpoints(feature, values_of_area, fold.training_years, bands));
    banding.bands.push_back(assign_bands(feature, training, banding.cutpoints.back(), bands));
  }
  return banding;
}

std::vector<int> bands_by_row(const Panel& panel, int feature, int years) {
  const Fold fold{std::vector(panel.regions, 1.0), {}, years};
  const Sample sample = training_sample(panel, fold);
  const Banding banding = learn_banding(panel, fold, sample);
  std::vector<int> bands(static_cast<std::size_t>(years) * sample.source_areas, -1);
  for (const SampleYear& year : sample.years) {
    for (int a = 0; a < sample.distinct_areas; ++a) {
      if (!panel.has_row(year.source, sample.areas[a])) continue;
      bands[year.source * sample.source_areas + sample.areas[a]] =
          banding.bands[feature][year.epoch * sample.width() + a];
    }
  }
  return bands;
}

std::vector<bool> kept_boundaries(std::span<const double> effects, double fusion_threshold) {
  std::vector<bool> kept(effects.size() - 1);
  for (std::size_t j = 0; j < kept.size(); ++j) {
    kept[j] = std::abs(effects[j + 1] - effects[j]) > fusion_threshold;
  }
  return kept;
}

}  // namespace panelboot::fusion
