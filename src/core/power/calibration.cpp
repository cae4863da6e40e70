#include "core/power/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/calibration/study.hpp"
#include "core/input_error.hpp"
#include "core/power/pilot.hpp"
#include "core/resampling/replicates.hpp"

namespace panelboot::power {
namespace {

// Over the regions that have events: only the ridge keeps the others' effects finite.
double deviation_of_regions(const calibration::Model& model, const calibration::Setting& setting) {
  const std::vector<std::string>& names = setting.development.covariates.regions;
  const std::vector<double> all = model.effects().regions;
  std::vector<double> effects;
  for (std::size_t region = 0; region < all.size(); ++region) {
    if (!setting.regions_without_events.contains(names[region])) effects.push_back(all[region]);
  }
  return effects.size() < 2 ? 0 : Replicates(std::move(effects)).standard_deviation();
}

}  // namespace

DataRequest cells_read(const calibration::Protocol& protocol) {
  DataRequest request = data_request(protocol, /*assessed=*/false);
  request.awaited_year.reset();  // its exposures are wanted all the same
  return request;
}

int carry_exposure_forward(const calibration::Protocol& protocol, Cohort& cohort) {
  const std::string& column = protocol.cohort.columns.exposure;
  const std::vector<double> own = cohort.values(column, protocol.assessment_year);
  const int lacking = std::ranges::count_if(own, [](double value) { return std::isnan(value); });
  // Where rows may be absent and the year has come, an area without one is not assessed.
  if (protocol.cohort.available && lacking < std::ssize(own)) return 0;
  const std::vector<double> latest = calibration::latest_values(cohort, column, cohort.years);
  for (std::size_t area = 0; area < latest.size(); ++area) {
    cohort.columns.at(column).values[(area + 1) * cohort.years.size() - 1] = latest[area];
  }
  return lacking;
}

Population population_of(const calibration::Protocol& protocol, const Cohort& cohort) {
  const calibration::Setting setting(protocol, cohort);
  const calibration::Parts developed = develop(setting);
  const calibration::Model* frozen = developed.selection.frozen();
  if (frozen == nullptr) {
    throw InputError(
        "counts are simulated from the frozen model, but every candidate is disqualified. "
        "`panelboot run --freeze` shows why.");
  }
  const calibration::Covariates& covariates = setting.development.covariates;
  const Sample sample = setting.development.sample(setting.development.every_area(), frozen->years);
  calibration::Model model = *frozen;
  const auto under = [&](const std::vector<double>& coefficients) {
    model.fit.coefficients = coefficients;
    return predict(model, covariates, sample);
  };
  const FittedRows pilot =
      pilot_rows(cohort, sample, 0, frozen->fit, under, frozen->layout().factors.front());

  calibration::Effects effects = frozen->effects();
  std::ranges::fill(effects.regions, 0);
  const Doubles fitted = under(effects.coefficients());
  const Doubles forecast = carry_forward(
      model, covariates,
      calibration::outcomes_of(cohort, protocol.cohort, {&protocol.assessment_year, 1}).exposure);

  const std::size_t years = cohort.years.size();
  std::vector<double> expected(cohort.areas.size() * years, kMissing);
  std::vector<double> planted(expected.size(), 0);
  for (int row = 0; row < sample.rows(); ++row) {
    if (!sample.present(row)) continue;
    expected[sample.areas[row % sample.width()] * years + row / sample.width()] = fitted[row];
  }
  for (std::size_t area = 0; area < cohort.areas.size(); ++area) {
    expected[(area + 1) * years - 1] = forecast[area];
    planted[(area + 1) * years - 1] = 1;
  }
  Population population = population_of(cohort, pilot, std::move(expected), std::move(planted));
  population.variation.region = deviation_of_regions(*frozen, setting);
  return population;
}

std::vector<Verdict> run_study(const calibration::Protocol& protocol, const Cohort& cohort) {
  const calibration::Setting setting(protocol, cohort);
  std::vector<Verdict> verdicts;
  for (const auto& scope : assess(setting, cohort, develop(setting)).scopes) {
    Verdict verdict{scope.frozen.oe, scope.frozen.registered.interval};
    for (const auto& gate : calibration::kVerdicts) {
      if (gate.of_contrast && !protocol.contrast) continue;
      verdict.holds.push_back(scope.gates.*gate.holds == true);
    }
    verdict.holds.insert(verdict.holds.end(), {!scope.gates.qualified, scope.gates.passed});
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
}

}  // namespace panelboot::power
