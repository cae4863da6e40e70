#pragma once

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "core/model/sample.hpp"

namespace panelboot {

// The gamma-function terms of the NB2 likelihood, summed over rows. They depend on the counts and
// on alpha alone and are analytic in log(alpha), so they are computed once at the Chebyshev nodes
// of each unit interval visited, and interpolated to rounding error. Results do not depend on
// which intervals were visited before.
class CountTerms {
 public:
  // With G = sum over j < y of log(1 + j * alpha), and derivatives in log(alpha):
  struct Values {
    double value;      // y * log((1 + alpha * y) / y) - G + log(y!)
    double slope;      // y - G'
    double curvature;  // -G''
  };

  CountTerms() = default;
  explicit CountTerms(const Sample& sample);
  // A weighted sum of parts, which must outlive it. Resamples share each region's work this way.
  explicit CountTerms(std::vector<std::pair<CountTerms*, double>> parts)
      : parts_(std::move(parts)) {}

  Values at(double log_alpha);

 private:
  static constexpr int kNodes = 16;
  static constexpr int kSmall = 16;  // beyond this count, Stirling's series is exact to rounding
  using Nodes = std::array<double, kNodes>;
  using Piece = std::array<Nodes, 3>;

  const Piece& piece(int start);
  void add_own_counts(int start, Piece& piece) const;

  std::array<double, kSmall + 1> small_{};        // rows by count
  std::vector<std::pair<double, double>> large_;  // count and copies
  double constant_ = 0;
  std::vector<std::pair<CountTerms*, double>> parts_;
  std::map<int, Piece> pieces_;
};

}  // namespace panelboot
