#include "core/model/objective.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/kernels/lanes.hpp"
#include "core/model/fit.hpp"
#include "core/model/rows/likelihood.hpp"

namespace panelboot {

using namespace lanes;

int lanes_in_use() {
#if defined(PANELBOOT_HAS_EIGHT_LANES) && defined(__FMA__)  // or four lanes would round otherwise
  static const bool wide =
      __builtin_cpu_supports("x86-64-v4") && std::getenv("PANELBOOT_NO_AVX512") == nullptr;
  if (wide) return 8;
#endif
  return 4;
}

std::unique_ptr<Objective> make_objective(const Design& design, CountTerms& count_terms,
                                          [[maybe_unused]] int lanes) {
#ifdef PANELBOOT_HAS_EIGHT_LANES
  if (lanes == 8) return make_likelihood<8>(design, count_terms);
#endif
  return make_likelihood<4>(design, count_terms);
}

Objective::Objective(const Design& design)
    : design_(design),
      size_(design.coefficients() + 1),
      point_(padded(size_), 0.0),
      gradient_(point_),
      penalised_(point_) {
  for (const Block& block : design.layout().factors) {
    std::fill_n(penalised_.begin() + block.first, block.size, block.penalised ? 1 : 0);
  }
}

Interval Objective::log_alpha_bounds() const {
  // NB2 with so small an alpha is Poisson to the last bit.
  if (design_.family == Family::poisson) return {-100, -100};
  return {std::log(kLeastAlpha), std::log(kGreatestAlpha)};
}

double Objective::penalised_value(double lambda) {
  return value() + lambda * total(padded(size()), [&](long j) {
                     return load(&penalised_[j]) * abs(load(&point_[j]));
                   });
}

double Objective::projected_gradient(double lambda) const {
  const int last = dispersion();
  const Interval bounds = log_alpha_bounds();
  Lanes steepest = all(std::abs(
      std::clamp(gradient_[last], point_[last] - bounds.upper, point_[last] - bounds.lower)));
  Lanes together{};  // not finite if an element is not
  for (int j = 0; j <= last; j += kLanes) {
    const Lanes slope = load(&gradient_[j]);
    const Lanes up = min(lambda + slope, max(load(&point_[j]), Lanes{}));
    const Lanes down = min(lambda - slope, max(-load(&point_[j]), Lanes{}));
    const Lanes own = lambda * load(&penalised_[j]) > 0 ? max(abs(up), abs(down)) : abs(slope);
    steepest = max(steepest, kLaneNumbers < last - j ? own : Lanes{});
    together += slope;
  }
  return std::isfinite(sum(together)) ? largest(steepest) : kMissing;
}

}  // namespace panelboot
