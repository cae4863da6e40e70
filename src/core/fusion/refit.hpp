#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/fusion/disclosure.hpp"
#include "core/fusion/fold.hpp"
#include "core/fusion/fold_result.hpp"

namespace panelboot::fusion {

// What tuning needs of an inner fold. It depends on the training weights alone, so resamples that
// differ only in the regions left out can share it.
struct InnerPath {
  Path path;
  std::vector<int> unconverged;  // ratios
  std::vector<double> deviance;  // [ratio][region], of one copy of each assessed region
};

// Gives what Refitter::inner_path would, from wherever it is kept.
using InnerPaths = std::function<InnerPath(const Fold& inner)>;

// Refits folds of one panel. No result depends on what it refitted before.
class Refitter {
 public:
  explicit Refitter(const Panel& panel) : panel_(panel), solver_(panel.protocol.solver) {}

  // They are at first. Fits that are not archived can do without.
  void record_objectives(bool wanted) { solver_.record_objective = wanted; }

  FoldResult refit(const Fold& fold, const InnerPaths& inner_paths = {});
  // Every temporal fold, with these weights of the regions. Leaving a region out is a draw.
  std::vector<FoldResult> refit(std::span<const double> region_weights, SchemeKind kind,
                                const InnerPaths& inner_paths = {});

  // It is empty if there is no training row, or none of an assessed row's vintage.
  InnerPath inner_path(const Fold& inner);

 private:
  // What folds with the same training regions and years have in common, whatever their weights.
  struct OfRegions {
    std::shared_ptr<Rows> training;
    // The latest that were assessed, after their year and regions.
    std::u32string assessed_key;
    std::shared_ptr<Rows> assessed;
    // Once an outer fold has needed them.
    std::vector<BandSupport> support;
    std::map<SchemeKind, SharedRanks> ranks;
  };

  OfRegions& of_regions(const Fold& fold);
  Terms assessed_terms(const Fold& fold, OfRegions& shared, Scope scope, const Learned& learned);
  CountTerms count_terms(const Fold& fold, const Sample& training);
  void tune(const Fold& fold, const std::vector<std::vector<int>>& blocks,
            const InnerPaths& inner_paths, FoldResult& result);

  const Panel& panel_;
  SolverOptions solver_;
  std::unordered_map<std::u32string, OfRegions> by_years_and_regions_;
  std::size_t bytes_kept_ = 0;
  // Fresh memory is slow, and most draws never meet again, so this grows only as they do.
  std::size_t room_for_draws_ = 256 << 10;
  std::map<std::pair<int, int>, CountTerms> by_years_and_region_;
};

}  // namespace panelboot::fusion
