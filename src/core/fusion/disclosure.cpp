#include "core/fusion/disclosure.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

namespace panelboot::fusion {
namespace {

// Whether each boundary is kept, for each feature in turn.
using Boundaries = std::vector<bool>;

// Those after every `width` bands.
Boundaries kept_after_each(const Protocol& protocol, int width) {
  const int of_feature = protocol.bands.count - 1;
  Boundaries kept(protocol.features.size() * of_feature);
  for (int j = 0; j < std::ssize(kept); ++j) kept[j] = (j % of_feature + 1) % width == 0;
  return kept;
}

Boundaries kept_by(const Protocol& protocol, const Path& path, int ratio) {
  Boundaries kept(protocol.features.size() * (protocol.bands.count - 1), false);
  if (ratio == 0) return kept;
  const auto steps = std::span(path.fits[ratio].coefficients).last(kept.size());
  for (std::size_t j = 0; j < kept.size(); ++j) {
    kept[j] = std::abs(steps[j]) > protocol.penalty.fusion_threshold;
  }
  return kept;
}

Shortfall worst_shortfall(const Protocol& protocol, const std::vector<BandSupport>& support,
                          const Boundaries& kept) {
  Boundaries own(protocol.bands.count - 1);
  Shortfall worst = Shortfall::none;
  for (std::size_t f = 0; f < support.size() && worst != Shortfall::areas; ++f) {
    std::copy_n(kept.begin() + f * own.size(), own.size(), own.begin());
    worst = std::max(worst, shortfall(support[f], own, protocol.support));
  }
  return worst;
}

RankTest unweighted_rank(const Panel& panel, Fold fold, std::shared_ptr<Rows> training,
                         Model model) {
  for (double& weight : fold.training) weight = weight > 0 ? 1 : 0;
  Learned learned;
  const Scope scope = model == kDE ? Scope::path : Scope::all_models;
  return RankTest(Terms(panel, fold, std::move(training), scope, learned).design(model));
}

}  // namespace

Eligibility outer_eligibility(const Protocol& protocol, const FoldFits& fits, int ratio) {
  if (!fits.outer.fits[ratio].converged) return Eligibility::outer_fit_failed;
  // No fit exists then, and its scores would measure only where the solver stopped.
  if (fits.learned.rate == 0) return Eligibility::too_few_events;
  const Shortfall worst =
      worst_shortfall(protocol, fits.support, kept_by(protocol, fits.outer, ratio));
  if (worst == Shortfall::areas) return Eligibility::too_few_areas;
  return worst == Shortfall::events ? Eligibility::too_few_events : Eligibility::eligible;
}

// Q and F are DE without some of its steps, so they have full rank if it does.
SharedRanks::SharedRanks(const Panel& panel, const Fold& fold, std::shared_ptr<Rows> training)
    : banded(unweighted_rank(panel, fold, training, kDE)),
      de_full(banded.full()),
      pairs_full(de_full || banded.full(kept_after_each(panel.protocol, 2))),
      smooth_full(fold.kind == SchemeKind::weights &&
                  unweighted_rank(panel, fold, std::move(training), kSmooth).full()) {}

void disclose(const Protocol& protocol, const Terms& training, const SharedRanks& ranks,
              FoldResult& result) {
  const FoldFits& fits = result.fits;
  ByModel<ModelOutcome>& models = result.outcome.models;
  bool wider_is_full = ranks.smooth_full;
  for (const Model model : {kSmooth, kLinear, kB}) {
    wider_is_full = wider_is_full || RankTest(training.design(model)).full();
    models[model].full_rank = wider_is_full;
    models[model].supported = true;
  }
  for (const LearnedFeature& feature : fits.learned.features) {
    models[kLinear].effective_coefficients += feature.spline.front().dropped() ? 0 : 1;
    models[kSmooth].effective_coefficients +=
        std::ranges::count(feature.spline, false, &Scaling::dropped);
  }

  const auto with_bands = [&](Model model, const Boundaries& kept, bool full_rank) {
    models[model].effective_coefficients = std::ranges::count(kept, true);
    models[model].full_rank = full_rank;
    models[model].supported = worst_shortfall(protocol, fits.support, kept) == Shortfall::none;
  };
  with_bands(kDE, kept_after_each(protocol, 1), ranks.de_full);
  with_bands(kQ, kept_after_each(protocol, 2), ranks.pairs_full);
  const int selected = result.outcome.selected;
  const Boundaries kept = kept_by(protocol, fits.outer, selected);
  with_bands(kF, kept,
             selected == 0 ? models[kB].full_rank : ranks.de_full || ranks.banded.full(kept));
}

}  // namespace panelboot::fusion
