#include "core/model/design.hpp"

namespace panelboot {

void Factor::effects(const double* coefficients, double* by_level) const {
  by_level[reference] = 0;
  double inner = 0;
  for (int l = reference - 1; l >= 0; --l) {
    by_level[l] = inner = coefficients[l] + (ordered ? inner : 0);
  }
  inner = 0;
  for (int l = reference + 1; l < levels; ++l) {
    by_level[l] = inner = coefficients[l - 1] + (ordered ? inner : 0);
  }
}

void Factor::add_by_coefficient(const double* by_level, double* by_coefficient) const {
  double outer = 0;
  for (int l = 0; l < reference; ++l) {
    by_coefficient[l] += outer = by_level[l] + (ordered ? outer : 0);
  }
  outer = 0;
  for (int l = levels - 1; l > reference; --l) {
    by_coefficient[l - 1] += outer = by_level[l] + (ordered ? outer : 0);
  }
}

int Design::coefficients() const {
  int count = first_factor();
  for (const Factor& factor : factors) count += factor.levels - 1;
  return count;
}

}  // namespace panelboot
