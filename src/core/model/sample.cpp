#include "core/model/sample.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/kernels/exp_log.hpp"

namespace panelboot {
namespace {

void take(const double* from, std::span<const int> places, double* to) {
  for (std::size_t i = 0; i < places.size(); i += kLanes) {
    lanes::store(to + i, lanes::gather(from, &places[i]));
  }
}

}  // namespace

Sample::Sample(const Outcomes& outcomes, std::span<const double> area_copies,
               std::vector<SampleYear> sample_years)
    : source_areas(outcomes.areas), areas(source_areas), years(std::move(sample_years)) {
  int kept = 0;
  for (int area = 0; area < source_areas; ++area) {
    areas[kept] = area;
    kept += area_copies[area] > 0 ? 1 : 0;
  }
  keep_areas(kept);
  count = rows_of(outcomes.count);
  if (std::isnan(lanes::total(rows(), count.data()))) find_absent_rows(outcomes);
  reweigh(area_copies);

  exposure = rows_of(outcomes.exposure);
  log_exposure.resize(rows());
  for (int i = 0, end = rows(); i < end; i += kLanes) {
    lanes::store(&log_exposure[i], lanes::log(lanes::load(&exposure[i])));
  }
}

Sample::Sample(const Outcomes& outcomes, std::span<const int> area_copies,
               std::vector<SampleYear> sample_years)
    : Sample(outcomes, std::vector<double>(area_copies.begin(), area_copies.end()),
             std::move(sample_years)) {}

// Padding repeats a real area, so that it is finite wherever the real rows are.
void Sample::keep_areas(int kept) {
  distinct_areas = kept;
  areas.resize(kept);
  areas.resize(padded(kept, kRowGroup), kept > 0 ? areas.front() : 0);
}

void Sample::find_absent_rows(const Outcomes& outcomes) {
  const auto has_row = [&](std::size_t t, int a) {
    return !std::isnan(outcomes.count[own_row(t, a)]);
  };
  const auto first_year = [&](int a) {
    std::size_t t = 0;
    while (t < years.size() && !has_row(t, a)) ++t;
    return t;
  };
  int kept = 0;
  for (int a = 0; a < distinct_areas; ++a) {
    if (first_year(a) < years.size()) areas[kept++] = areas[a];
  }
  keep_areas(kept);

  source_rows_.resize(rows());
  source_cells_.resize(cells());
  count.resize(rows());
  for (int a = 0; a < width(); ++a) {
    const int stand_in = own_row(first_year(a), a);
    for (int cell = a; cell < cells(); cell += width()) source_cells_[cell] = stand_in;
    for (std::size_t t = years.size(); t-- > 0;) {
      const int row = has_row(t, a) ? own_row(t, a) : stand_in;
      source_rows_[t * width() + a] = row;
      count[t * width() + a] = a < distinct_areas && has_row(t, a) ? outcomes.count[row] : 0;
      if (has_row(t, a)) source_cells_[years[t].epoch * width() + a] = row;
    }
  }
}

void Sample::reweigh(std::span<const double> area_copies) {
  copies.resize(width());
  take(area_copies.data(), areas, copies.data());
  std::fill(copies.begin() + distinct_areas, copies.end(), 0.0);
  row_copies_.resize(ragged() ? rows() : 0);
  for (std::size_t t = 0, row = 0; ragged() && t < years.size(); ++t) {
    for (int a = 0; a < width(); ++a, ++row) {
      row_copies_[row] = source_rows_[row] == own_row(t, a) ? copies[a] : 0;
    }
  }
  if (years.size() > 1) cell_copies_ = sums_by_cell([&](int first) { return row_copies(first); });
  weight = lanes::total(cells(), cell_copies());
}

void Sample::add_to(double* by_area, const double* values) const {
  for (long a = 0, end = width(); a < end; a += kLanes)
    lanes::add(by_area + a, lanes::load(values + a));
}

Doubles Sample::rows_of(std::span<const double> source) const {
  Doubles values(rows());
  take(source.data(), source_rows_, values.data());
  for (std::size_t t = 0; !ragged() && t < years.size(); ++t) {
    take(source.data() + years[t].source * source_areas, areas, values.data() + t * width());
  }
  return values;
}

Doubles Sample::cells_of(std::span<const double> source) const {
  Doubles values(cells());
  take(source.data(), source_cells_, values.data());
  for (std::size_t t = 0; !ragged() && t < years.size(); ++t) {
    if (t > 0 && years[t].epoch == years[t - 1].epoch) continue;
    take(source.data() + years[t].source * source_areas, areas,
         values.data() + years[t].epoch * width());
  }
  return values;
}

double Sample::total(const Doubles& by_row) const {
  double sum = 0;
  for (int year = 0; year < rows(); year += width()) {
    sum += lanes::dot(width(), row_copies(year), &by_row[year]);
  }
  return sum;
}

}  // namespace panelboot
