#include "core/model/swept_matrix.hpp"

#include <algorithm>

#include "core/model/lanes.hpp"

namespace panelboot {

using namespace lanes;

SweptMatrix::SweptMatrix(int size, double tolerance)
    : tolerance_(tolerance),
      matrix_(size),
      least_pivot_(size),
      pivot_row_(matrix_.stride()),
      swept_(size) {}

void SweptMatrix::restart() {
  for (int j = 0; j < matrix_.size(); ++j) least_pivot_[j] = tolerance_ * matrix_[j][j];
  std::ranges::fill(swept_, 0);
}

bool SweptMatrix::sweep(int j) {
  if (aliased(j)) return false;
  pivot_on(j, 1);
  swept_[j] = 1;
  return true;
}

void SweptMatrix::unsweep(int j) {
  pivot_on(j, -1);
  swept_[j] = 0;
}

void SweptMatrix::pivot_on(int j, double sign) {
  const int stride = matrix_.stride();
  double* values = matrix_[0];
  double* pivot_row = pivot_row_.data();
  for (int k = 0; k < stride; k += kLanes) store(pivot_row + k, load(values + j * stride + k));
  const double inverse = 1 / pivot_row[j];
  for (int i = 0; i < stride; i += kLanes) {
    const Lanes share = load(pivot_row + i) * inverse;
    double* rows = values + i * stride;
    for (int k = 0; k < stride; k += kLanes) {
      const Lanes pivots = load(pivot_row + k);
#pragma GCC unroll 4
      for (int l = 0; l < kLanes; ++l) add(rows + l * stride + k, -share[l] * pivots);
    }
  }
  for (int i = 0; i < stride; i += kLanes) {
    const Lanes share = load(pivot_row + i) * (sign * inverse);
    store(values + j * stride + i, share);
#pragma GCC unroll 4
    for (int l = 0; l < kLanes; ++l) values[(i + l) * stride + j] = share[l];
  }
  values[j * stride + j] = -inverse;
}

void SweptMatrix::times_swept(const double* weights, double* product) const {
  const int stride = matrix_.stride();
  std::fill_n(product, stride, 0);
  for (int j = 0; j < matrix_.size(); ++j) {
    const double weight = weights[j];
    if (!swept(j) || weight == 0) continue;
    const double* row = matrix_[j];
    for (int k = 0; k < stride; k += kLanes) add(product + k, weight * load(row + k));
  }
}

}  // namespace panelboot
