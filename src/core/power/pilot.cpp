#include "core/power/pilot.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/input_error.hpp"

namespace panelboot::power {
namespace {

constexpr double kMostExpected = 1e12;

}  // namespace

FittedRows pilot_rows(const Cohort& cohort, const Sample& sample, int first_year, const Fit& fit,
                      const ExpectedCounts& predict, Block regions) {
  const bool has_events = sample.total(sample.count) > 0;
  if (!has_events || !fit.converged) {
    throw InputError(fmt::format(
        "counts are simulated from a fit to the years before the first assessed one, but {}",
        has_events ? "that fit did not converge" : "those years have no events"));
  }
  FittedRows pilot{.region_effects = regions.size > 0, .alpha = fit.alpha};
  const Doubles expected = predict(fit.coefficients);
  std::vector<int> present;
  for (int row = 0; row < sample.rows(); ++row) {
    if (!sample.present(row)) continue;
    const int area = sample.areas[row % sample.width()];
    const int year = first_year + sample.years[row / sample.width()].source;
    pilot.rows.push_back({cohort.areas[area].region, area, year, sample.count[row], expected[row]});
    present.push_back(row);
  }
  // No design is held as a matrix. A coefficient's column is what it adds to the log of the means.
  std::vector<double> coefficients(fit.coefficients.size(), 0);
  const Doubles without = predict(coefficients);
  for (int j = 0; j < std::ssize(coefficients); ++j) {
    if (j >= regions.first && j < regions.end()) continue;
    coefficients[j] = 0.125;
    const Doubles with = predict(coefficients);
    coefficients[j] = 0;
    std::vector<double>& column = pilot.columns.emplace_back();
    column.reserve(present.size());
    for (const int row : present) column.push_back(std::log(with[row] / without[row]));
  }
  return pilot;
}

Population population_of(const Cohort& cohort, const FittedRows& pilot,
                         std::vector<double> expected, std::vector<double> planted) {
  const int years = std::ssize(cohort.years);
  double with_effects = 0;
  double without = 0;
  for (const FittedRow& row : pilot.rows) {
    with_effects += row.expected;
    without += expected[row.area * years + row.year];
  }
  for (int cell = 0; cell < std::ssize(expected); ++cell) {
    expected[cell] *= with_effects / without;
    if (expected[cell] > kMostExpected) {
      throw InputError(fmt::format(
          "area {} would have {:.3g} events in {}: its exposure or a control is far outside the "
          "values of the years before the first assessed one",
          cohort.areas[cell / years].code, expected[cell], cohort.years[cell % years]));
    }
  }
  return {std::move(expected), std::move(planted), split_variation(pilot)};
}

}  // namespace panelboot::power
