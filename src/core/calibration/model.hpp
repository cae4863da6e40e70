#pragma once

#include <span>
#include <vector>

#include "core/calibration/development.hpp"
#include "core/model/fit.hpp"
#include "core/model/scaling.hpp"

namespace panelboot::calibration {

// A term, with what the training rows made of it.
struct ScaledTerm {
  Term term;
  double centre = 0;  // the column's mean, for a square or a regional slope
  Scaling scaling;
};

// A candidate fitted to some rows. Its coefficients are the intercept, the effects of the years
// after the first, the terms', and the effects of the regions after the first.
struct Model {
  std::vector<int> years;  // of training
  std::vector<ScaledTerm> terms;
  Fit fit;
  bool full_rank = false;

  // With the intercept; without alpha and the dropped terms.
  int parameters() const;
};

// To the marked areas in `years`.
Model fit_candidate(const Protocol& protocol, const Development& development,
                    const Candidate& candidate, std::span<const int> areas,
                    const std::vector<int>& years);

// The expected count of each of the sample's rows, from the controls of its source year.
Doubles predict(const Model& model, const Covariates& covariates, const Sample& sample);

// Every area's expected count in a later year: the controls and the effect of the last training
// year, with the later year's exposure. Padded like a sample of every area.
Doubles carry_forward(const Model& model, const Covariates& covariates,
                      std::span<const double> exposure);

}  // namespace panelboot::calibration
