#include "core/model/prediction.hpp"

#include <algorithm>

#include "core/model/design_matrix.hpp"

namespace panelboot {

Doubles expected_counts(const Design& design, std::span<const double> coefficients) {
  Doubles expected(design.sample->rows());
  Doubles whole(design.coefficients(), 0.0);
  std::copy_n(coefficients.begin(), std::min(coefficients.size(), whole.size()), whole.begin());
  DesignMatrix(design).predictor(whole.data(), expected.data());
  lanes::exponentiate(expected);
  return expected;
}

}  // namespace panelboot
