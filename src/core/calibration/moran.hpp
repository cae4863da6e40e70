#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/calibration/neighbours.hpp"
#include "core/calibration/protocol.hpp"
#include "core/missing.hpp"

namespace panelboot::calibration {

struct MoranTest {
  double i = kMissing;  // missing where not assessed
  int joins = 0;
  // The permutations whose I is at least, and at most, the observed one.
  int at_least = 0;
  int at_most = 0;
  double p = kMissing;  // two-sided
};

// With so few areas that all are joined, I is the same whatever the residuals.
inline bool has_spatial_structure(int areas, const MoranRule& rule) {
  return areas > rule.neighbours + 1;
}

// Of centred values, with a weight of 1 each way for every join.
double morans_i(std::span<const double> centred, std::span<const Join> joins);

// Over the areas of one scope. Residuals are centred and permuted within region.
MoranTest moran_test(std::vector<double> residuals, std::span<const Point> points,
                     std::span<const Level> region, const MoranRule& rule, std::uint64_t seed);

}  // namespace panelboot::calibration
