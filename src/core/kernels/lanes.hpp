#pragma once

// Portable vector arithmetic through the GCC and Clang vector extension. For src/core's source
// files only: the rest of the program is not compiled for the same processor.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "core/kernels/doubles.hpp"

namespace panelboot {

using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));

namespace lanes {

using Bits = std::uint64_t __attribute__((vector_size(sizeof(Lanes))));
using Unaligned [[gnu::aligned(sizeof(double))]] = Lanes;
static_assert(alignof(Unaligned) == sizeof(double));

inline constexpr Lanes kLaneNumbers{0, 1, 2, 3};

inline Lanes load(const double* from) { return *reinterpret_cast<const Unaligned*>(from); }
inline void store(double* to, Lanes x) { *reinterpret_cast<Unaligned*>(to) = x; }
inline void add(double* to, Lanes x) { store(to, load(to) + x); }
inline Lanes all(double x) { return Lanes{x, x, x, x}; }
inline double sum(Lanes x) { return (x[0] + x[2]) + (x[1] + x[3]); }
// Lanes 0 to 3 are a's, and 4 to 7 are b's.
template <int... Lane>
Lanes shuffle(Lanes a, Lanes b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Lane...);
#else
  return __builtin_shuffle(a, b, Bits{Lane...});
#endif
}
// Lane l is the sum of x[l].
inline Lanes sum_each(const std::array<Lanes, kLanes>& x) {
  const auto pairs = [](Lanes a, Lanes b) {
    return shuffle<0, 4, 2, 6>(a, b) + shuffle<1, 5, 3, 7>(a, b);
  };
  const Lanes low = pairs(x[0], x[1]);
  const Lanes high = pairs(x[2], x[3]);
  return shuffle<0, 1, 4, 5>(low, high) + shuffle<2, 3, 6, 7>(low, high);
}
inline std::array<Lanes, kLanes> transposed(const std::array<Lanes, kLanes>& x) {
  const Lanes even_low = shuffle<0, 4, 2, 6>(x[0], x[1]);
  const Lanes odd_low = shuffle<1, 5, 3, 7>(x[0], x[1]);
  const Lanes even_high = shuffle<0, 4, 2, 6>(x[2], x[3]);
  const Lanes odd_high = shuffle<1, 5, 3, 7>(x[2], x[3]);
  return {shuffle<0, 1, 4, 5>(even_low, even_high), shuffle<0, 1, 4, 5>(odd_low, odd_high),
          shuffle<2, 3, 6, 7>(even_low, even_high), shuffle<2, 3, 6, 7>(odd_low, odd_high)};
}
inline Lanes abs(Lanes x) {
  return reinterpret_cast<Lanes>(reinterpret_cast<Bits>(x) & ~0ULL >> 1);
}
// GCC does not find these single instructions by itself. A NaN in x stays; `any` takes a
// comparison.
#ifdef __AVX__
inline Lanes max(Lanes x, Lanes floor) { return __builtin_ia32_maxpd256(floor, x); }
inline Lanes min(Lanes x, Lanes ceiling) { return __builtin_ia32_minpd256(ceiling, x); }
bool any(auto holds) { return __builtin_ia32_movmskpd256(reinterpret_cast<Lanes>(holds)) != 0; }
#else
inline Lanes max(Lanes x, Lanes floor) { return floor > x ? floor : x; }
inline Lanes min(Lanes x, Lanes ceiling) { return ceiling < x ? ceiling : x; }
bool any(auto holds) { return (holds[0] | holds[1] | holds[2] | holds[3]) != 0; }
#endif
inline double largest(Lanes x) { return std::max({x[0], x[1], x[2], x[3]}); }

template <class Index>
Lanes gather(const double* from, const Index* at) {
  return Lanes{from[at[0]], from[at[1]], from[at[2]], from[at[3]]};
}

// sum(c[i] * x^i), in two interleaved chains to halve the latency.
template <std::size_t N>
[[gnu::always_inline]] inline Lanes polynomial(Lanes x, const std::array<double, N>& c) {
  const Lanes square = x * x;
  std::array chain{all(c[(N - 1) / 2 * 2]), all(c[(N - 2) / 2 * 2 + 1])};
#pragma GCC unroll 16
  for (int i = static_cast<int>(N) - 3; i >= 0; --i) chain[i % 2] = chain[i % 2] * square + c[i];
  return chain[0] + x * chain[1];
}

// Within 2 units in the last place for |x| <= 700. Beyond, it stays near those limits.
[[gnu::always_inline]] inline Lanes exp(Lanes x) {
  constexpr double round_and_bias = 0x1.8p52 + 1023;
  constexpr double ln2_head = 0x1.62e42feep-1;  // NOLINT(modernize-use-std-numbers): cut short
  constexpr double ln2_tail = 0x1.a39ef35793c76p-33;
  const Lanes biased = x * std::numbers::log2e + round_and_bias;
  const Lanes power = biased - round_and_bias;
  const Lanes rest = x - power * ln2_head - power * ln2_tail;
  const Lanes held = min(max(biased, all(round_and_bias - 1010)), all(round_and_bias + 1010));
  const auto scale = reinterpret_cast<Lanes>(reinterpret_cast<Bits>(held) << 52);
  // Pade's approximant of degree 6 is (even + odd) / (even - odd).
  const Lanes square = rest * rest;
  const Lanes even = ((square + 840) * square + 75600) * square + 665280;
  const Lanes odd = ((42 * square + 10080) * square + 332640) * rest;
  return scale + (scale + scale) * (odd / (even - odd));
}

// Taylor's series of exp as far as x^Degree, which is exact to rounding for |x| <= kReach.
template <std::size_t Degree>
struct ExpSeries {
  static constexpr auto kTerms = [] {
    std::array<double, Degree + 1> c{1};
    for (std::size_t i = 1; i <= Degree; ++i) c[i] = c[i - 1] / i;
    return c;
  }();
  static constexpr double kReach = [] {
    double x = 1;
    for (;; x *= 0.95) {
      double next = kTerms.back() / (Degree + 1);
      for (std::size_t i = 0; i <= Degree; ++i) next *= x;
      if (next < 0x1p-53) return x;
    }
  }();

  [[gnu::always_inline]] Lanes operator()(Lanes x) const { return polynomial(x, kTerms); }
};

inline void exponentiate(Doubles& values) {
#pragma GCC unroll 2
  for (double *x = values.data(), *end = x + values.size(); x < end; x += kLanes) {
    store(x, exp(load(x)));
  }
}

// A logarithm as power * log(2) + 2 atanh(ratio), with |ratio| at most 0.2.
struct ReducedLog {
  Lanes power;
  Lanes ratio;
};

// Of x / y for positive numbers, given x - y without cancellation.
[[gnu::always_inline]] inline ReducedLog reduced_log(Lanes x, Lanes y, Lanes difference) {
  constexpr std::uint64_t half = 1ULL << 51;
  constexpr std::uint64_t sign = 1ULL << 63;
  constexpr std::uint64_t two_to_52 = 0x4330000000000000;
  // A number's bits are nearly its logarithm, so y * 2^power is within a factor of 1.5 of x.
  const Bits shift = (reinterpret_cast<Bits>(x) - reinterpret_cast<Bits>(y) + half) & -(2 * half);
  const auto near = reinterpret_cast<Lanes>(reinterpret_cast<Bits>(y) + shift);
  return {reinterpret_cast<Lanes>(shift >> 52 ^ (two_to_52 | sign >> 52)) - (0x1p52 + 2048),
          (shift == 0 ? difference : x - near) / (x + near)};
}

[[gnu::always_inline]] inline Lanes twice_atanh(Lanes ratio) {
  constexpr auto terms = [] {
    std::array<double, 11> c{};
    for (std::size_t i = 0; i < c.size(); ++i) c[i] = 2.0 / (2 * i + 1);
    return c;
  }();
  return ratio * polynomial(ratio * ratio, terms);
}

// log(x / y), within 4 units in the last place.
[[gnu::always_inline]] inline Lanes log_ratio(Lanes x, Lanes y, Lanes difference) {
  const auto [power, ratio] = reduced_log(x, y, difference);
  return twice_atanh(ratio) + power * std::numbers::ln2;
}

[[gnu::always_inline]] inline Lanes log(Lanes x) { return log_ratio(x, all(1), x - 1); }
[[gnu::always_inline]] inline Lanes log1p(Lanes x) { return log_ratio(1 + x, all(1), x); }

// The sum of term(i) over i = 0, kLanes, ... below `size`, with two sums in flight.
template <std::invocable<long> Term>
[[gnu::always_inline]] inline double total(int size, Term term) {
  Lanes even{};
  Lanes odd{};
  long i = 0;
  for (; i + kLanes < size; i += 2 * kLanes) {
    even += term(i);
    odd += term(i + kLanes);
  }
  if (i < size) even += term(i);
  return sum(even + odd);
}

// The sum of weight(i) * the logarithm that reduced(i) gives. In one pass, each term's chain of
// operations would be too long for the processor to overlap. `scratch` has room for the terms.
template <class Weight, class Reduced>
[[gnu::always_inline]] inline Lanes weighted_logs(long size, Weight weight, Reduced reduced,
                                                  double* scratch) {
  Lanes powers{};
  for (long i = 0; i < size; i += kLanes) {
    const auto [power, ratio] = reduced(i);
    powers += weight(i) * power;
    store(scratch + i, ratio);
  }
  Lanes rest{};
  for (long i = 0; i < size; i += kLanes) rest += weight(i) * twice_atanh(load(scratch + i));
  return rest + powers * std::numbers::ln2;
}

inline double total(int size, const double* x) {
  return total(size, [=](long i) { return load(x + i); });
}

inline double dot(int size, const double* x, const double* y) {
  return total(size, [=](long i) { return load(x + i) * load(y + i); });
}

// The largest absolute value. It may pass over a NaN.
inline double magnitude(long size, const double* x) {
  Lanes most{};
#pragma GCC unroll 2
  for (long i = 0; i < size; i += kLanes) most = max(most, abs(load(x + i)));
  return largest(most);
}

inline void multiply(long size, const double* x, const double* y, double* product) {
#pragma GCC unroll 2
  for (long i = 0; i < size; i += kLanes) store(product + i, load(x + i) * load(y + i));
}

}  // namespace lanes
}  // namespace panelboot
