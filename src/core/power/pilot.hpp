#pragma once

#include <functional>
#include <vector>

#include "core/cohort.hpp"
#include "core/model/fit.hpp"
#include "core/model/layout.hpp"
#include "core/model/sample.hpp"
#include "core/power/population.hpp"

// The pilot is the fit, to the years before any assessed one, that counts are simulated from.
namespace panelboot::power {

// The expected count of each row of a sample, under any coefficients.
using ExpectedCounts = std::function<Doubles(const std::vector<double>& coefficients)>;

// The sample's years are the cohort's from place `first_year` on. `regions` are the fit's effects
// of regions, if it has any. Throws InputError if the sample has no events or the fit did not
// converge.
FittedRows pilot_rows(const Cohort& cohort, const Sample& sample, int first_year, const Fit& fit,
                      const ExpectedCounts& predict, Block regions = {});

// `expected` leaves out the pilot's band or region effects. Their mean is put in their place, which
// keeps the pilot's total of events. Throws InputError for a count too large to simulate.
Population population_of(const Cohort& cohort, const FittedRows& pilot,
                         std::vector<double> expected, std::vector<double> planted);

}  // namespace panelboot::power
