#pragma once

#include <span>
#include <vector>

#include "core/calibration/centroids.hpp"
#include "core/calibration/covariates.hpp"
#include "core/calibration/protocol.hpp"
#include "core/model/sample.hpp"

namespace panelboot::calibration {

// The development years, and nothing of any other. Whatever fits or selects is given this and never
// the cohort, so no count of the assessment year can reach a model.
struct Development {
  Development(const Protocol& protocol, const Cohort& cohort);

  // The marked areas in some of the years, each year with an effect of its own.
  Sample sample(std::span<const int> areas, std::span<const int> years) const;
  std::vector<int> every_area() const { return std::vector(outcomes.areas, 1); }

  // Whether every area has a value for each of the terms, in every year.
  bool has_values(std::span<const Term> terms) const;

  Outcomes outcomes;
  Covariates covariates;
  std::vector<Point> points;
  std::vector<int> spatial_fold;  // by area
};

}  // namespace panelboot::calibration
