#include "core/calibration/gates.hpp"

#include <cmath>

namespace panelboot::calibration {

bool Gates::passed() const {
  return implementation_complete && numerically_valid.value_or(false) &&
         calibrated.value_or(false) && contrast.value_or(false) && !qualified;
}

Interval oe_tolerance(const Scope& scope, const GateRule& rule) {
  return scope.regional ? rule.regional_oe : rule.overall_oe;
}

bool is_qualified(const Scope& scope, const GateRule& rule) {
  return scope.regional && std::ssize(scope.areas) < rule.regional_areas;
}

Gates judge(const Scope& scope, const Evidence& evidence, const GateRule& rule) {
  Gates gates{.implementation_complete = evidence.parts_not_computed == 0,
              .numerically_valid = evidence.finite_predictions,
              .contrast = evidence.continuous_contrast,
              .qualified = is_qualified(scope, rule)};
  if (!evidence.converged || !evidence.full_rank) gates.numerically_valid = false;
  if (!std::isnan(evidence.oe)) gates.calibrated = oe_tolerance(scope, rule).contains(evidence.oe);
  return gates;
}

}  // namespace panelboot::calibration
