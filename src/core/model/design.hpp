#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/model/layout.hpp"
#include "core/model/sample.hpp"

namespace panelboot {

// A continuous term. One that is constant in training is all zeros, and its coefficient stays 0.
struct Column {
  std::span<const double> values;
  bool by_cell = false;  // one value per cell of the sample, not per row
};

using Level = std::uint16_t;

// An effect for each level, 0 at the reference. It has a coefficient for every other level: that
// level's effect or, if ordered, its step from the neighbouring level on the reference's side.
// Steps are what lambda penalises.
struct Factor {
  std::span<const Level> level;  // by cell
  int levels = 0;
  int reference = 0;
  bool ordered = false;

  // Writes every level's effect.
  void effects(const double* coefficients, double* by_level) const {
    const double carried = ordered ? 1 : 0;
    double inner = by_level[reference] = 0;
    for (long l = reference - 1; l >= 0; --l)
      by_level[l] = inner = coefficients[l] + carried * inner;
    inner = 0;
    for (long l = reference + 1; l < levels; ++l) {
      by_level[l] = inner = coefficients[l - 1] + carried * inner;
    }
  }

  // The transpose of that: turns derivatives by level into derivatives by coefficient.
  template <class Number>
  void by_coefficient(const Number* by_level, Number* result) const {
    const double carried = ordered ? 1 : 0;
    Number outer{};
    for (long l = 0; l < reference; ++l) result[l] = outer = by_level[l] + carried * outer;
    outer = Number{};
    for (long l = levels - 1; l > reference; --l) {
      result[l - 1] = outer = by_level[l] + carried * outer;
    }
  }
};

// The objective adds half of each of these times the sum of its squared coefficients to the mean
// negative log likelihood.
struct Ridge {
  double columns = 0;
  double effects = 0;  // of years and levels
};

enum class Family { poisson, nb2 };

// A model on a sample; it owns no rows. Its coefficients can be decoded without them.
struct Design {
  const Sample* sample = nullptr;
  int training_years = 1;
  Pooled<Column> columns;
  Pooled<Factor> factors;
  Ridge ridge;
  Family family = Family::nb2;
  // A further factor, of any size, whose effects take the intercept's place and are not reported:
  // where each of its levels' rows end. Every level must have events. Such a design has one year,
  // unordered factors whose reference is 0, no ridge, and a given start.
  std::span<const int> absorbed;

  CoefficientLayout layout() const;
  int coefficients() const { return layout().size; }
  // From a fit of this design, or of one nested in it: every year's effect, and every level's.
  std::vector<double> year_effects(std::span<const double> coefficients) const;
  std::vector<double> level_effects(int factor, std::span<const double> coefficients) const;
};

}  // namespace panelboot
