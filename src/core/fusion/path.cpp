#include "core/fusion/path.hpp"

#include "core/model/fitter.hpp"

namespace panelboot::fusion {

Path fit_path(const Protocol& protocol, const Terms& training, CountTerms& count_terms) {
  const std::vector<double>& ratios = protocol.penalty.ratios;
  Path path;
  path.fits.reserve(ratios.size());
  // At ratio 1 every difference is 0 by construction. An optimiser could leave one at 1e-7.
  const Design baseline = training.design(kB);
  path.fits.push_back(Fitter(baseline, count_terms, protocol.solver).fit());

  const Design banded = training.design(kF);
  Fitter fitter(banded, count_terms, protocol.solver, &path.fits.front());
  path.lambda_max = fitter.largest_factor_slope();
  for (std::size_t i = 1; i < ratios.size(); ++i) {
    path.fits.push_back(fitter.fit(ratios[i] * path.lambda_max));
  }
  return path;
}

std::vector<std::vector<double>> band_effects(const Design& banded, const Fit& fit) {
  std::vector<std::vector<double>> effects;
  effects.reserve(banded.factors.size());
  std::size_t first = banded.first_factor();
  for (const Factor& factor : banded.factors) {
    effects.emplace_back(factor.levels, 0);
    if (first < fit.coefficients.size()) factor.effects(&fit.coefficients[first], effects.back().data());
    first += factor.levels - 1;
  }
  return effects;
}

}  // namespace panelboot::fusion
