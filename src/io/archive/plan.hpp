#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace panelboot {

struct Numbers {
  std::vector<std::size_t> shape;
  std::vector<double> values;  // row-major
};
using Texts = std::vector<std::string>;

// By path within the archive, such as "cohort/areas".
using Datasets = std::map<std::string, std::variant<Numbers, Texts>>;

// How much resampling has been asked for. In one directory it only grows.
struct Extent {
  std::int64_t replicates = 0;
  bool exact = false;
};

// Numbered tasks that each turn a row of inputs into a record. A larger extent only appends tasks.
struct Stage {
  std::string name;
  Texts input_columns;
  Numbers inputs;  // [task][input column]
  Texts columns;   // of a record's values
  Texts causes;    // the ways in which a task can fail
  // The replicates that the tasks stand for, `batch` to a task; 0 for a stage of point fits.
  std::int64_t replicates = 0;
  int batch = 1;
};

// All that decides an archive's bytes, short of the records themselves.
struct Plan {
  // What a resume must match, by the name that a refusal gives it ("protocol", "panel", ...).
  // A later plan may add a part, but never change or drop one.
  std::map<std::string, std::string> identity;
  Extent extent;
  Datasets datasets;
  std::vector<Stage> stages;  // run in this order
  // Datasets under "results/", by shape: missing until the summary fills them.
  std::map<std::string, std::vector<std::size_t>> results;
};

}  // namespace panelboot
