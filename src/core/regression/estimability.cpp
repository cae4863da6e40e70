#include "core/regression/estimability.hpp"

#include <Eigen/Core>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "core/model/rows/absorbed_factor.hpp"
#include "core/model/rows/design_matrix.hpp"

namespace panelboot::regression {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// Above the rounding of sums over millions of rows.
constexpr double kRelativePivot = 1e-9;
// A change in a log mean that is only rounding. No column exceeds 1.
constexpr double kNoChange = 1e-7;

// The shortest r = Z (1 + m) over m >= 0, by Lawson and Hanson's non-negative least squares. At
// that point Z' r >= 0, and its sum is |r|^2: so r is 0, or else moves some rows, all the same way.
VectorXd one_way_move(const MatrixXd& z) {
  const VectorXd start = z.rowwise().sum();
  VectorXd r = start;
  std::vector<Eigen::Index> active;
  VectorXd m;
  for (Eigen::Index step = 0; step < 100 * z.rows(); ++step) {
    Eigen::Index worst = 0;
    if ((z.transpose() * r).minCoeff(&worst) > -kNoChange / 100) break;
    active.push_back(worst);
    m.conservativeResizeLike(VectorXd::Zero(m.size() + 1));
    while (!active.empty()) {
      const VectorXd best = z(Eigen::indexing::all, active).colPivHouseholderQr().solve(-start);
      Eigen::Index blocking = 0;
      const VectorXd room = (best.array() < 0).select(m.array() / (m - best).array(), 1);
      const double length = room.minCoeff(&blocking);
      m += length * (best - m);
      if (length == 1) break;
      active[blocking] = active.back();
      active.pop_back();
      m[blocking] = m[m.size() - 1];
      m.conservativeResize(m.size() - 1);
    }
    r = start + z(Eigen::indexing::all, active) * m;
  }
  return r;
}

}  // namespace

Dependencies::Dependencies(const Design& design, const Doubles& weights)
    : design_(design), weights_(weights), gram_(design.coefficients(), kRelativePivot) {
  gram_.assign([&](SymmetricMatrix& gram) {
    DesignMatrix(design).gram(weights.data(), {}, gram);
    AbsorbedFactor(design).eliminate(weights.data(), gram);
  });
  CoefficientLayout layout = design.layout();
  layout.factors.push_back(layout.columns);
  for (const Block& block : layout.factors) {
    for (int j = block.first; j < block.end(); ++j) {
      if (!gram_.sweep(j)) aliased_.push_back(j);
    }
  }
}

Doubles Dependencies::residual(int coefficient) {
  Doubles unit(padded(design_.coefficients()), 0.0);
  Doubles combination(unit.size());
  unit[coefficient] = -1;
  gram_.times(unit.data(), combination.data());
  for (std::size_t j = 0; j < unit.size(); ++j) combination[j] *= gram_.swept_mask()[j];
  combination[coefficient] = 1;

  const Sample& sample = *design_.sample;
  Doubles by_row(sample.rows());
  DesignMatrix(design_).predictor(combination.data(), by_row.data());
  int first = 0;
  for (const int end : design_.absorbed) {
    int known = first;
    while (weights_[known] == 0) ++known;
    const double level = by_row[known] - sample.log_exposure[known];
    for (; first < end; ++first) by_row[first] -= sample.log_exposure[first] + level;
  }
  return by_row;
}

std::vector<int> separated_rows(const Sample& sample, std::span<const Doubles> directions) {
  std::vector<int> rows;
  for (int i = 0; i < sample.distinct_areas; ++i) {
    const auto moves = [i](const Doubles& change) { return std::abs(change[i]) > kNoChange; };
    if (sample.count[i] == 0 && std::ranges::any_of(directions, moves)) rows.push_back(i);
  }
  if (rows.empty()) return rows;
  MatrixXd z(directions.size(), rows.size());
  for (Eigen::Index k = 0; k < z.rows(); ++k) {
    for (Eigen::Index i = 0; i < z.cols(); ++i) {
      const double change = directions[k][rows[i]];
      z(k, i) = std::abs(change) > kNoChange ? change : 0;
    }
  }
  z.colwise().normalize();
  Eigen::setCpuCacheSizes(32 << 10, 256 << 10, 2 << 20);  // the same bits on any processor
  const VectorXd moved = z.transpose() * one_way_move(z);
  const double least = kNoChange * std::max(1.0, moved.maxCoeff());
  std::vector<int> separated;
  for (Eigen::Index i = 0; i < moved.size(); ++i) {
    if (moved[i] > least) separated.push_back(rows[i]);
  }
  return separated;
}

}  // namespace panelboot::regression
