#pragma once

#include <span>
#include <vector>

#include "core/kernels/doubles.hpp"

namespace panelboot {

struct SampleYear {
  int source = 0;  // the year's place in the arrays that rows are taken from
  int effect = 0;  // the training year whose effect it takes
  int epoch = 0;   // consecutive years share an epoch while no area-level value changes
};

// The counts and exposures that samples are taken from, each as [year][area]. A row whose count is
// kMissing is absent: nothing else of it is ever read.
struct Outcomes {
  int areas = 0;
  std::vector<double> count;
  std::vector<double> exposure;  // in the protocol's unit
};

// Some areas, each with a weight (its number of copies, whole or not), in some years. Arrays over
// rows are [year][area] and those over cells are [epoch][area]. Both are padded with areas of no
// weight. An absent row has no weight and no events, and repeats the other values of a present row
// of its area, so that whatever is computed from them is finite.
struct Sample {
  // `area_copies` has an element for every area of `outcomes`. Areas with no weight, or no row in
  // these years, are left out.
  Sample(const Outcomes& outcomes, std::span<const double> area_copies,
         std::vector<SampleYear> sample_years);
  Sample(const Outcomes& outcomes, std::span<const int> area_copies,
         std::vector<SampleYear> sample_years);

  // Gives the same rows other weights, none of them 0.
  void reweigh(std::span<const double> area_copies);

  int width() const { return static_cast<int>(areas.size()); }
  int epochs() const { return years.back().epoch + 1; }
  int rows() const { return width() * static_cast<int>(years.size()); }
  int cells() const { return width() * epochs(); }

  bool ragged() const { return !source_rows_.empty(); }
  // The weights of the year whose rows start at `first_row`: `copies`, but 0 where absent.
  const double* row_copies(int first_row) const {
    return ragged() ? &row_copies_[first_row] : copies.data();
  }
  // Those weights, summed over each cell's rows.
  const double* cell_copies() const {
    return years.size() == 1 ? row_copies(0) : cell_copies_.data();
  }
  // False for padding too.
  bool present(int row) const { return (ragged() ? row_copies_[row] : copies[row % width()]) > 0; }

  // The sample's rows, or cells, of an array over all years and areas. A cell takes the value of
  // its first present row.
  Doubles rows_of(std::span<const double> source) const;
  Doubles cells_of(std::span<const double> source) const;
  // Each cell's sum of a vector over the rows, which gives a year's values from its first row.
  template <class Rows>
  Doubles sums_by_cell(Rows of_year) const {
    Doubles sums(cells(), 0.0);
    for (int t = 0; t < std::ssize(years); ++t)
      add_to(&sums[years[t].epoch * width()], of_year(t * width()));
    return sums;
  }
  // The sum over the sample's rows, copies counted.
  double total(const Doubles& by_row) const;

  int source_areas = 0;
  int distinct_areas = 0;  // the rest of `areas` is padding
  Pooled<int> areas;
  std::vector<SampleYear> years;
  Doubles copies;     // by area
  double weight = 0;  // the number of rows, copies counted
  Doubles count;
  Doubles exposure;
  Doubles log_exposure;

 private:
  void keep_areas(int kept);
  void find_absent_rows(const Outcomes& outcomes);
  void add_to(double* by_area, const double* values) const;
  int own_row(std::size_t t, int a) const { return years[t].source * source_areas + areas[a]; }

  // All three are empty unless a row is absent.
  Pooled<int> source_rows_;
  Pooled<int> source_cells_;
  Doubles row_copies_;

  Doubles cell_copies_;  // empty if the cells are the rows
};

}  // namespace panelboot
