#include "core/calibration/validation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/model/scores.hpp"

namespace panelboot::calibration {
namespace {

FoldFit temporal_fit(const Protocol& protocol, const Development& development,
                     const Candidate& candidate, const std::vector<int>& years, int forecast_year) {
  const std::vector<int> areas = development.every_area();
  Model model = fit_candidate(protocol, development, candidate, areas, years);
  const Sample held_out = development.sample(areas, {&forecast_year, 1});
  const Doubles expected =
      carry_forward(model, development.covariates, {held_out.exposure.data(), areas.size()});
  return {std::move(model), score(held_out, expected).deviance};
}

FoldFit spatial_fit(const Protocol& protocol, const Development& development,
                    const Candidate& candidate, const std::vector<int>& years, int part) {
  std::vector<int> inside;
  std::vector<int> outside;
  for (const int own : development.spatial_fold) {
    inside.push_back(own == part);
    outside.push_back(own != part);
  }
  Model model = fit_candidate(protocol, development, candidate, outside, years);
  const Sample held_out = development.sample(inside, years);
  const Doubles expected = predict(model, development.covariates, held_out);
  return {std::move(model), score(held_out, expected).deviance};
}

}  // namespace

std::vector<Fold> development_folds(const Development& development) {
  const std::vector<int>& years = development.covariates.years;
  std::vector<Fold> folds;
  for (auto year = years.begin() + 1; year != years.end(); ++year) {
    folds.push_back({.training_years = {years.begin(), year},
                     .forecast_year = *year,
                     .held_out_rows = development.outcomes.areas});
  }
  std::map<int, int> rows;
  for (const int part : development.spatial_fold) rows[part] += years.size();
  for (const auto& [part, held_out_rows] : rows) {
    folds.push_back({.training_years = years, .part = part, .held_out_rows = held_out_rows});
  }
  return folds;
}

std::optional<Disqualification> Validation::failure() const {
  const auto converged = [](const FoldFit& fold) { return fold.model.fit.converged; };
  if (!refit.fit.converged || !std::ranges::all_of(folds, converged)) {
    return Disqualification::not_converged;
  }
  if (!std::isfinite(score.mean())) return Disqualification::not_finite;
  return std::nullopt;
}

Validation validate(const Protocol& protocol, const Development& development,
                    const Candidate& candidate) {
  struct Total {
    double deviance = 0;
    double rows = 0;
  };
  Total temporal;
  Total spatial;
  Validation validation;
  for (const auto& [years, forecast_year, part, rows] : development_folds(development)) {
    const FoldFit& fit = validation.folds.emplace_back(
        forecast_year ? temporal_fit(protocol, development, candidate, years, *forecast_year)
                      : spatial_fit(protocol, development, candidate, years, part));
    Total& total = forecast_year ? temporal : spatial;
    total.deviance += fit.deviance;
    total.rows += rows;
  }
  validation.score = {temporal.deviance / temporal.rows, spatial.deviance / spatial.rows};
  validation.refit = fit_candidate(protocol, development, candidate, development.every_area(),
                                   protocol.development_years);
  return validation;
}

}  // namespace panelboot::calibration
