#pragma once

#include <array>

#include "core/kernels/symmetric_matrix.hpp"

namespace panelboot {

// A symmetric matrix H under the sweep operator of stepwise regression. With S the swept variables
// and U the others, it holds
//
//     [ -inv(H_SS)         inv(H_SS) H_SU              ]
//     [  H_US inv(H_SS)    H_UU - H_US inv(H_SS) H_SU  ]
//
// so a variable enters or leaves in one rank-one update, and one product gives both a Newton step
// for S and the slopes that it leaves on U. An update skips rows that it cannot change, so a large
// factor, whose own block is diagonal, is best swept first.
class SweptMatrix {
 public:
  // A variable whose pivot is at most `tolerance` times its diagonal is aliased, and is not swept.
  SweptMatrix(int size, double tolerance);

  // Replaces H by what `fill` writes into the matrix, with nothing swept.
  template <class Fill>
  void assign(Fill fill) {
    fill(matrix_);
    restart();
  }

  bool swept(int j) const { return swept_[j] != 0; }
  const double* swept_mask() const { return swept_.data(); }  // padded, 1 or 0
  bool aliased(int j) const { return !(pivot(j) > least_pivot_[j]); }

  // Returns false, and changes nothing, if the variable is aliased.
  bool sweep(int j);
  void unsweep(int j);

  // The matrix as it now stands times a vector. Both vectors are padded.
  void times(const double* vector, double* product);
  // The same straight after a sweep, for a vector that is 0 but for the swept variable's weight.
  void last_swept_times(double weight, double* product) const;

 private:
  // The matrix less row row' * inverse. Several wait, to be applied in one pass.
  struct Update {
    Doubles row;
    double inverse = 0;
  };
  static constexpr int kMostWaiting = 3;  // which fill the registers

  void restart();
  double pivot(int j) const;
  void pivot_on(int j, double own, double sign);
  template <int Count>
  void apply_updates();

  double tolerance_;
  SymmetricMatrix matrix_;
  Doubles least_pivot_;
  Doubles swept_;
  std::array<Update, kMostWaiting> updates_;
  int waiting_ = 0;
};

}  // namespace panelboot
