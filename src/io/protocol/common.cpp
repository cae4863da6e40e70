#include "io/protocol/common.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/panel/limits.hpp"

namespace panelboot {
namespace {

constexpr int kMostMarks = 100;

PanelColumns read_columns(Field columns) {
  std::map<std::string, std::string> roles;
  const auto read = [&](Field field) {
    std::string name = field.text();
    if (name.empty()) return name;
    const auto [taken, is_new] = roles.emplace(name, field.key());
    const bool own_region = field.key() == "region" && taken->second == "area";
    field.require(is_new || own_region, "that column is columns." + taken->second + " already");
    return name;
  };
  PanelColumns names{.area = read(columns["area"].or_else("area")),
                     .name = columns["name"].optional().text(),
                     .region = read(columns["region"].optional()),
                     .year = read(columns["year"].or_else("year")),
                     .count = read(columns["count"].or_else("count")),
                     .exposure = read(columns["exposure"].optional())};
  columns["name"].require(names.name.empty() || names.name != names.count,
                          "that column is columns.count");
  return names;
}

}  // namespace

CohortRules read_cohort_rules(Field root) {
  CohortRules rules{
      .columns = read_columns(root["columns"].optional()),
      .exposure_unit = root["exposure_unit"].or_else(1).number({1e-30, 1e30}),
      .exclude_areas = root["exclude_areas"].optional().unordered().texts(0, kMaxAreas)};
  if (const Field expected = root["expected_areas"]; expected.is_list()) {
    rules.expected_codes = expected.unordered().texts(1, kMaxAreas);
  } else if (expected.present()) {
    rules.expected_areas = expected.integer(1, kMaxAreas);
  }
  rules.available = root["cohort"].choice({"complete", "available"}, 0) == 1;
  rules.missing = read_missing(root["missing"]);
  rules.not_missing = read_not_missing(root["not_missing"]);
  rules.reserved_years = read_years(root["reserved_years"].optional(), 0);
  return rules;
}

std::vector<std::string> read_missing(Field list) {
  std::vector<std::string> marks;
  for (const Field item : list.optional().unordered().items(0, kMostMarks)) {
    marks.push_back(item.is_number() ? fmt::to_string(item.number(kAnyNumber)) : item.text());
  }
  return marks;
}

std::vector<double> read_not_missing(Field list) {
  std::vector<double> numbers;
  for (const Field item : list.optional().unordered().items(0, kMostMarks)) {
    numbers.push_back(item.number(kAnyNumber));
  }
  return numbers;
}

BootstrapOptions read_bootstrap(Field bootstrap, int default_replicates) {
  const Field given = bootstrap.optional();
  return {.seed = given["seed"].or_else(1).seed(),
          .replicates = given["replicates"].or_else(default_replicates).integer(1, kMaxReplicates),
          .level = given["level"].or_else(0.95).number({0, 1, /*open=*/true})};
}

SolverOptions read_solver(Field solver) {
  constexpr Range kTolerance{0, 1, /*open=*/true};
  constexpr SolverOptions kRegistered;
  const Field given = solver.optional();
  const std::vector methods{solver_name(Solver::newton), solver_name(Solver::lbfgsb)};
  return {
      .method = static_cast<Solver>(given["method"].choice(methods, 0)),
      .converged_gradient =
          given["converged_gradient"].number(kTolerance, kRegistered.converged_gradient),
      .gtol = given["gtol"].number(kTolerance, kRegistered.gtol),
      .ftol = given["ftol"].number(kTolerance, kRegistered.ftol),
      .second_ftol = given["second_ftol"].number(kTolerance, kRegistered.second_ftol),
      .max_iterations = given["max_iterations"].integer(1, 1'000'000, kRegistered.max_iterations),
      .max_line_search = given["max_line_search"].integer(1, 1000, kRegistered.max_line_search),
      .memory = given["memory"].integer(1, 100, kRegistered.memory)};
}

std::string solver_name(Solver solver) { return solver == Solver::newton ? "newton" : "lbfgsb"; }

int read_year(Field year) { return year.integer(0, kLastYear); }

std::vector<int> read_years(Field list, int fewest) {
  std::set<int> years;
  for (const Field item : list.unordered().items(fewest, kMaxYears)) {
    const int year = read_year(item);
    if (item.ok()) item.require(years.insert(year).second, "is in the list already");
  }
  return {years.begin(), years.end()};
}

Interval read_oe_tolerance(Field pair) {
  const std::vector<Field> ends = pair.items(2, 2);
  if (ends.empty()) return {};
  const Interval tolerance{ends[0].number(kNotNegative), ends[1].number(kNotNegative)};
  pair.require(tolerance.lower <= tolerance.upper, "must be [lower, upper], in that order");
  return tolerance;
}

std::string read_covariate(Field name, const PanelColumns& columns) {
  std::string column = name.text();
  name.require(column != columns.count, "that is columns.count, which may not predict itself");
  return column;
}

std::vector<std::string> read_covariates(Field list, const PanelColumns& columns) {
  for (const Field item : list.items(0, kMaxControls)) read_covariate(item, columns);
  return list.texts(0, kMaxControls);
}

std::vector<std::string> read_controls(Field list, CohortRules& rules) {
  std::vector<std::string> columns;
  for (const Field item : list.items(0, kMaxControls)) {
    const std::string column =
        read_covariate(item.is_object() ? item["column"] : item, rules.columns);
    item.require(!std::ranges::contains(columns, column), "is in the list already");
    columns.push_back(column);
    if (item.is_object() && item["categorical"].boolean(false)) {
      item.require(column != rules.columns.exposure, "the exposure is not categorical");
      rules.categorical[column] = {};
    } else {
      item.same_as(column);
    }
  }
  return columns;
}

}  // namespace panelboot
