#pragma once

// Passes over several columns of a design at once, so that each shares the others' loads.

#include <algorithm>
#include <array>
#include <span>
#include <type_traits>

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

// sum + X * effects in the rows from i, for columns and for factors.
template <class Value, std::size_t N>
[[gnu::always_inline]] inline auto plus_effects(const std::array<Placed<Value>, N>& terms,
                                                const double* effects) {
  std::array<std::conditional_t<std::is_same_v<Value, Level>, const double*, double>, N> own{};
  for (std::size_t k = 0; k < N; ++k) {
    if constexpr (std::is_same_v<Value, Level>) {
      own[k] = effects + terms[k].place;
    } else {
      own[k] = effects[terms[k].place];
    }
  }
  return [terms, own](Lanes sum, long i) {
    for (std::size_t k = 0; k < N; ++k) {
      if constexpr (std::is_same_v<Value, Level>) {
        sum += gather(own[k], terms[k].values + i);
      } else {
        sum += own[k] * load(terms[k].values + i);
      }
    }
    return sum;
  };
}

// to += X * effects.
template <class Value>
void add_effects(long size, std::span<const Placed<Value>> terms, const double* effects,
                 double* to) {
  in_groups(terms, [=](const auto& group) {
    const auto plus = plus_effects(group, effects);
    for (long i = 0; i < size; i += kLanes) store(to + i, plus(load(to + i), i));
  });
}

// by_effect += X' v, for columns.
inline void add_products(long size, std::span<const Placed<double>> columns, const double* v,
                         double* by_effect) {  // NOLINT(readability-non-const-parameter)
  in_groups<6>(columns, [=]<std::size_t N>(const std::array<Placed<double>, N> group) {
    std::array<Lanes, N> even{};
    std::array<Lanes, N> odd{};
    const auto add_to = [&](std::array<Lanes, N>& sums, long i) {
      for (std::size_t k = 0; k < N; ++k) sums[k] += load(v + i) * load(group[k].values + i);
    };
    long i = 0;
    for (; i + kLanes < size; i += 2 * kLanes) {
      add_to(even, i);
      add_to(odd, i + kLanes);
    }
    if (i < size) add_to(even, i);
    for (std::size_t k = 0; k < N; ++k) by_effect[group[k].place] += sum(even[k] + odd[k]);
  });
}

// by_effect += X' v, for factors. v(i) gives kLanes elements from i: numbers, or Lanes of several
// vectors.
template <class Element, class Elements>
void add_by_level(long size, std::span<const Placed<Level>> factors, Elements v,
                  Element* __restrict by_effect) {
  in_groups<4>(factors, [=]<std::size_t N>(const std::array<Placed<Level>, N> group) {
    std::array<Element*, N> by_level{};
    for (std::size_t k = 0; k < N; ++k) by_level[k] = by_effect + group[k].place;
    for (long i = 0; i < size; i += kLanes) {
      const std::array<Element, kLanes> own = v(i);
      for (int l = 0; l < kLanes; ++l) {
        for (std::size_t k = 0; k < N; ++k) by_level[k][group[k].values[i + l]] += own[l];
      }
    }
  });
}

}  // namespace lanes
}  // namespace panelboot
