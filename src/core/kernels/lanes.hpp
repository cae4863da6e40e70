#pragma once

// Vector arithmetic through the GCC and Clang vector extension. For src/core's source files only:
// the rest of the program is not compiled for the same processor.
//
// There are four lanes. core/model/rows/ is also compiled with eight, for AVX-512, and must give
// the same bits: so only mul_add fuses, and what that folder adds across rows goes through a Sum.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <utility>
#ifdef __FMA__
#include <immintrin.h>
#endif

#include "core/kernels/doubles.hpp"

namespace panelboot {

#ifdef PANELBOOT_EIGHT_LANES
inline constexpr int kLanes = 8;
#else
inline constexpr int kLanes = 4;
#endif

using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));
using Quad = double __attribute__((vector_size(kQuad * sizeof(double))));

namespace lanes {

using Bits = std::uint64_t __attribute__((vector_size(sizeof(Lanes))));

// Lane l is value(l).
[[gnu::always_inline]] constexpr Lanes by_lane(auto value) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return Lanes{value(Lane)...};
  }(std::make_integer_sequence<int, kLanes>());
}

inline constexpr Lanes kLaneNumbers = by_lane([](double lane) { return lane; });

template <class Vector = Lanes>
Vector load(const double* from) {
  using Unaligned [[gnu::aligned(sizeof(double))]] = Vector;
  return *reinterpret_cast<const Unaligned*>(from);
}
template <class Vector>
void store(double* to, Vector x) {
  using Unaligned [[gnu::aligned(sizeof(double))]] = Vector;
  static_assert(alignof(Unaligned) == sizeof(double));
  *reinterpret_cast<Unaligned*>(to) = x;
}
template <class Index>
Lanes gather(const double* from, const Index* at) {
  return by_lane([=](int lane) { return from[at[lane]]; });
}
inline Lanes all(double x) {
  return by_lane([=](int) { return x; });
}
inline Lanes all(Lanes x) { return x; }
inline Lanes abs(Lanes x) {
  return reinterpret_cast<Lanes>(reinterpret_cast<Bits>(x) & ~0ULL >> 1);
}

// Single instructions that GCC does not find by itself. A NaN in x stays; `any` takes a comparison.
#ifdef PANELBOOT_EIGHT_LANES
inline Lanes fused(Lanes x, Lanes y, Lanes z) { return _mm512_fmadd_pd(x, y, z); }
inline Lanes max(Lanes x, Lanes floor) {
  return _mm512_maskz_max_round_pd(-1, floor, x, _MM_FROUND_NO_EXC);
}
inline Lanes min(Lanes x, Lanes ceiling) {
  return _mm512_maskz_min_round_pd(-1, ceiling, x, _MM_FROUND_NO_EXC);
}
#elifdef __FMA__
inline Lanes fused(Lanes x, Lanes y, Lanes z) { return _mm256_fmadd_pd(x, y, z); }
inline Lanes max(Lanes x, Lanes floor) { return _mm256_max_pd(floor, x); }
inline Lanes min(Lanes x, Lanes ceiling) { return _mm256_min_pd(ceiling, x); }
bool any(auto holds) { return _mm256_movemask_pd(reinterpret_cast<Lanes>(holds)) != 0; }
#else
inline Lanes fused(Lanes x, Lanes y, Lanes z) { return x * y + z; }
inline Lanes max(Lanes x, Lanes floor) { return floor > x ? floor : x; }
inline Lanes min(Lanes x, Lanes ceiling) { return ceiling < x ? ceiling : x; }
bool any(auto holds) { return (holds[0] | holds[1] | holds[2] | holds[3]) != 0; }
#endif

// x * y + z, rounded once. Any of them may be a number.
Lanes mul_add(auto x, auto y, auto z) { return fused(all(x), all(y), all(z)); }

template <class Vector>
void add(double* to, Vector x) {
  store(to, load<Vector>(to) + x);
}
inline void add(double* to, double scale, Lanes x) { store(to, mul_add(scale, x, load(to))); }

// Lanes 0 to 3 are a's, and the rest b's.
template <int... Lane>
Quad shuffle(auto a, auto b) {
  return __builtin_shufflevector(a, b, Lane...);
}
// Eight lanes become four.
Quad fold(auto x) {
  if constexpr (sizeof x == sizeof(Quad)) {
    return x;
  } else {
    return shuffle<0, 1, 2, 3>(x, x) + shuffle<4, 5, 6, 7>(x, x);
  }
}
inline double sum(Quad x) {
  const auto pair = __builtin_shufflevector(x, x, 0, 1) + __builtin_shufflevector(x, x, 2, 3);
  return pair[0] + pair[1];
}
inline double largest(Lanes x) {
  for (unsigned distance = kLanes / 2; distance > 0; distance /= 2) {
    x = max(x, by_lane([=](int lane) { return x[lane ^ distance]; }));
  }
  return x[0];
}

// Lane l is the sum of x[l].
inline Quad sum_each(const std::array<Quad, kQuad>& x) {
  const auto pairs = [](Quad a, Quad b) {
    return shuffle<0, 4, 2, 6>(a, b) + shuffle<1, 5, 3, 7>(a, b);
  };
  const Quad low = pairs(x[0], x[1]);
  const Quad high = pairs(x[2], x[3]);
  return shuffle<0, 1, 4, 5>(low, high) + shuffle<2, 3, 6, 7>(low, high);
}
inline std::array<Quad, kQuad> transposed(const std::array<Quad, kQuad>& x) {
  const Quad even_low = shuffle<0, 4, 2, 6>(x[0], x[1]);
  const Quad odd_low = shuffle<1, 5, 3, 7>(x[0], x[1]);
  const Quad even_high = shuffle<0, 4, 2, 6>(x[2], x[3]);
  const Quad odd_high = shuffle<1, 5, 3, 7>(x[2], x[3]);
  return {shuffle<0, 1, 4, 5>(even_low, even_high), shuffle<0, 1, 4, 5>(odd_low, odd_high),
          shuffle<2, 3, 6, 7>(even_low, even_high), shuffle<2, 3, 6, 7>(odd_low, odd_high)};
}

// A sum over consecutive rows, held as one part for each row of a group. Four lanes take a group's
// halves in turn.
class Sum {
 public:
  void operator+=(Lanes x) { keep(parts_.front() + x); }
  void add(Lanes x, Lanes y) { keep(mul_add(x, y, parts_.front())); }
  Quad folded() const {
    return fold(kLanes == kRowGroup ? parts_.front() : parts_.front() + parts_.back());
  }

 private:
  void keep(Lanes part) {
    parts_.front() = parts_.back();
    parts_.back() = part;
  }

  std::array<Lanes, kRowGroup / kLanes> parts_{};
};

inline double sum(const Sum& x) { return sum(x.folded()); }

// Calls body(i) for i = 0, kLanes, ... through whole groups of rows.
template <class Body>
[[gnu::always_inline]] inline void each_row(long rows, Body body) {
  for (long i = 0; i < rows; i += kRowGroup) {
    body(i);
    if constexpr (kLanes < kRowGroup) body(i + kLanes);
  }
}

// The sum of term(i) over i = 0, kLanes, ... below `size`.
template <std::invocable<long> Term>
[[gnu::always_inline]] inline double total(int size, Term term) {
  Sum sums;
  for (long i = 0; i < size; i += kLanes) sums += term(i);
  return sum(sums);
}

inline double total(int size, const double* x) {
  return total(size, [=](long i) { return load(x + i); });
}

inline double dot(int size, const double* x, const double* y) {
  Sum sums;
  for (long i = 0; i < size; i += kLanes) sums.add(load(x + i), load(y + i));
  return sum(sums);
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
