#include "core/model/design.hpp"

namespace panelboot {

CoefficientLayout Design::layout() const {
  CoefficientLayout layout;
  const auto next = [&](int size, bool penalised = false) {
    layout.size += size;
    return Block{layout.size - size, size, penalised};
  };
  next(1);
  layout.years = next(training_years - 1);
  layout.columns = next(static_cast<int>(columns.size()));
  layout.factors.reserve(factors.size());
  for (const Factor& factor : factors) {
    layout.factors.push_back(next(factor.levels - 1, factor.ordered));
  }
  return layout;
}

std::vector<double> Design::year_effects(std::span<const double> coefficients) const {
  const std::span<const double> later = layout().years.of(coefficients);
  std::vector<double> effects{0};
  effects.append_range(later);
  return effects;
}

std::vector<double> Design::level_effects(int factor, std::span<const double> coefficients) const {
  std::vector<double> effects(factors[factor].levels, 0);
  const std::span<const double> own = layout().factors[factor].of(coefficients);
  if (!own.empty()) factors[factor].effects(own.data(), effects.data());
  return effects;
}

}  // namespace panelboot
