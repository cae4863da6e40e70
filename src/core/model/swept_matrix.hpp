#pragma once

#include <vector>

#include "core/model/square_matrix.hpp"

namespace panelboot {

// A symmetric matrix H under the sweep operator of stepwise regression. With S the swept variables
// and U the others, it holds
//
//     [ -inv(H_SS)         inv(H_SS) H_SU              ]
//     [  H_US inv(H_SS)    H_UU - H_US inv(H_SS) H_SU  ]
//
// so a variable enters or leaves in one rank-one update, and one product gives both a Newton step
// for S and the slopes that it leaves on U.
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

  const double* operator[](int row) const { return matrix_[row]; }
  bool swept(int j) const { return swept_[j] != 0; }
  bool aliased(int j) const { return !(matrix_[j][j] > least_pivot_[j]); }

  // Returns false, and changes nothing, if the variable is aliased.
  bool sweep(int j);
  void unsweep(int j);

  // The sum over swept j of row j times weights[j]. `product` is padded.
  void times_swept(const double* weights, double* product) const;

 private:
  void restart();
  void pivot_on(int j, double sign);

  double tolerance_;
  SquareMatrix matrix_;
  Doubles least_pivot_;
  Doubles pivot_row_;
  std::vector<char> swept_;
};

}  // namespace panelboot
