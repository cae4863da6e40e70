#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/missing.hpp"
#include "core/model/design.hpp"

namespace panelboot::calibration {

// What the parsimony rule knows of a candidate.
struct Standing {
  double score = kMissing;  // missing if it is disqualified
  int parameters = 0;
  Family family = Family::poisson;
};

struct Choice {
  int candidate = 0;
  double score_limit = kMissing;  // the highest score that was near enough to the lowest
};

// Of the candidates within `tolerance` of the lowest score: the fewest parameters, then the lower
// score (to one part in a million), then Poisson. Nothing if all are disqualified.
std::optional<Choice> choose(std::span<const Standing> candidates, double tolerance);

}  // namespace panelboot::calibration
