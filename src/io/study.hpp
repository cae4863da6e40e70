#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>

#include "io/archive/records.hpp"
#include "io/json.hpp"
#include "io/table.hpp"

namespace panelboot {

// What a study makes of its records, however many of them there are so far.
struct Findings {
  Json summary;
  std::map<std::string, Table> tables;     // by file name
  std::map<std::string, Numbers> results;  // in the shapes of Plan::results
  std::string digest;                      // the short table that ends a run
};

// A protocol and its cohort, as numbered tasks and rows of numbers. The first stage is "point";
// random draws are "replicates" and every distinct resample is "exact".
class Study {
 public:
  virtual ~Study() = default;

  // The study's stages, results and own datasets. Throws InputError for an extent it cannot run.
  virtual Plan plan(const Extent& extent) const = 0;

  // Fills `values`, which arrive all missing, from the task's inputs and earlier stages alone.
  virtual Failure compute(const std::string& stage, std::int64_t task, const Records& records,
                          std::span<double> values) = 0;

  // From the point stage alone; nothing if that is unfinished or gave no model.
  virtual std::optional<Json> frozen_model(const Records& records) const = 0;

  virtual Findings summarise(const Records& records) const = 0;

  // Every fit of one record, for a person to read. `index` is the replicate, or else the task.
  virtual std::string describe(const std::string& stage, std::int64_t index,
                               std::span<const double> values) const = 0;

  // For `check`: the folds, and what is likely to go wrong.
  virtual std::string preview() const = 0;
};

}  // namespace panelboot
