#include "studies/common/fit_record.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "io/archive/seal.hpp"

namespace panelboot {
namespace {

const Texts kNames{"intercept"};

Fit broken_fit(double not_a_number) {
  Fit fit{.coefficients = {not_a_number}, .alpha = 0.5};
  fit.attempts.push_back({Solver::newton, Termination::not_finite, 3, 4, 1.5, not_a_number});
  return fit;
}

std::vector<double> cells_of(Fit fit) {
  std::vector<double> cells(20, kMissing);
  Row row = Row::writing(cells);
  transfer(row, fit, kNames);
  return cells;
}

TEST(FitRecord, KeepsAnAttemptWhoseGradientIsNotANumber) {
  const std::vector<double> cells = cells_of(broken_fit(kMissing));
  Row row = Row::reading(cells);
  Fit read;
  transfer(row, read, kNames);
  ASSERT_EQ(read.attempts.size(), 1);
  EXPECT_EQ(read.attempts[0].termination, Termination::not_finite);
  EXPECT_EQ(read.attempts[0].evaluations, 4);
  EXPECT_TRUE(std::isnan(read.attempts[0].projected_gradient));
}

// Which NaN an operation gives depends on the order of its operands, and so on the instructions.
TEST(FitRecord, HasTheSameBitsWhateverTheSignOfANan) {
  EXPECT_TRUE(same_bits(cells_of(broken_fit(kMissing)), cells_of(broken_fit(-kMissing))));
  double digest = 0;
  double other = 0;
  add_to_digest(digest, broken_fit(kMissing));
  add_to_digest(other, broken_fit(-kMissing));
  EXPECT_EQ(digest, other);
}

}  // namespace
}  // namespace panelboot
