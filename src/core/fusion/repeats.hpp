#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/fusion/panel.hpp"
#include "core/resampling/scheme.hpp"

// What the resamples of a few regions have in common, and so need to fit only once.
namespace panelboot::fusion {

// The multisets of regions that come up more than once, numbered in the order of their second
// appearance. More resamples therefore never renumber them.
class Repeats {
 public:
  static constexpr int kMostRegions = 12;  // beyond which few repeat

  using Packed = std::uint64_t;  // four bits for each region's copies

  explicit Repeats(int regions) : regions_(regions) {}

  // Returns whether it is new.
  bool add(Packed copies);

  std::int64_t size() const { return std::ssize(repeated_); }
  std::vector<double> copies(std::int64_t number) const;
  std::optional<std::int64_t> find(std::span<const double> copies) const;

 private:
  int regions_;
  std::unordered_map<Packed, std::int64_t> numbers_;  // -1 if it has come up once
  std::vector<Packed> repeated_;
};

struct SharedWork {
  Repeats resamples;
  Repeats inner;  // the training regions of the distinct resamples' inner folds
};

// Nothing, where too little repeats to be worth a stage of its own.
SharedWork find_shared_work(const Panel& panel, const Scheme& scheme);

}  // namespace panelboot::fusion
