#include "core/kernels/swept_matrix.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/kernels/lanes.hpp"

namespace panelboot {

using namespace lanes;

SweptMatrix::SweptMatrix(int size, double tolerance)
    : tolerance_(tolerance), matrix_(size), least_pivot_(size), swept_(padded(size)) {
  for (Update& update : updates_) update.row.resize(padded(size));
}

void SweptMatrix::restart() {
  // The blocks on the diagonal are kept whole, so that every block is treated alike.
  for (int i = 0; i < matrix_.size(); i += kLanes) {
    double* block = matrix_[i] + i;
    const int length = i + kLanes;
    for (int l = 0; l < kLanes; ++l) {
      for (int k = 0; k < l; ++k) block[k * length + l] = block[l * length + k];
      if (i + l < matrix_.size()) least_pivot_[i + l] = tolerance_ * block[l * length + l];
    }
  }
  std::ranges::fill(swept_, 0.0);
  waiting_ = 0;
}

double SweptMatrix::pivot(int j) const {
  double value = matrix_[j][j];
  for (const auto& [row, inverse] : std::span(updates_).first(waiting_)) {
    value -= row[j] * inverse * row[j];
  }
  return value;
}

bool SweptMatrix::sweep(int j) {
  const double own = pivot(j);
  if (!(own > least_pivot_[j])) return false;
  pivot_on(j, own, 1);
  swept_[j] = 1;
  return true;
}

void SweptMatrix::unsweep(int j) {
  pivot_on(j, pivot(j), -1);
  swept_[j] = 0;
}

// With row and column j taken out and zeroed, the whole sweep is one rank-one update.
void SweptMatrix::pivot_on(int j, double own, double sign) {
  if (waiting_ == kMostWaiting) apply_updates<kMostWaiting>();
  const long size = padded(matrix_.size());
  const long own_block = j & -kLanes;
  updates_[waiting_].inverse = 1 / own;
  double* taken = updates_[waiting_].row.data();
  double* row = matrix_[j];
  for (long k = 0; k < own_block; k += kLanes) {
    store(taken + k, load(row + k));
    store(row + k, Lanes{});
  }
  double* column = matrix_[own_block] + j;
  for (long i = own_block; i < size; i += kLanes) {
    const long length = i + kLanes;
    const auto take = [&](int l) { return std::exchange(column[l * length], 0); };
    store(taken + i, Lanes{take(0), take(1), take(2), take(3)});
    column += kLanes * length;
  }
  store(row + own_block, Lanes{});

  const auto is_own = kLaneNumbers == all(j - own_block);
  const auto set_own = [&](double* values, double value) {
    store(values + own_block, is_own ? all(value) : load(values + own_block));
  };
  for (Update& update : std::span(updates_).first(waiting_++)) {
    double* earlier = update.row.data();
    const double share = -earlier[j] * update.inverse;
    for (long k = 0; k < size; k += kLanes) add(taken + k, share, load(earlier + k));
    set_own(earlier, 0);
  }
  set_own(taken, -sign);
}

template <int Count>
void SweptMatrix::apply_updates() {
  if (waiting_ < Count) {
    if constexpr (Count > 1) apply_updates<Count - 1>();
    return;
  }
  std::array<const double*, Count> taken{};
  for (int u = 0; u < Count; ++u) taken[u] = updates_[u].row.data();
  double* rows = matrix_[0];
  for (long i = 0, size = padded(matrix_.size()); i < size; i += kLanes) {
    const long length = i + kLanes;
    std::array<Lanes, Count> shares;
    Lanes together{};
    for (int u = 0; u < Count; ++u) {
      shares[u] = load(taken[u] + i) * -updates_[u].inverse;
      together += abs(shares[u]);
    }
    for (long k = any(together != 0) ? 0 : length; k < length; k += kLanes) {
      std::array<Lanes, Count> own;
      for (int u = 0; u < Count; ++u) own[u] = load(taken[u] + k);
      for (int l = 0; l < kLanes; ++l) {
        Lanes values = load(rows + l * length + k);
        for (int u = 0; u < Count; ++u) values = mul_add(shares[u][l], own[u], values);
        store(rows + l * length + k, values);
      }
    }
    rows += kLanes * length;
  }
  waiting_ = 0;
}

void SweptMatrix::last_swept_times(double weight, double* product) const {
  const auto& [row, inverse] = updates_[waiting_ - 1];
  const double scale = weight * inverse;
  for (std::size_t k = 0; k < row.size(); k += kLanes) store(product + k, scale * load(&row[k]));
}

void SweptMatrix::times(const double* vector, double* product) {
  apply_updates<kMostWaiting>();
  const double* rows = matrix_[0];
  for (long i = 0, size = padded(matrix_.size()); i < size; i += kLanes) {
    const long length = i + kLanes;
    const Lanes own = load(vector + i);
    std::array<Lanes, kLanes> sums{};
    for (int l = 0; l < kLanes; ++l) sums[l] = load(rows + l * length + i) * own;
    for (long k = 0; k < i; k += kLanes) {
      Lanes mirrored = load(product + k);
      for (int l = 0; l < kLanes; ++l) {
        const Lanes values = load(rows + l * length + k);
        sums[l] = mul_add(values, load(vector + k), sums[l]);
        mirrored = mul_add(values, own[l], mirrored);
      }
      store(product + k, mirrored);
    }
    store(product + i, sum_each(sums));
    rows += kLanes * length;
  }
}

}  // namespace panelboot
