#include "core/model/prediction.hpp"

#include <algorithm>

#include "core/kernels/exp_log.hpp"
#include "core/model/rows/design_matrix.hpp"

namespace panelboot {

Predictor::Predictor(const Design& design)
    : matrix_(std::make_unique<DesignMatrix>(design)),
      whole_(matrix_->layout().size),
      expected_(design.sample->rows()) {}

Predictor::~Predictor() = default;

const Doubles& Predictor::expected_counts(std::span<const double> coefficients) {
  const auto rest = std::copy_n(coefficients.begin(), std::min(coefficients.size(), whole_.size()),
                                whole_.begin());
  std::fill(rest, whole_.end(), 0.0);
  matrix_->predictor(whole_.data(), expected_.data());
  lanes::exponentiate(expected_);
  return expected_;
}

}  // namespace panelboot
