#include "core/fusion/support.hpp"

#include <algorithm>

namespace panelboot::fusion {
namespace {

// `events` are by cell.
BandSupport feature_support(const FeatureScores& feature, const Sample& training,
                            std::span<const Level> band, int bands, const Doubles& events) {
  const std::vector<double> zeros(feature.vintages.size() * bands, 0);
  BandSupport support{zeros, zeros};
  const Doubles vintage = training.cells_of(feature.vintage);
  const double* weight = training.cell_copies();
  const int width = training.width();
  Pooled<int> places(training.epochs());  // of one area, ascending
  for (int a = 0; a < training.distinct_areas; ++a) {
    auto end = places.begin();
    for (int cell = a; cell < std::ssize(events); cell += width) {
      if (weight[cell] == 0) continue;
      const int place = static_cast<int>(vintage[cell]) * bands + band[cell];
      support.events[place] += events[cell];
      if (end == places.begin() || end[-1] != place) *end++ = place;
    }
    if (!std::is_sorted(places.begin(), end)) {
      std::sort(places.begin(), end);
      end = std::unique(places.begin(), end);
    }
    for (auto place = places.begin(); place != end; ++place) {
      ++support.areas[*place];
      const bool near = place != places.begin() && *place - place[-1] < bands;
      if (near && place[-1] / bands == *place / bands) ++support.in_both[{place[-1], *place}];
    }
  }
  return support;
}

double distinct_areas(const BandSupport& support, int first, int last) {
  double areas = 0;
  for (int place = first; place <= last; ++place) areas += support.areas[place];
  for (auto pair = support.in_both.lower_bound({first, 0});
       pair != support.in_both.end() && pair->first.first < last; ++pair) {
    if (pair->first.second <= last) areas -= pair->second;
  }
  return areas;
}

template <class Visit>
void each_run(const BandSupport& support, const std::vector<bool>& kept, Visit visit) {
  const int bands = static_cast<int>(kept.size()) + 1;
  for (int vintage = 0, start = 0; start < std::ssize(support.areas); ++vintage, start += bands) {
    const auto of_vintage = std::span(support.areas).subspan(start, bands);
    if (std::ranges::all_of(of_vintage, [](double areas) { return areas == 0; })) continue;
    BandRun merged{vintage};
    for (int band = 0; band < bands; ++band) {
      merged.events += support.events[start + band];
      if (band + 1 < bands && !kept[band]) continue;
      merged.last = band;
      merged.areas = distinct_areas(support, start + merged.first, start + band);
      visit(merged);
      merged = {vintage, band + 1};
    }
  }
}

}  // namespace

std::vector<BandSupport> band_support(const Panel& panel, const Sample& training,
                                      const Banding& banding) {
  const Doubles events = training.sums_by_cell([&](int first) { return &training.count[first]; });
  std::vector<BandSupport> all;
  all.reserve(panel.features.size());
  for (std::size_t f = 0; f < panel.features.size(); ++f) {
    all.push_back(feature_support(panel.features[f], training, banding.bands[f],
                                  panel.protocol.bands.count, events));
  }
  return all;
}

std::vector<BandSupport> band_support(const Panel& panel, const Fold& fold) {
  const Sample training = training_sample(panel, fold);
  return band_support(panel, training, learn_banding(panel, fold, training));
}

std::vector<BandRun> band_runs(const BandSupport& support, const std::vector<bool>& kept) {
  std::vector<BandRun> all;
  each_run(support, kept, [&](const BandRun& band) { all.push_back(band); });
  return all;
}

Shortfall shortfall(const BandRun& band, const SupportRule& rule) {
  if (band.areas < rule.areas) return Shortfall::areas;
  return band.events < rule.count ? Shortfall::events : Shortfall::none;
}

Shortfall shortfall(const BandSupport& support, const std::vector<bool>& kept,
                    const SupportRule& rule) {
  Shortfall worst = Shortfall::none;
  each_run(support, kept,
           [&](const BandRun& band) { worst = std::max(worst, shortfall(band, rule)); });
  return worst;
}

}  // namespace panelboot::fusion
