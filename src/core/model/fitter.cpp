#include "core/model/fitter.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/lbfgsb.hpp"
#include "core/model/newton.hpp"

namespace panelboot {

Fitter::Fitter(const Design& design, CountTerms& count_terms, const SolverOptions& options,
               const Fit* nested)
    : options_(options),
      objective_(make_objective(design, count_terms)),
      newton_(std::make_unique<Newton>(*objective_)) {
  if (nested == nullptr) {
    objective_->move_to_start();
  } else {
    start_from(*nested);
  }
}

void Fitter::start_from(const Fit& fit) {
  const Interval bounds = objective_->log_alpha_bounds();
  Doubles point(objective_->size(), 0);
  std::ranges::copy(fit.coefficients, point.begin());
  point.back() = std::clamp(std::log(fit.alpha), bounds.lower, bounds.upper);
  objective_->move_to(point);
}

Fitter::~Fitter() = default;

double Fitter::largest_factor_slope() const {
  double largest = 0;
  for (int j = 0; j < objective_->dispersion(); ++j) {
    largest = std::max(largest, objective_->penalised()[j] * std::abs(objective_->gradient()[j]));
  }
  return largest;
}

Fit Fitter::fit(double lambda) {
  Fit fit;
  Pooled<Attempt>& attempts = fit.attempts;
  const auto within = [&](double limit) { return attempts.back().projected_gradient <= limit; };

  if (options_.method == Solver::newton) {
    attempts.push_back(newton_->minimise(lambda, options_.gtol));
    if (options_.record_objective) attempts.back().objective = objective_->penalised_value(lambda);
  }
  if (attempts.empty() || !within(options_.gtol)) {
    attempts.push_back(minimise_lbfgsb(*objective_, lambda, options_, options_.ftol));
    if (attempts.back().termination != Termination::tolerance ||
        !within(options_.converged_gradient)) {
      attempts.push_back(minimise_lbfgsb(*objective_, lambda, options_, options_.second_ftol));
    }
  }
  fit.converged = within(options_.converged_gradient);

  const std::span<const double> point = objective_->point();
  fit.coefficients.assign(point.begin(), point.end() - 1);
  if (objective_->design().family == Family::poisson) {
    fit.alpha = 0;
  } else {
    const bool at_limit = point.back() <= objective_->log_alpha_bounds().lower;
    fit.alpha = at_limit ? kLeastAlpha : objective_->alpha();
  }
  return fit;
}

Fit fit_model(const Design& design, const SolverOptions& options) {
  CountTerms count_terms(*design.sample);
  return Fitter(design, count_terms, options).fit();
}

}  // namespace panelboot
