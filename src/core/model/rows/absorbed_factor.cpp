#include "core/model/rows/absorbed_factor.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/kernels/lanes.hpp"

namespace panelboot {
namespace {

using namespace lanes;

// Calls body(i, inside) for the lanes that cover rows `first` to `end`. `inside` is 1 or 0.
template <class Body>
[[gnu::always_inline]] inline void over_rows(int first, int end, Body body) {
  for (int i = first & -kLanes; i < end; i += kLanes) {
    const Lanes row = kLaneNumbers + i;
    body(i, row >= first && row < end ? all(1) : Lanes{});
  }
}

// matrix -= v v' / divisor, in the blocks where v is not 0. Leaves v all zeros.
void subtract_outer(Doubles& v, double divisor, std::vector<int>& blocks, SymmetricMatrix& matrix) {
  blocks.clear();
  for (int i = 0; i < std::ssize(v); i += kQuad) {
    const Quad own = load<Quad>(&v[i]);
    if (sum(own != 0 ? Quad{} + 1 : Quad{}) == 0) continue;
    blocks.push_back(i);
    const Quad share = own / -divisor;
    double* rows = matrix[i];
    for (const int k : blocks) {
      const Quad other = load<Quad>(&v[k]);
      for (int l = 0; l < kQuad; ++l) add(rows + l * (i + kQuad) + k, share[l] * other);
    }
  }
  for (const int i : blocks) store(&v[i], Quad{});
}

}  // namespace

AbsorbedFactor::AbsorbedFactor(const Design& design)
    : design_(design), rates_(design.absorbed.size(), 0.0) {}

void AbsorbedFactor::subtract_largest(double* log_mu) const {
  int first = 0;
  for (const int end : design_.absorbed) {
    Lanes most = all(log_mu[first]);
    over_rows(first, end,
              [&](int i, Lanes inside) { most = max(most, inside > 0 ? load(log_mu + i) : most); });
    for (const double shift = largest(most); first < end; ++first) log_mu[first] -= shift;
  }
  if (first > 0) std::fill(log_mu + first, log_mu + design_.sample->rows(), 0.0);
}

// A level's score rises with its rate and is concave in it, so Newton's method closes in from
// below. For the Poisson family it is linear, and one step is exact.
void AbsorbedFactor::fit_rates(double family_alpha, double* mu) {
  constexpr int most_steps = 200;
  const double* count = design_.sample->count.data();
  const double* copies = design_.sample->copies.data();
  int first = 0;
  for (std::size_t level = 0; level < rates_.size(); first = design_.absorbed[level++]) {
    const int end = design_.absorbed[level];
    double& rate = rates_[level];
    const bool unknown = !std::isnormal(rate);
    if (unknown) rate = 1;
    for (int step = 0; step < most_steps; ++step) {
      const bool first_guess = unknown && step == 0;
      const double alpha = first_guess ? 0 : family_alpha;
      Sum score;
      Sum slope;
      over_rows(first, end, [&](int i, Lanes inside) {
        const Lanes mean = inside * rate * load(mu + i);
        const Lanes shrink = inside / (mul_add(alpha, mean, 1));
        const Lanes weight = load(copies + i) * shrink;
        score.add(weight, mean - load(count + i));
        slope.add(weight * shrink * mean, mul_add(alpha, load(count + i), 1));
      });
      const double growth = std::max(-sum(score) / sum(slope), -0.875);
      rate += rate * growth;
      const bool exact = design_.family == Family::poisson && growth > -0.5;
      const bool settled = !first_guess && !(std::abs(growth) > 3e-8);  // to about its square
      if (exact || settled) break;
    }
  }
  first = 0;
  for (std::size_t level = 0; level < rates_.size(); first = design_.absorbed[level++]) {
    over_rows(first, design_.absorbed[level], [&](int i, Lanes inside) {
      store(mu + i, load(mu + i) * (inside > 0 ? all(rates_[level]) : all(1)));
    });
  }
}

void AbsorbedFactor::eliminate(const double* weights, SymmetricMatrix& gram) const {
  const CoefficientLayout layout = design_.layout();
  std::vector<double> diagonal(layout.size);
  for (int j = 0; j < layout.size; ++j) diagonal[j] = gram[j][j];

  Doubles sums(padded(layout.size), 0.0);  // X' w, over one level's rows
  std::vector<int> blocks;
  int first = 0;
  for (const int end : design_.absorbed) {
    Sum weight;
    over_rows(first, end, [&](int i, Lanes inside) { weight.add(inside, load(weights + i)); });
    for (int k = 0; k < layout.columns.size; ++k) {
      const double* x = design_.columns[k].values.data();
      Sum products;
      over_rows(first, end, [&](int i, Lanes inside) {
        products.add(inside * load(weights + i), load(x + i));
      });
      sums[layout.columns.first + k] = sum(products);
    }
    for (std::size_t f = 0; f < design_.factors.size(); ++f) {
      const Level* level = design_.factors[f].level.data();
      double* by_level = &sums[layout.factors[f].first - 1];
      for (int i = first; i < end; ++i) by_level[level[i]] += level[i] > 0 ? weights[i] : 0;
    }
    subtract_outer(sums, sum(weight), blocks, gram);
    first = end;
  }

  for (int j = 0; j < layout.size; ++j) {
    if (j != CoefficientLayout::kIntercept && gram[j][j] > 1e-10 * diagonal[j]) continue;
    for (int k = 0; k < layout.size; ++k) gram(j, k) = 0;
  }
}

double AbsorbedFactor::centre(const double* weights, double* v) const {
  double explained = 0;
  int first = 0;
  for (const int end : design_.absorbed) {
    Sum weight;
    Sum own;
    over_rows(first, end, [&](int i, Lanes inside) {
      weight.add(inside, load(weights + i));
      own.add(inside, load(v + i));
    });
    const double mean = sum(own) / sum(weight);
    explained += mean * sum(own);
    over_rows(first, end,
              [&](int i, Lanes inside) { add(v + i, -mean, inside * load(weights + i)); });
    first = end;
  }
  return explained;
}

}  // namespace panelboot
