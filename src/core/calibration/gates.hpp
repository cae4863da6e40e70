#pragma once

#include <optional>

#include "core/calibration/protocol.hpp"
#include "core/calibration/scopes.hpp"
#include "core/missing.hpp"

namespace panelboot::calibration {

// What one scope is judged on. Whatever was not assessed is missing.
struct Evidence {
  int parts_not_computed = 0;
  bool converged = false;
  bool full_rank = false;
  std::optional<bool> finite_predictions;
  double oe = kMissing;
  std::optional<bool> continuous_contrast;
};

// The four verdicts of one scope, kept apart.
struct Gates {
  bool implementation_complete = false;
  std::optional<bool> numerically_valid;
  std::optional<bool> calibrated;
  std::optional<bool> contrast;
  bool qualified = false;  // too few areas for `calibrated` to stand alone

  bool passed() const;
};

Interval oe_tolerance(const Scope& scope, const GateRule& rule);
bool is_qualified(const Scope& scope, const GateRule& rule);

Gates judge(const Scope& scope, const Evidence& evidence, const GateRule& rule);

}  // namespace panelboot::calibration
