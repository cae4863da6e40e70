#include "core/fusion/repeats.hpp"

#include <algorithm>
#include <ranges>

#include "core/fusion/fold.hpp"

namespace panelboot::fusion {
namespace {

constexpr int kCopyBits = 4;
constexpr std::int64_t kFewestSaved = 200;
constexpr Repeats::Packed kOneRegion = (1 << kCopyBits) - 1;

Repeats::Packed packed(std::span<const double> copies) {
  Repeats::Packed key = 0;
  for (const auto [region, own] : std::views::enumerate(copies)) {
    key |= static_cast<Repeats::Packed>(own) << kCopyBits * region;
  }
  return key;
}

// For each inner fold, the bits of the regions that it trains on.
std::vector<Repeats::Packed> inner_masks(const Panel& panel, const std::vector<double>& copies) {
  const auto blocks =
      deal_blocks(panel, temporal_fold(panel, panel.protocol.assessment_years.back(), copies));
  std::vector<Repeats::Packed> masks(blocks.size() > 1 ? blocks.size() : 0, ~0ULL);
  for (auto [mask, block] : std::views::zip(masks, blocks)) {
    for (const int region : block) mask &= ~(kOneRegion << kCopyBits * region);
  }
  return masks;
}

}  // namespace

bool Repeats::add(Packed copies) {
  const auto [place, is_new] = numbers_.try_emplace(copies, -1);
  if (!is_new && place->second < 0) {
    place->second = size();
    repeated_.push_back(place->first);
  }
  return is_new;
}

std::vector<double> Repeats::copies(std::int64_t number) const {
  std::vector<double> unpacked(regions_);
  for (auto [region, own] : std::views::enumerate(unpacked)) {
    own = static_cast<double>(repeated_.at(number) >> kCopyBits * region & kOneRegion);
  }
  return unpacked;
}

std::optional<std::int64_t> Repeats::find(std::span<const double> copies) const {
  const auto place = repeated_.empty() ? numbers_.end() : numbers_.find(packed(copies));
  if (place == numbers_.end() || place->second < 0) return std::nullopt;
  return place->second;
}

SharedWork find_shared_work(const Panel& panel, const Scheme& scheme) {
  const Repeats none(panel.regions);
  SharedWork shared{none, none};
  if (panel.regions > Repeats::kMostRegions || dynamic_cast<const Multisets*>(&scheme) == nullptr) {
    return shared;
  }
  std::int64_t resamples_saved = 0;
  std::int64_t paths_saved = 0;
  const bool all_differ = dynamic_cast<const Exact*>(&scheme) != nullptr;
  std::vector<std::vector<Repeats::Packed>> by_regions_drawn(1 << panel.regions);
  for (std::int64_t i = 0; i < scheme.count(); ++i) {
    const std::vector<double> copies = scheme.weights(i);
    const Repeats::Packed key = packed(copies);
    if (!all_differ && !shared.resamples.add(key)) {
      ++resamples_saved;
      continue;
    }
    const auto with = [](int drawn, double own) { return 2 * drawn + (own > 0 ? 1 : 0); };
    auto& masks = by_regions_drawn[std::ranges::fold_left(copies, 0, with)];
    if (masks.empty()) masks = inner_masks(panel, copies);
    for (const Repeats::Packed mask : masks) paths_saved += shared.inner.add(key & mask) ? 0 : 1;
  }
  if (resamples_saved < kFewestSaved) shared.resamples = none;
  if (paths_saved < kFewestSaved) shared.inner = none;
  return shared;
}

}  // namespace panelboot::fusion
