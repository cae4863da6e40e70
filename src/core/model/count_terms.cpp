#include "core/model/count_terms.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/kernels/exp_log.hpp"

namespace panelboot {
namespace {

using namespace lanes;

// Chebyshev nodes on (0, 1), and their barycentric weights.
template <int N>
struct Chebyshev {
  std::array<double, N> node;
  std::array<double, N> weight;

  static const Chebyshev& get() {
    static const Chebyshev rule = [] {
      Chebyshev made{};
      for (int i = 0; i < N; ++i) {
        const double angle = std::numbers::pi * (i + 0.5) / N;
        made.node[i] = (1 + std::cos(angle)) / 2;
        made.weight[i] = std::sin(angle) * (i % 2 == 0 ? 1 : -1);
      }
      return made;
    }();
    return rule;
  }
};

// log Gamma(z) less (z - 1/2) log z - z + log(2 pi) / 2, for u = 1 / z.
Lanes stirling_remainder(Lanes u) {
  return u * polynomial(u * u, std::array{1. / 12, -1. / 360, 1. / 1260, -1. / 1680, 1. / 1188});
}

// Antidifferences in y of the three terms, from Stirling's series at y + 1/alpha. Each is written
// so that nothing of the size of 1/alpha has to cancel.
[[gnu::always_inline]] inline std::array<Lanes, 3> stirling_terms(double y, Lanes alpha, Lanes r) {
  const Lanes log_spread = log1p(alpha * y);
  const Lanes u = 1 / (y + r);
  const Lanes ru = r * u;
  const Lanes digamma =
      polynomial(u * u, std::array{1. / 12, -1. / 120, 1. / 252, -1. / 240, 1. / 132});
  const Lanes trigamma =
      polynomial(u * u, std::array{1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66});
  const Lanes slope = r * log_spread - ru * (0.5 + u * digamma);
  return {(0.5 - r) * log_spread - stirling_remainder(u), slope,
          ru * (y - ru * (0.5 + u * trigamma)) - slope};
}

}  // namespace

CountTerms::CountTerms(const Sample& sample) {
  // In a large sample most counts recur, and each is then worked out once.
  Lanes most{};
  for (int i = 0; i < sample.rows(); i += kLanes) most = max(most, load(&sample.count[i]));
  Doubles by_count(kSmall + 1 + std::min<double>(largest(most), sample.rows()), 0.0);
  const double limit = std::ssize(by_count);
  for (int year = 0; year < sample.rows(); year += sample.width()) {
    const double* copies = sample.row_copies(year);
    for (int a = 0; a < sample.distinct_areas; ++a) {
      const double y = sample.count[year + a];
      if (y < limit) {
        by_count[static_cast<int>(y)] += copies[a];
      } else {
        large_.emplace_back(y, copies[a]);
      }
    }
  }
  std::copy_n(by_count.begin(), small_.size(), small_.begin());
  for (std::size_t y = small_.size(); y < by_count.size(); ++y) {
    if (by_count[y] > 0) large_.emplace_back(y, by_count[y]);
  }
  for (const auto& [y, copies] : large_) {
    constant_ +=
        copies * (std::log(2 * std::numbers::pi * y) / 2 + stirling_remainder(all(1 / y))[0]);
  }
  double log_factorial = 0;
  for (int y = 1; y <= kSmall; ++y) {
    log_factorial += std::log(y);
    constant_ += small_[y] * (log_factorial - y * std::log(y));
  }
}

void CountTerms::add_own_counts(int start, Piece& piece) const {
  for (int i = 0; i < kNodes; i += kLanes) {
    const Lanes alpha = exp(start + load(&Chebyshev<kNodes>::get().node[i]));
    const Lanes r = 1 / alpha;
    std::array<Lanes, 3> total{all(constant_)};
    std::array<Lanes, 3> term{};  // of one count y, by recurrence
    Lanes log_spread{};
    for (int y = 1; y <= kSmall; ++y) {
      const Lanes shrink = 1 / (1 + (y - 1.0) * alpha);
      const Lanes next = log1p(alpha * static_cast<double>(y));
      term[0] += static_cast<double>(y) * (next - log_spread);
      term[1] += shrink;
      term[2] -= (y - 1.0) * alpha * shrink * shrink;
      log_spread = next;
      for (int k = 0; k < 3; ++k) total[k] += small_[y] * term[k];
    }
    // Larger counts continue from where the recurrence stopped.
    std::array<Lanes, 3> join = stirling_terms(kSmall, alpha, r);
    join[0] += static_cast<double>(kSmall);
    for (int k = 0; k < 3; ++k) join[k] = term[k] - join[k];
    for (const auto& [y, copies] : large_) {
      const auto terms = stirling_terms(y, alpha, r);
      total[0] += copies * (terms[0] + join[0]);
      total[1] += copies * (terms[1] + join[1]);
      total[2] += copies * (terms[2] + join[2]);
    }
    for (int k = 0; k < 3; ++k) add(&piece[k][i], total[k]);
  }
}

const CountTerms::Piece& CountTerms::piece(int start) {
  auto [place, added] = pieces_.try_emplace(start);
  Piece& sums = place->second;
  if (!added) return sums;
  if (parts_.empty()) add_own_counts(start, sums);
  for (const auto& [part, copies] : parts_) {
    const Piece& own = part->piece(start);
    for (int k = 0; k < 3; ++k) {
      for (int i = 0; i < kNodes; i += kLanes) add(&sums[k][i], copies, load(&own[k][i]));
    }
  }
  return sums;
}

CountTerms::Values CountTerms::at(double log_alpha) {
  if (!std::isfinite(log_alpha)) return {log_alpha, log_alpha, log_alpha};
  const double start = std::floor(log_alpha);
  const Piece& values = piece(static_cast<int>(start));
  const auto& rule = Chebyshev<kNodes>::get();
  Lanes weights{};
  std::array<Lanes, 3> total{};
  for (int i = 0; i < kNodes; i += kLanes) {
    // The small addition changes only a distance of exactly 0, which then takes all the weight.
    const Lanes weight = load(&rule.weight[i]) / (log_alpha - start - load(&rule.node[i]) + 1e-100);
    weights += weight;
    for (int k = 0; k < 3; ++k) total[k] = mul_add(weight, load(&values[k][i]), total[k]);
  }
  const double scale = 1 / sum(weights);
  return {sum(total[0]) * scale, sum(total[1]) * scale, sum(total[2]) * scale};
}

}  // namespace panelboot
