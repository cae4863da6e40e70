#pragma once

#include <memory>
#include <span>

#include "core/model/design.hpp"

namespace panelboot {

class DesignMatrix;

// The expected count of each row of a design's sample, under one fit after another. Coefficients
// may be those of a nested design, which lead this one's.
class Predictor {
 public:
  explicit Predictor(const Design& design);
  ~Predictor();

  const Doubles& expected_counts(std::span<const double> coefficients);

 private:
  std::unique_ptr<DesignMatrix> matrix_;
  Doubles whole_;
  Doubles expected_;
};

inline Doubles expected_counts(const Design& design, std::span<const double> coefficients) {
  return Predictor(design).expected_counts(coefficients);
}

}  // namespace panelboot
