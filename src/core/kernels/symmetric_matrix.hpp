#pragma once

#include <algorithm>

#include "core/kernels/doubles.hpp"

namespace panelboot {

// The lower triangle, by rows. Row i has room for padded(i + 1) elements, and rows of zeros pad
// the matrix to a multiple of kQuad.
class SymmetricMatrix {
 public:
  explicit SymmetricMatrix(int size) : size_(size), values_(start(padded(size))) {}

  int size() const { return size_; }
  double* operator[](int row) { return values_.data() + start(row); }
  const double* operator[](int row) const { return values_.data() + start(row); }
  double& operator()(int i, int j) { return (*this)[std::max(i, j)][std::min(i, j)]; }
  void clear() { std::ranges::fill(values_, 0.0); }

 private:
  static unsigned start(unsigned row) {
    const unsigned above = row / kQuad * kQuad;
    return (above / 2 + row - above) * (above + kQuad);
  }

  int size_;
  Doubles values_;
};

}  // namespace panelboot
