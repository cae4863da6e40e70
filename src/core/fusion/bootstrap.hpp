#pragma once

#include <span>
#include <vector>

#include "core/fusion/fold_result.hpp"

namespace panelboot::fusion {

// Over several folds; missing if one of them is not complete.
ByModel<Scores> pooled_scores(std::span<const FoldOutcome> folds);
// Of F over each comparator.
ByComparator<double> gains_percent(const ByModel<Scores>& scores);

// The values that one statistic took in the complete replicates.
using Distribution = std::vector<double>;

// What is kept of the complete replicates. Counts are sums of weights: 1 for a random draw, and
// the multinomial coefficient for a resample of the exact bootstrap.
struct Tally {
  explicit Tally(const Protocol& protocol);
  void add(const Protocol& protocol, std::span<const FoldOutcome> folds, double weight);

  std::vector<double> weights;
  double total_weight = 0;
  ByComparator<Distribution> gain_percent;
  // Replicates in which the model had this problem in any fold.
  ByModel<double> rank_deficient{};
  ByModel<double> unsupported{};

  // The rest is of the last temporal fold.
  std::vector<std::vector<Distribution>> effects;    // by feature and band
  std::vector<std::vector<double>> boundaries_kept;  // by feature and boundary
  std::vector<std::vector<double>> band_counts;      // by feature and number of bands, less 1
  // By limiting cause, and then by the ratio selected.
  std::array<std::vector<double>, kEligibilities> selected_ratios;
};

}  // namespace panelboot::fusion
