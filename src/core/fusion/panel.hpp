#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "core/fusion/protocol.hpp"
#include "core/model/sample.hpp"

namespace panelboot::fusion {

// Arrays here are [year][area], over the protocol's first to last year. Where an area has no
// row in a year, its count is missing.

struct Control {
  std::vector<double> values;
  bool by_cell = false;  // no area's value changes within an epoch
};

// Each area's count and exposure, summed over the years before each row's.
struct History {
  std::vector<double> count;
  std::vector<double> exposure;
};

// An area's score in one vintage; or in one year of it, for a feature that changes by year.
struct AreaScore {
  double score = 0;
  int area = 0;
  int first_year = 0;
};

struct FeatureScores {
  std::vector<double> score;
  std::vector<double> vintage;
  std::vector<std::string> vintages;  // one empty label for a feature without vintages
  // By vintage, ascending: sorted once, so that no fit has to.
  std::vector<std::vector<AreaScore>> ranked;
  std::vector<double> pooled;  // the distinct scores of all vintages, ascending
  std::vector<double> rank;    // of each row's score among those
};

// The cohort, arranged for refitting.
struct Panel {
  Panel(Protocol study_protocol, const Cohort& cohort);

  bool has_row(int year, int area) const {
    return !std::isnan(outcomes.count[year * outcomes.areas + area]);
  }
  bool has_rows(int year, int region) const { return rows_of_region[year * regions + region] > 0; }
  // The last year before this one in which any area has a row; -1 if there is none.
  int last_year_before(int year) const;

  Protocol protocol;  // with an indicator for each level of a categorical control
  int regions = 0;
  int groups = 0;  // that the geographic folds hold out; regions are dealt into them in turn
  int years = 0;
  std::vector<int> region_of_area;
  std::vector<int> rows_of_region;  // [year][region]
  std::vector<int> epoch_of_year;   // a new one begins when any area's score or vintage changes
  Outcomes outcomes;
  History history;
  std::vector<Control> controls;
  std::vector<FeatureScores> features;
};

}  // namespace panelboot::fusion
