#pragma once

#include <memory>

#include "core/fusion/fold_result.hpp"
#include "core/model/rank.hpp"

// What a fold's outer fits rest on.
namespace panelboot::fusion {

// Whether the outer fit at this ratio converged and is supported.
Eligibility outer_eligibility(const Protocol& protocol, const FoldFits& fits, int ratio);

// The ranks that folds of one kind on the same rows share. Positive weights change no rank, so they
// are taken with none.
struct SharedRanks {
  SharedRanks(const Panel& panel, const Fold& fold, std::shared_ptr<Rows> training);

  RankTest banded;
  bool de_full = false;
  bool pairs_full = false;
  bool smooth_full = false;  // never known for draws, whose copies move its knots
};

// Each model's rank, support and effective coefficients. They are disclosed, and fail nothing.
void disclose(const Protocol& protocol, const Terms& training, const SharedRanks& ranks,
              FoldResult& result);

}  // namespace panelboot::fusion
