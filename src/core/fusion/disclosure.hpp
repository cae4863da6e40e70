#pragma once

#include <memory>

#include "core/fusion/fold_result.hpp"
#include "core/model/rank.hpp"

// What a fold's outer fits rest on.
namespace panelboot::fusion {

// Whether the outer fit at this ratio converged and is supported.
Eligibility outer_eligibility(const Protocol& protocol, const FoldFits& fits, int ratio);

// The ranks of the designs with bands. Positive weights change no rank, so they are taken with
// none.
struct BandRanks {
  BandRanks(const Panel& panel, const Fold& fold, std::shared_ptr<Rows> training);

  RankTest banded;
  bool de_full = false;
  bool pairs_full = false;
};

// Whether C-smooth has full rank with no weights. Reweighted folds share its knots, and so this.
bool reweighted_smooth_is_full(const Panel& panel, const Fold& fold,
                               std::shared_ptr<Rows> training);

// Each model's rank, support and effective coefficients. They are disclosed, and fail nothing.
// C-smooth, and the models nested in it, are tested unless it is known to have full rank.
void disclose(const Protocol& protocol, const Terms& training, const BandRanks& ranks,
              bool smooth_is_full, FoldResult& result);

}  // namespace panelboot::fusion
