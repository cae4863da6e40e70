#include "core/fusion/refit.hpp"

#include <algorithm>
#include <cmath>

#include "core/fusion/obstacle.hpp"
#include "core/model/prediction.hpp"

namespace panelboot::fusion {
namespace {

constexpr std::size_t kMostBytesKept = 40 << 20;
constexpr std::size_t kBytesEarned = 2 << 10;
constexpr int kFewestKept = 8;
// With more, adding up the regions' count terms costs more than it saves.
constexpr int kMostRegionsAdded = 500;

// A year, and then which regions have weight, or else how many copies each has.
std::u32string key_of(int year, std::span<const double> weights, bool copies = false) {
  std::u32string key(weights.size() + 1, static_cast<char32_t>(year));
  for (std::size_t region = 0; region < weights.size(); ++region) {
    key[region + 1] =
        static_cast<char32_t>(copies ? weights[region] : std::ceil(std::min(weights[region], 1.0)));
  }
  return key;
}

}  // namespace

Refitter::OfRegions& Refitter::of_regions(const Fold& fold) {
  auto key = key_of(fold.training_years, fold.training, cutpoints_count_copies(panel_, fold));
  if (const auto kept = by_years_and_regions_.find(key); kept != by_years_and_regions_.end()) {
    room_for_draws_ = std::min(room_for_draws_ + kBytesEarned, kMostBytesKept);
    return kept->second;
  }
  if (bytes_kept_ >= (fold.kind == SchemeKind::draws ? room_for_draws_ : kMostBytesKept)) {
    by_years_and_regions_.clear();
    bytes_kept_ = 0;
  }
  const auto training = std::make_shared<Rows>(training_rows(panel_, fold));
  // Larger rows would be pushed out before the next replicate could use them.
  bytes_kept_ +=
      training->bytes() < kMostBytesKept / kFewestKept ? training->bytes() : kMostBytesKept;
  return by_years_and_regions_[std::move(key)] = {training};
}

Terms Refitter::assessed_terms(const Fold& fold, OfRegions& shared, Scope scope,
                               const Learned& learned) {
  if (auto key = key_of(fold.assessed_year, fold.assessed); key != shared.assessed_key) {
    shared.assessed_key = std::move(key);
    shared.assessed =
        std::make_shared<Rows>(assessed_rows(panel_, fold, shared.training->banding.cutpoints));
  }
  return {panel_, fold, scope, learned, shared.assessed};
}

CountTerms Refitter::count_terms(const Fold& fold, const Sample& training) {
  if (panel_.regions > kMostRegionsAdded) return CountTerms(training);
  std::vector<std::pair<CountTerms*, double>> parts;
  parts.reserve(panel_.regions);
  for (int region = 0; region < panel_.regions; ++region) {
    if (fold.training[region] == 0) continue;
    const auto [place, added] = by_years_and_region_.try_emplace({fold.training_years, region});
    if (added) {
      Fold alone{std::vector(panel_.regions, 0.0), {}, fold.training_years};
      alone.training[region] = 1;
      place->second = CountTerms(training_sample(panel_, alone));
    }
    parts.emplace_back(&place->second, fold.training[region]);
  }
  return CountTerms(std::move(parts));
}

InnerPath Refitter::inner_path(const Fold& inner) {
  OfRegions& shared = of_regions(inner);
  if (shared.training->sample.rows() == 0) return {};
  Learned learned;
  const Terms training(panel_, inner, shared.training, Scope::path, learned);
  const Terms held_out = assessed_terms(inner, shared, Scope::path, learned);
  if (!held_out.has_bands()) return {};

  CountTerms counts = count_terms(inner, training.sample());
  InnerPath made{fit_path(panel_.protocol.penalty.ratios, solver_, training, counts)};
  made.deviance.assign(made.path.fits.size() * panel_.regions, 0);
  const Sample& rows = held_out.sample();
  const Design design = held_out.design(kF);
  Predictor predictor(design);
  for (std::size_t i = 0; i < made.path.fits.size(); ++i) {
    if (!made.path.fits[i].converged) made.unconverged.push_back(static_cast<int>(i));
    const Doubles by_row =
        row_deviances(rows, predictor.expected_counts(made.path.fits[i].coefficients));
    for (int a = 0; a < rows.distinct_areas; ++a) {
      made.deviance[i * panel_.regions + panel_.region_of_area[rows.areas[a]]] += by_row[a];
    }
  }
  return made;
}

// Fits the path without each block in turn, and scores the block in the last training year.
void Refitter::tune(const Fold& fold, const std::vector<std::vector<int>>& blocks,
                    const InnerPaths& inner_paths, FoldResult& result) {
  std::vector<TunedRatio>& ratios = result.outcome.ratios;
  ratios.assign(panel_.protocol.penalty.ratios.size(), {0});
  result.fits.inner.reserve(blocks.size());
  for (const std::vector<int>& block : blocks) {
    const Fold without = without_block(panel_, fold, block);
    InnerPath inner = inner_paths ? inner_paths(without) : inner_path(without);
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      for (const int region : block) {
        ratios[i].inner_deviance +=
            fold.training[region] * inner.deviance[i * panel_.regions + region];
      }
    }
    for (const int i : inner.unconverged) ratios[i].eligibility = Eligibility::inner_fit_failed;
    result.fits.inner.push_back(std::move(inner.path));
  }
}

FoldResult Refitter::refit(const Fold& fold, const InnerPaths& inner_paths) {
  const Protocol& protocol = panel_.protocol;
  FoldResult result;
  auto& [outcome, fits] = result;
  const auto ended = [&](FoldStatus status) {
    result.outcome.status = status;
    return std::move(result);
  };

  const auto blocks = deal_blocks(panel_, fold);
  if (const auto obstacle = obstacle_to_fitting(panel_, fold, blocks)) {
    return ended(obstacle->status);
  }
  tune(fold, blocks, inner_paths, result);

  OfRegions& shared = of_regions(fold);
  if (!shared.ranks.contains(fold.kind)) {
    shared.support = band_support(panel_, shared.training->sample, shared.training->banding);
    shared.ranks.try_emplace(fold.kind, panel_, fold, shared.training);
    const std::size_t terms =
        panel_.years + protocol.controls.size() + protocol.features.size() * protocol.bands.count;
    bytes_kept_ += sizeof(double) * terms * terms;
  }
  fits.support = shared.support;
  const Terms training(panel_, fold, shared.training, Scope::all_models, fits.learned);
  CountTerms counts = count_terms(fold, training.sample());
  fits.outer = fit_path(protocol.penalty.ratios, solver_, training, counts);
  const Fit& baseline = fits.outer.fits.front();
  fits.linear = fit_comparator(solver_, training, counts, kLinear, baseline);
  fits.smooth = fit_comparator(solver_, training, counts, kSmooth, baseline);
  fits.pairs = fit_comparator(solver_, training, counts, kQ, baseline);

  for (int i = 0; i < std::ssize(outcome.ratios); ++i) {
    Eligibility& eligibility = outcome.ratios[i].eligibility;
    if (eligibility == Eligibility::eligible) eligibility = outer_eligibility(protocol, fits, i);
  }
  for (const Model model : kComparators) {
    if (!fits.of(model, 0).converged) return ended(FoldStatus::comparator_failed);
  }
  const std::optional<int> selected = select_ratio(outcome.ratios, protocol.tuning.tolerance);
  if (!selected) return ended(FoldStatus::no_eligible_ratio);
  outcome.selected = *selected;
  outcome.effects = band_effects(protocol, fits.outer, *selected);
  outcome.de_effects = band_effects(protocol, fits.outer, std::ssize(outcome.ratios) - 1);

  disclose(protocol, training, shared.ranks.at(fold.kind), result);
  const Terms assessed = assessed_terms(fold, shared, Scope::all_models, fits.learned);
  for (const Model model : kModels) {
    const Fit& fit = fits.of(model, *selected);
    outcome.models[model].alpha = fit.alpha;
    outcome.models[model].scores =
        score(assessed.sample(), expected_counts(assessed.design(model), fit.coefficients));
  }
  return ended(FoldStatus::complete);
}

std::vector<FoldResult> Refitter::refit(std::span<const double> region_weights, SchemeKind kind,
                                        const InnerPaths& inner_paths) {
  std::vector<FoldResult> folds;
  folds.reserve(panel_.protocol.assessment_years.size());
  for (const int year : panel_.protocol.assessment_years) {
    folds.push_back(refit(temporal_fold(panel_, year, region_weights, kind), inner_paths));
  }
  return folds;
}

}  // namespace panelboot::fusion
