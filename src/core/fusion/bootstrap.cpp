#include "core/fusion/bootstrap.hpp"

#include <algorithm>

namespace panelboot::fusion {

ByModel<Scores> pooled_scores(std::span<const FoldOutcome> folds) {
  ByModel<Scores> pooled;
  for (const FoldOutcome& fold : folds) {
    for (const Model model : kModels) pooled[model] += fold.models[model].scores;
  }
  return pooled;
}

ByComparator<double> gains_percent(const ByModel<Scores>& scores) {
  ByComparator<double> gains{};
  for (const Model model : kComparators) {
    gains[model] = gain_percent(scores[kF].deviance, scores[model].deviance);
  }
  return gains;
}

Tally::Tally(const Protocol& protocol)
    : effects(protocol.features.size(), std::vector<Distribution>(protocol.bands.count)),
      boundaries_kept(protocol.features.size(), std::vector<double>(protocol.bands.count - 1, 0)),
      band_counts(protocol.features.size(), std::vector<double>(protocol.bands.count, 0)) {
  selected_ratios.fill(std::vector<double>(protocol.penalty.ratios.size(), 0));
}

void Tally::add(const Protocol& protocol, std::span<const FoldOutcome> folds, double weight) {
  weights.push_back(weight);
  total_weight += weight;
  const ByComparator<double> gains = gains_percent(pooled_scores(folds));
  for (const Model model : kComparators) gain_percent[model].push_back(gains[model]);
  for (const Model model : kModels) {
    const auto in_every_fold = [&](bool ModelOutcome::* holds) {
      return std::ranges::all_of(folds,
                                 [&](const auto& fold) { return fold.models[model].*holds; });
    };
    if (!in_every_fold(&ModelOutcome::full_rank)) rank_deficient[model] += weight;
    if (!in_every_fold(&ModelOutcome::supported)) unsupported[model] += weight;
  }

  const FoldOutcome& last = folds.back();
  const Eligibility cause = limiting_cause(last.ratios, protocol.tuning.tolerance);
  selected_ratios[static_cast<int>(cause)][last.selected] += weight;
  for (std::size_t f = 0; f < effects.size(); ++f) {
    for (std::size_t band = 0; band < effects[f].size(); ++band) {
      effects[f][band].push_back(last.effects[f][band]);
    }
    const auto kept = kept_boundaries(last.effects[f], protocol.penalty.fusion_threshold);
    for (std::size_t j = 0; j < kept.size(); ++j) boundaries_kept[f][j] += kept[j] ? weight : 0;
    band_counts[f][std::ranges::count(kept, true)] += weight;
  }
}

}  // namespace panelboot::fusion
