#pragma once

// Passes over several columns of a design at once, so that each shares the others' loads.

#include <algorithm>
#include <array>
#include <span>

#include "core/kernels/lanes.hpp"
#include "core/model/design.hpp"

namespace panelboot {

// A column's values or a factor's levels, and where its elements lie in a vector of effects.
template <class Value>
struct Placed {
  const Value* values;
  int place;
};

namespace lanes {

inline constexpr std::size_t kGroup = 8;  // columns whose sums fit in the registers

// Calls `body` with an array of the first items, at most Most and perhaps none, whose loops the
// compiler then unrolls. Returns the other items.
template <std::size_t Most = kGroup, class Item, class Body>
[[gnu::always_inline]] inline std::span<const Item> with_first(std::span<const Item> items,
                                                               Body body) {
  if constexpr (Most > 0) {
    if (items.size() < Most) return with_first<Most - 1>(items, body);
  }
  std::array<Item, Most> group{};
  std::copy_n(items.begin(), Most, group.begin());
  body(group);
  return items.subspan(Most);
}

template <std::size_t Most = kGroup, class Item, class Body>
[[gnu::always_inline]] inline void in_groups(std::span<const Item> items, Body body) {
  while (!items.empty()) {
    items = with_first<Most>(items, [&]<std::size_t N>(const std::array<Item, N>& group) {
      if constexpr (N > 0) body(group);
    });
  }
}

// sum + X * effects in the rows from i.
template <std::size_t N>
[[gnu::always_inline]] inline auto plus_effects(const std::array<Placed<double>, N>& columns,
                                                const double* effects) {
  std::array<double, N> own{};
  for (std::size_t k = 0; k < N; ++k) own[k] = effects[columns[k].place];
  return [columns, own](Lanes sum, long i) {
    for (std::size_t k = 0; k < N; ++k) sum = mul_add(own[k], load(columns[k].values + i), sum);
    return sum;
  };
}

// to += X * effects, for columns.
inline void add_effects(long size, std::span<const Placed<double>> columns, const double* effects,
                        double* to) {  // NOLINT(readability-non-const-parameter)
  in_groups(columns, [=](const auto& group) {
    const auto plus = plus_effects(group, effects);
    for (long i = 0; i < size; i += kLanes) store(to + i, plus(load(to + i), i));
  });
}

// Gives the effects of kLanes cells' levels.
struct EffectsInMemory {
  const double* effects = nullptr;

  Lanes operator()(const Level* levels) const { return gather(effects, levels); }
};

inline constexpr int kFewLevels = 16;

#ifdef PANELBOOT_EIGHT_LANES
// It reads kFewLevels effects, whatever their number, which then fit in two registers.
struct FewEffects {
  Lanes low{};
  Lanes high{};

  FewEffects() = default;
  explicit FewEffects(const double* effects) : low(load(effects)), high(load(effects + kLanes)) {}
  Lanes operator()(const Level* levels) const {
    const __m128i own = _mm_loadu_si128(reinterpret_cast<const __m128i*>(levels));
    return _mm512_permutex2var_pd(low, _mm512_maskz_cvtepu16_epi64(-1, own), high);
  }
};
#else
using FewEffects = EffectsInMemory;
#endif

// to += X * effects, for factors.
template <class Effects>
void add_level_effects(long size, std::span<const Placed<Level>> factors, const double* effects,
                       double* to) {
  in_groups<4>(factors, [=]<std::size_t N>(const std::array<Placed<Level>, N> group) {
    std::array<Effects, N> of_level;
    for (std::size_t k = 0; k < N; ++k) of_level[k] = Effects{effects + group[k].place};
    for (long i = 0; i < size; i += kLanes) {
      Lanes sum = load(to + i);
      for (std::size_t k = 0; k < N; ++k) sum += of_level[k](group[k].values + i);
      store(to + i, sum);
    }
  });
}

// by_effect += X' v, for columns.
inline void add_products(long size, std::span<const Placed<double>> columns, const double* v,
                         double* by_effect) {  // NOLINT(readability-non-const-parameter)
  in_groups<6>(columns, [=]<std::size_t N>(const std::array<Placed<double>, N> group) {
    std::array<Sum, N> sums;
    each_row(size, [&](long i) {
      for (std::size_t k = 0; k < N; ++k) sums[k].add(load(v + i), load(group[k].values + i));
    });
    for (std::size_t k = 0; k < N; ++k) by_effect[group[k].place] += sum(sums[k]);
  });
}

// by_effect += X' v, for factors. v(i) gives kQuad elements from i: numbers, or Quads of several
// vectors.
template <class Element, class Elements>
void add_by_level(long size, std::span<const Placed<Level>> factors, Elements v,
                  Element* __restrict by_effect) {
  in_groups<4>(factors, [=]<std::size_t N>(const std::array<Placed<Level>, N> group) {
    std::array<Element*, N> by_level{};
    for (std::size_t k = 0; k < N; ++k) by_level[k] = by_effect + group[k].place;
    for (long i = 0; i < size; i += kQuad) {
      const std::array<Element, kQuad> own = v(i);
      for (int l = 0; l < kQuad; ++l) {
        for (std::size_t k = 0; k < N; ++k) by_level[k][group[k].values[i + l]] += own[l];
      }
    }
  });
}

}  // namespace lanes
}  // namespace panelboot
