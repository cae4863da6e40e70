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

std::vector<std::vector<double>> band_effects(const Protocol& protocol, const Path& path,
                                              int ratio) {
  const int bands = protocol.bands.count;
  std::vector effects(protocol.features.size(), std::vector<double>(bands, 0));
  if (ratio == 0) return effects;
  const Factor factor{{}, bands, protocol.bands.reference - 1, /*ordered=*/true};
  const std::vector<double>& coefficients = path.fits[ratio].coefficients;
  const double* steps = &coefficients[coefficients.size() - effects.size() * (bands - 1)];
  for (std::size_t f = 0; f < effects.size(); ++f) {
    factor.effects(steps + f * (bands - 1), effects[f].data());
  }
  return effects;
}

}  // namespace panelboot::fusion
