#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/fusion/protocol.hpp"
#include "core/model/sample.hpp"

namespace panelboot::fusion {

// Arrays here are [year][area], over the protocol's first to last year.

struct Control {
  std::vector<double> values;
  bool by_cell = false;  // no area's value changes within an epoch
};

// Each area's count and exposure, summed over the years before each row's.
struct History {
  std::vector<double> count;
  std::vector<double> exposure;
};

// An area's score in one vintage.
struct AreaScore {
  double score = 0;
  int area = 0;
  int first_year = 0;
};

struct FeatureScores {
  std::vector<double> score;
  std::vector<double> vintage;
  std::vector<double> is_new;         // 1 in an area's first year of a vintage, else 0
  std::vector<std::string> vintages;  // one empty label for a feature without vintages
  // By vintage, ascending: sorted once, so that no fit has to.
  std::vector<std::vector<AreaScore>> ranked;
  std::vector<double> pooled;  // the distinct scores of all vintages, ascending
  std::vector<int> rank;       // of each row's score among those
};

// The cohort, arranged for refitting.
struct Panel {
  Panel(Protocol study_protocol, const Cohort& cohort);

  // For a resample with these copies of each region.
  Sample training_sample(std::span<const int> region_copies, int training_years) const;
  // A later year takes the last training year's effect.
  Sample assessed_sample(std::span<const int> region_copies, int year, int training_years) const;

  Protocol protocol;
  int regions = 0;
  int years = 0;
  std::vector<int> region_of_area;
  std::vector<int> epoch_of_year;  // a new one begins when any area's vintage changes
  Outcomes outcomes;
  History history;
  std::vector<Control> controls;
  std::vector<FeatureScores> features;
};

}  // namespace panelboot::fusion
