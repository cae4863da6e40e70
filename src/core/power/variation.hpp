#pragma once

#include <vector>

namespace panelboot::power {

// How counts vary about a model's means, beyond Poisson noise.
struct Variation {
  // Standard deviations of normal effects on the log rate.
  double region = 0;
  double area = 0;
  double region_year = 0;
  double alpha = 0;  // NB2 dispersion
};

struct FittedRow {
  int region = 0;
  int area = 0;
  int year = 0;  // from 0
  double count = 0;
  double expected = 0;
};

// A log-linear fit that took its rows to be independent.
struct FittedRows {
  std::vector<FittedRow> rows;
  std::vector<std::vector<double>> columns;  // of its design, by row; they may be dependent
  bool region_effects = false;               // whether it has those too, beside the columns
  double alpha = 0;
};

// By the method of moments. A part that the fit has absorbed is 0. Where the layout cannot tell two
// parts apart, as in a single year, the first of area, region, dispersion and region-year has both.
Variation split_variation(const FittedRows& fit);

}  // namespace panelboot::power
