#include "studies/power/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace panelboot::power {
namespace {

// The trial's checks, and coverage.
std::vector<std::pair<std::string, Share>> shares(const Trial& trial, const Performance& of) {
  std::vector<std::pair<std::string, Share>> all;
  all.reserve(trial.checks.size() + 1);
  for (std::size_t k = 0; k < trial.checks.size(); ++k) {
    all.emplace_back(trial.checks[k].name, of.holds[k]);
  }
  all.emplace(all.begin() + trial.check("passed") + 1, "covers", of.covers);
  return all;
}

Texts heading(const Trial& trial, const Texts& more) {
  Texts columns{"effect", "scheme"};
  if (!trial.arms.front().scope.empty()) columns.emplace_back("scope");
  columns.append_range(more);
  return columns;
}

std::vector<Cell> row_of(double effect, const Arm& arm, std::initializer_list<Cell> more) {
  std::vector<Cell> row{effect, arm.scheme};
  if (!arm.scope.empty()) row.emplace_back(arm.scope);
  row.insert(row.end(), more);
  return row;
}

Json series_json(const Results& results, std::size_t effect, std::size_t arm) {
  const Trial& trial = results.trial;
  const auto& [verdicts, performance, blocking] = results.series[effect][arm];
  Json json{{"effect", trial.effects[effect]},
            {"simulations", verdicts.size()},
            {"without_estimate", performance.estimated.complement().count},
            {"mean", performance.mean},
            {"mean_standard_error", performance.mean_error},
            {"blocks_most", Json::array()}};
  for (const int gate : blocking) json["blocks_most"].push_back(trial.checks[gate].name);
  for (const auto& [name, share] : shares(trial, performance)) {
    json["checks"][name] = {{"share", share.value()}, {"standard_error", share.standard_error()}};
  }
  return json;
}

}  // namespace

double Trial::log_size(std::size_t effect) const {
  return ratios ? std::log(effects[effect]) : effects[effect];
}

std::size_t Trial::check(const std::string& name) const {
  return std::ranges::find(checks, name, &Check::name) - checks.begin();
}

void list_cells(Row row, const Trial& trial, std::vector<Verdict>& verdicts) {
  verdicts.resize(trial.arms.size());
  for (std::size_t a = 0; a < verdicts.size(); ++a) {
    const Arm& arm = trial.arms[a];
    Verdict& verdict = verdicts[a];
    verdict.holds.resize(trial.checks.size());
    row.group(arm.name(), [&] {
      row.cell("estimate", verdict.estimate);
      row.cell("lower", verdict.interval.lower);
      row.cell("upper", verdict.interval.upper);
      for (std::size_t k = 0; k < trial.checks.size(); ++k) {
        bool holds = verdict.holds[k];
        row.cell(trial.checks[k].name, holds);
        verdict.holds[k] = holds;
      }
    });
  }
}

void Results::read(const Records& records) {
  const std::int64_t effects = std::ssize(trial.effects);
  planned = records.tasks(kSimulationsStage) / effects;
  done.resize(effects);
  series.assign(effects, std::vector<Series>(trial.arms.size()));
  Texts columns;
  std::vector<Verdict> verdicts;
  list_cells(Row::naming(columns), trial, verdicts);
  std::vector<double> values(columns.size());
  for (std::int64_t task = 0; task < planned * effects; ++task) {
    if (records.read(kSimulationsStage, task, values) == Status::missing) continue;
    list_cells(Row::reading(values), trial, verdicts);
    done[task % effects].push_back(task / effects);
    for (std::size_t arm = 0; arm < verdicts.size(); ++arm) {
      series[task % effects][arm].verdicts.push_back(verdicts[arm]);
    }
  }
  for (std::vector<Series>& of_effect : series) {
    for (Series& one : of_effect) {
      one.performance = performance_of(one.verdicts, std::ssize(trial.checks));
      one.blocking = blocking_most(std::span(one.performance.holds).first(trial.check("passed")));
    }
  }
}

std::int64_t Results::missing() const {
  std::int64_t count = 0;
  for (const auto& of_effect : done) count += planned - std::ssize(of_effect);
  return count;
}

std::vector<int> Results::by_size() const {
  std::vector<int> order(trial.effects.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](int e) { return std::pair(std::abs(trial.log_size(e)), e); });
  return order;
}

std::optional<int> Results::smallest_found(int arm) const {
  for (const int effect : by_size()) {
    const Share found = trial.found(series[effect][arm].performance);
    if (trial.log_size(effect) != 0 && found.four_in_five()) return effect;
  }
  return std::nullopt;
}

Json summary(const Results& results) {
  const Trial& trial = results.trial;
  const auto& [region, area, region_year, alpha] = results.variation;
  Json json{{"withheld_years", results.cells.withheld_years},
            {"simulations", {{"planned", results.planned}, {"missing", results.missing()}}},
            {"variation",
             {{"region", region}, {"area", area}, {"region_year", region_year}, {"alpha", alpha}}}};
  for (int a = 0; a < std::ssize(trial.arms); ++a) {
    const Arm& arm = trial.arms[a];
    Json& own = json["power"][arm.name()];
    const std::optional<int> found = results.smallest_found(a);
    own["smallest_found"] = found && results.missing() == 0 ? Json(trial.effects[*found]) : Json();
    for (std::size_t effect = 0; effect < trial.effects.size(); ++effect) {
      own["effects"].push_back(series_json(results, effect, a));
    }
  }
  return json;
}

std::vector<Headline> headlines(const Results& results) {
  const Trial& trial = results.trial;
  std::vector<Headline> all;
  for (std::size_t arm = 0; arm < trial.arms.size(); ++arm) {
    for (std::size_t effect = 0; effect < trial.effects.size(); ++effect) {
      const Share share = results.series[effect][arm].performance.holds[trial.check("passed")];
      all.push_back(
          {fmt::format("share passed at {}, {}", trial.effects[effect], trial.arms[arm].name()),
           share.value(), share.interval()});
    }
  }
  return all;
}

Table power_table(const Results& results) {
  const Trial& trial = results.trial;
  Table table{heading(trial, {"check", "share", "standard_error"})};
  for (std::size_t effect = 0; effect < trial.effects.size(); ++effect) {
    for (std::size_t arm = 0; arm < trial.arms.size(); ++arm) {
      for (const auto& [name, share] : shares(trial, results.series[effect][arm].performance)) {
        if (name == "replacement") continue;  // it follows `passed`, so is not one of its gates
        table.rows.push_back(row_of(trial.effects[effect], trial.arms[arm],
                                    {name, share.value(), share.standard_error()}));
      }
    }
  }
  return table;
}

Table simulations_table(std::shared_ptr<const Results> results) {
  Table table{heading(results->trial, {"simulation", "estimate", "lower", "upper"})};
  for (const Check& check : results->trial.checks) table.columns.push_back(check.name);
  table.more_rows = [results = std::move(results)](const Table::RowWriter& write) {
    const Trial& trial = results->trial;
    for (std::size_t effect = 0; effect < trial.effects.size(); ++effect) {
      for (std::size_t i = 0; i < results->done[effect].size(); ++i) {
        for (std::size_t arm = 0; arm < trial.arms.size(); ++arm) {
          const auto& [estimate, interval, holds] = results->series[effect][arm].verdicts[i];
          std::vector<Cell> row = row_of(trial.effects[effect], trial.arms[arm],
                                         {static_cast<double>(results->done[effect][i]), estimate,
                                          interval.lower, interval.upper});
          for (const bool one : holds) row.push_back(logical(one));
          write(row);
        }
      }
    }
  };
  return table;
}

}  // namespace panelboot::power
