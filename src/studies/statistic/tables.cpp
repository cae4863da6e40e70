#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "studies/statistic/outputs.hpp"

namespace panelboot::statistic {
namespace {

std::string status_word(Status status) {
  if (status == Status::missing) return "missing";
  return status == Status::complete ? "complete" : "failed";
}

Table estimates_table(const Results& results) {
  const Subject& subject = results.subject;
  Table table{
      {"name", "value", "standard_error", "bias", "interval", "level", "lower", "upper", "reason"}};
  if (subject.log_rate_ratios) {
    table.columns.insert(table.columns.end(),
                         {"rate_ratio", "rate_ratio_lower", "rate_ratio_upper"});
  }
  for (std::size_t i = 0; i < subject.names.size(); ++i) {
    const Estimate& estimate = results.estimates[i];
    const auto intervals = estimate.intervals();
    for (std::size_t k = 0; k < intervals.size(); ++k) {
      const auto [lower, upper] = intervals[k].ends;
      auto& row = table.rows.emplace_back();
      row = {subject.names[i],
             estimate.value,
             estimate.standard_error,
             estimate.bias,
             std::string(kIntervalNames[k]),
             subject.bootstrap.level,
             lower,
             upper,
             std::string(intervals[k].reason)};
      if (subject.log_rate_ratios) {
        row.insert(row.end(), {std::exp(estimate.value), std::exp(lower), std::exp(upper)});
      }
    }
  }
  return table;
}

// With `probability`, of the exact bootstrap.
Table samples_table(const Texts& names, Samples samples, std::vector<double> probability = {}) {
  Table table{{"replicate", "status"}};
  if (!probability.empty()) table.columns.emplace_back("resample_probability");
  table.columns.append_range(names);
  table.more_rows = [samples = std::move(samples),
                     probability = std::move(probability)](const Table::RowWriter& write) {
    std::vector<Cell> row;
    for (std::int64_t i = 0; i < samples.planned(); ++i) {
      row = {static_cast<double>(i), status_word(samples.status[i])};
      if (!probability.empty()) row.emplace_back(probability[i]);
      for (const auto& values : samples.values) row.emplace_back(values[i]);
      write(row);
    }
  };
  return table;
}

Table influence_table(const Results& results) {
  const Subject& subject = results.subject;
  Table table{{"cluster", "name", "value_without", "influence"}};
  for (std::size_t i = 0; i < subject.names.size(); ++i) {
    const std::vector<double> changes = results.influence_on(i);
    for (std::size_t g = 0; g < changes.size(); ++g) {
      table.rows.push_back(
          {subject.clusters[g], subject.names[i], results.left_out.values[i][g], changes[g]});
    }
  }
  return table;
}

Table failures_table(const Results& results) {
  Table table{{"stage", "replicate", "cluster_left_out", "message"}};
  const auto add = [&](const std::string& stage, const Samples& samples) {
    for (const auto& [index, message] : samples.failures) {
      table.rows.push_back({stage, static_cast<double>(index),
                            stage == kJackknifeStage ? results.subject.clusters[index] : "",
                            message});
    }
  };
  add(kDrawsStage, results.draws);
  add(kJackknifeStage, results.left_out);
  add(kExactStage, results.exact);
  return table;
}

}  // namespace

std::map<std::string, Table> tables(const Results& results) {
  const Texts& names = results.subject.names;
  std::map<std::string, Table> made;
  made["estimates.csv"] = estimates_table(results);
  made["replicates.csv"] = samples_table(names, results.draws);
  made["influence.csv"] = influence_table(results);
  made["failures.csv"] = failures_table(results);
  if (results.exact.planned() > 0) {
    made["exact.csv"] = samples_table(names, results.exact, results.probability);
  }
  return made;
}

}  // namespace panelboot::statistic
