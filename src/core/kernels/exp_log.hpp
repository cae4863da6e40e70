#pragma once

// exp and log in lanes. They are the program's own, so their bits do not depend on the C library.

#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "core/kernels/lanes.hpp"

namespace panelboot::lanes {

// sum(c[i] * x^i), in two interleaved chains to halve the latency.
template <std::size_t N>
[[gnu::always_inline]] inline Lanes polynomial(Lanes x, const std::array<double, N>& c) {
  const Lanes square = x * x;
  std::array chain{all(c[(N - 1) / 2 * 2]), all(c[(N - 2) / 2 * 2 + 1])};
#pragma GCC unroll 16
  for (int i = static_cast<int>(N) - 3; i >= 0; --i)
    chain[i % 2] = mul_add(chain[i % 2], square, c[i]);
  return mul_add(x, chain[1], chain[0]);
}

// Within 2 units in the last place for |x| <= 700. Beyond, it stays near those limits.
[[gnu::always_inline]] inline Lanes exp(Lanes x) {
  constexpr double round_and_bias = 0x1.8p52 + 1023;
  constexpr double ln2_head = 0x1.62e42feep-1;  // NOLINT(modernize-use-std-numbers): cut short
  constexpr double ln2_tail = 0x1.a39ef35793c76p-33;
  const Lanes biased = mul_add(x, std::numbers::log2e, round_and_bias);
  const Lanes power = biased - round_and_bias;
  const Lanes rest = mul_add(power, -ln2_tail, mul_add(power, -ln2_head, x));
  const Lanes held = min(max(biased, all(round_and_bias - 1010)), all(round_and_bias + 1010));
  const auto scale = reinterpret_cast<Lanes>(reinterpret_cast<Bits>(held) << 52);
  // Pade's approximant of degree 6 is (even + odd) / (even - odd).
  const Lanes square = rest * rest;
  const Lanes even = mul_add(mul_add(square + 840, square, 75600), square, 665280);
  const Lanes odd = mul_add(mul_add(42, square, 10080), square, 332640) * rest;
  return mul_add(scale + scale, odd / (even - odd), scale);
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
  return mul_add(power, std::numbers::ln2, twice_atanh(ratio));
}

[[gnu::always_inline]] inline Lanes log(Lanes x) { return log_ratio(x, all(1), x - 1); }
[[gnu::always_inline]] inline Lanes log1p(Lanes x) { return log_ratio(1 + x, all(1), x); }

// The sum of weight(i) * the logarithm that reduced(i) gives. In one pass, each term's chain of
// operations would be too long for the processor to overlap. `scratch` has room for the terms.
template <class Weight, class Reduced>
[[gnu::always_inline]] inline Quad weighted_logs(long size, Weight weight, Reduced reduced,
                                                 double* scratch) {
  Sum powers;
  each_row(size, [&](long i) {
    const auto [power, ratio] = reduced(i);
    powers.add(weight(i), power);
    store(scratch + i, ratio);
  });
  Sum rest;
  each_row(size, [&](long i) { rest.add(weight(i), twice_atanh(load(scratch + i))); });
  return rest.folded() + powers.folded() * std::numbers::ln2;
}

}  // namespace panelboot::lanes
