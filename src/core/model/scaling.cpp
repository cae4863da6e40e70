#include "core/model/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/lanes.hpp"

namespace panelboot {
namespace {

template <class Term>
double training_mean(const Sample& training, const Column& column, Term term) {
  using namespace lanes;
  const long length = column.by_cell ? training.cells() : training.width();
  const long end = column.by_cell ? length : training.rows();
  double sum = 0;
  for (long first = 0; first < end; first += length) {
    const double* values = &column.values[first];
    const double* copies = column.by_cell ? training.cell_copies() : training.row_copies(first);
    sum += total(length, [=](long i) { return load(copies + i) * term(load(values + i)); });
  }
  return sum / training.weight;
}

// In units of 1 / shrink, a power of two.
Scaling moments(const Sample& training, const Column& column, double shrink) {
  // Measured from the first value, a constant column's mean is exact and its deviation 0.
  const double first = shrink * column.values.front();
  const double mean =
      first + training_mean(training, column, [=](Lanes x) { return shrink * x - first; });
  const double deviation = std::sqrt(training_mean(
      training, column, [=](Lanes x) { return (shrink * x - mean) * (shrink * x - mean); }));
  // A derived column can be constant but for its rounding, which must not be scaled up to signal.
  return {mean / shrink, deviation <= 0x1p-48 * std::abs(mean) ? 0 : deviation / shrink};
}

}  // namespace

void Scaling::standardise(std::span<double> values) const {
  const double centre = mean;
  const double scale = dropped() ? 0 : 1 / deviation;
  std::size_t i = 0;
  for (; i + kLanes <= values.size(); i += kLanes) {
    lanes::store(&values[i], (lanes::load(&values[i]) - centre) * scale);
  }
  for (; i < values.size(); ++i) values[i] = (values[i] - centre) * scale;
}

Scaling learn_scaling(const Sample& training, const Column& column) {
  if (column.values.empty()) return {};
  const Scaling plain = moments(training, column, 1);
  if (plain.deviation > 1e-140 && plain.deviation < 1e140) return plain;
  // The squares may have overflowed or vanished.
  double largest = 0;
  for (const double value : column.values) largest = std::max(largest, std::abs(value));
  return moments(training, column, std::ldexp(1, -std::clamp(std::ilogb(largest), -1000, 1000)));
}

}  // namespace panelboot
