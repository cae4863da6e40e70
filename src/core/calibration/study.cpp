#include "core/calibration/study.hpp"

#include <numeric>
#include <utility>

namespace panelboot::calibration {

Model refit_without_years(const Setting& setting, const Choice& choice) {
  const Protocol& protocol = setting.protocol;
  return fit_candidate(protocol, setting.development, protocol.candidates[choice.candidate],
                       setting.development.every_area(), remaining_years(protocol));
}

Validation validate_with_set(const Setting& setting, const Choice& choice, int set) {
  const Protocol& protocol = setting.protocol;
  return validate(
      protocol, setting.development, setting.folds,
      with_terms(protocol.candidates[choice.candidate], protocol.sensitivity[set].terms));
}

Parts develop(const Setting& setting) {
  const Protocol& protocol = setting.protocol;
  std::vector<std::optional<Validation>> validated;
  validated.reserve(protocol.candidates.size());
  for (const Candidate& candidate : protocol.candidates) {
    validated.emplace_back(validate(protocol, setting.development, setting.folds, candidate));
  }
  Parts parts{Selection(protocol, std::move(validated))};
  const std::optional<Choice> choice = parts.selection.choice;
  if (!choice) return parts;
  if (!protocol.without_years.empty()) parts.without_years = refit_without_years(setting, *choice);
  parts.sensitivity.resize(protocol.sensitivity.size());
  for (const int set : setting.complete_sets) {
    parts.sensitivity[set] = validate_with_set(setting, *choice, set);
  }
  return parts;
}

Results assess(const Setting& setting, const Cohort& cohort, Parts developed) {
  const Protocol& protocol = setting.protocol;
  const Model* frozen = developed.selection.frozen();
  if (frozen != nullptr && has_counts(protocol, cohort)) {
    const Assessment assessment(setting, cohort, *frozen, developed.without_years);
    for (int s = 0; protocol.moran && s < std::ssize(setting.scopes); ++s) {
      developed.moran.emplace_back(test_residuals(setting, assessment, s, *protocol.moran));
    }
    const int draws = developed.planned_draws = protocol.bootstrap.replicates;
    developed.draws = Resampler(assessment, protocol.bootstrap.seed).draws(0, draws);
    developed.replicates.resize(draws);
    std::ranges::iota(developed.replicates, 0);
  }
  return conclude(setting, cohort, std::move(developed));
}

}  // namespace panelboot::calibration
