#include "core/model/fingerprint.hpp"

#include <cmath>

#include "core/model/fitter.hpp"
#include "core/model/prediction.hpp"
#include "core/model/scaling.hpp"
#include "core/model/scores.hpp"
#include "core/resampling/generator.hpp"

namespace panelboot {

std::vector<double> arithmetic_fingerprint() {
  constexpr int areas = 16;
  constexpr int bands = 3;
  Generator generator(1);
  Outcomes outcomes{areas};
  Doubles control;
  std::vector<Level> band;
  for (int row = 0; row < 2 * areas; ++row) {
    outcomes.count.push_back(generator.below(40));
    outcomes.exposure.push_back(1 + generator.uniform());
    control.push_back(generator.uniform());
    if (row < areas) band.push_back(row % bands);
  }
  const Sample sample(outcomes, std::vector<int>(areas, 1), {{0, 0, 0}, {1, 1, 0}});
  learn_scaling(sample, {control}).standardise(control);
  const Design design{&sample, 2, {{control}}, {{band, bands, 1, true}}, {1e-6, 1e-6}};
  CountTerms count_terms(sample);

  std::vector<double> results;
  for (const Solver solver : {Solver::newton, Solver::lbfgsb}) {
    const SolverOptions options{.method = solver, .max_iterations = 10};
    Fitter fitter(design, count_terms, options);
    for (const double lambda : {0.02, 0.0}) {
      const Fit fit = fitter.fit(lambda);
      results.append_range(fit.coefficients);
      results.push_back(fit.alpha);
      results.push_back(fit.attempts.back().objective);
      results.push_back(score(sample, expected_counts(design, fit.coefficients)).deviance);
    }
  }

  // Two C libraries can agree on all but one value in a thousand, which a small fit would miss.
  for (int i = 0; i < 1 << 14; ++i) {
    const double x = 8 * generator.uniform() - 4;
    const double y = std::exp(x);
    results.insert(results.end(), {y, std::log(y)});
    if (i % 8 == 0) results.insert(results.end(), {std::log1p(y), std::lgamma(y)});
  }
  return results;
}

}  // namespace panelboot
