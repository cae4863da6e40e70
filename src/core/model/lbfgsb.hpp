#pragma once

#include "core/model/fit.hpp"
#include "core/model/objective.hpp"

namespace panelboot {

// One attempt of the registered procedure, from the objective's current point: each penalised
// coefficient is split into two non-negative parts for bounded L-BFGS-B. Leaves the objective at
// the best point seen.
Attempt minimise_lbfgsb(Objective& objective, double lambda, const SolverOptions& options,
                        double ftol);

}  // namespace panelboot
