#include "core/fusion/path.hpp"

#include <algorithm>

#include "core/model/fitter.hpp"

namespace panelboot::fusion {
namespace {

// A year without training rows has no effect of its own, and takes that of the year before.
void carry_year_effects(const Design& design, Fit& fit) {
  const std::vector<SampleYear>& years = design.sample->years;
  if (std::ssize(years) == design.training_years) return;
  const Block block = design.layout().years;
  double effect = 0;
  for (int year = 1; year < design.training_years; ++year) {
    double& own = fit.coefficients[block.first + year - 1];
    if (std::ranges::contains(years, year, &SampleYear::effect)) effect = own;
    own = effect;
  }
}

}  // namespace

Path fit_path(std::span<const double> ratios, const SolverOptions& solver, const Terms& training,
              CountTerms& count_terms) {
  Path path;
  path.fits.reserve(ratios.size());
  // At ratio 1 every difference is 0 by construction. An optimiser could leave one at 1e-7.
  const Design baseline = training.design(kB);
  path.fits.push_back(Fitter(baseline, count_terms, solver).fit());

  const Design banded = training.design(kF);
  Fitter fitter(banded, count_terms, solver, &path.fits.front());
  path.lambda_max = fitter.largest_factor_slope();
  for (std::size_t i = 1; i < ratios.size(); ++i) {
    path.fits.push_back(fitter.fit(ratios[i] * path.lambda_max));
  }
  for (Fit& fit : path.fits) carry_year_effects(baseline, fit);
  return path;
}

Fit fit_comparator(const SolverOptions& solver, const Terms& training, CountTerms& count_terms,
                   Model model, const Fit& baseline) {
  const Design design = training.design(model);
  Fit fit = Fitter(design, count_terms, solver, &baseline).fit();
  carry_year_effects(design, fit);
  return fit;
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
