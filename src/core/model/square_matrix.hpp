#pragma once

#include "core/model/doubles.hpp"

namespace panelboot {

// Row-major, and padded with zeros to a multiple of kLanes both ways.
class SquareMatrix {
 public:
  explicit SquareMatrix(int size)
      : size_(size), stride_(padded(size)), values_(stride_ * stride_) {}

  int size() const { return size_; }
  int stride() const { return stride_; }
  double* operator[](int row) { return values_.data() + row * stride_; }
  const double* operator[](int row) const { return values_.data() + row * stride_; }
  void clear() { values_.assign(values_.size(), 0); }

 private:
  int size_;
  int stride_;
  Doubles values_;
};

}  // namespace panelboot
