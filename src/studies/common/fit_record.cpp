#include "studies/common/fit_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include "io/archive/seal.hpp"

namespace panelboot {
namespace {

// Each possible attempt has its own columns, in the order in which they are made.
constexpr std::array<std::string_view, kMostAttempts> kAttemptNames{"newton", "lbfgsb", "lbfgsb_2"};
constexpr int kAttemptCells = 5;
constexpr std::array kTerminations{"met its tolerance", "reached the iteration limit",
                                   "found no better step", "was not finite"};

void transfer(Row& row, Attempt& attempt) {
  row.cell("termination", attempt.termination);
  row.cell("iterations", attempt.iterations);
  row.cell("evaluations", attempt.evaluations);
  row.cell("objective", attempt.objective);
  row.cell("projected_gradient", attempt.projected_gradient);
}

}  // namespace

void transfer(Row& row, Fit& fit, std::span<const std::string> coefficient_names) {
  if (row.is_writing() && fit.attempts.empty()) {
    row.skip(2 + kMostAttempts * kAttemptCells + coefficient_names.size());
    return;
  }
  row.cell("converged", fit.converged);
  row.cell("alpha", fit.alpha);
  if (row.is_reading()) fit.attempts.clear();
  auto made = fit.attempts.begin();
  for (const std::string_view name : kAttemptNames) {
    Attempt attempt{name == kAttemptNames.front() ? Solver::newton : Solver::lbfgsb};
    if (row.is_writing()) {
      if (made == fit.attempts.end() || made->solver != attempt.solver) {
        row.skip(kAttemptCells);
        continue;
      }
      attempt = *made++;
    }
    row.group(name, [&] { transfer(row, attempt); });
    if (row.is_reading() && attempt.evaluations > 0) fit.attempts.push_back(attempt);
  }
  row.group("coefficient", [&] { row.cells(coefficient_names, fit.coefficients); });
}

void transfer(Row& row, Scores& scores) {
  row.cell("deviance", scores.deviance);
  row.cell("observed", scores.observed);
  row.cell("expected", scores.expected);
  row.cell("absolute_residual", scores.absolute_residual);
  row.cell("exposure", scores.exposure);
}

void transfer(Row& row, Scaling& scaling) {
  row.cell("mean", scaling.mean);
  row.cell("deviation", scaling.deviation);
}

std::vector<bool> usual_columns(std::span<const std::string> columns, Solver solver) {
  constexpr int kCells = kMostAttempts * kAttemptCells;
  std::vector<bool> stored(columns.size(), true);
  for (std::size_t first = 0; first + kCells <= columns.size(); ++first) {
    if (!columns[first].ends_with("newton/termination") ||
        !columns[first + kCells - 1].ends_with("lbfgsb_2/projected_gradient")) {
      continue;
    }
    for (int cell = 0; cell < kCells; ++cell) {
      stored[first + cell] = (cell < kAttemptCells) == (solver == Solver::newton);
    }
  }
  return stored;
}

bool is_usual(const Fit& fit, Solver solver) {
  return fit.attempts.empty() || fit.attempts.back().solver == solver;
}

void add_to_digest(double& digest, std::span<const double> values) {
  constexpr int kSpareBits = 64 - 53;
  Doubles cells(values.size());
  std::ranges::transform(values, cells.begin(), canonical);
  const std::string_view bytes(reinterpret_cast<const char*>(cells.data()), values.size_bytes());
  digest = static_cast<double>(checksum(bytes, static_cast<std::uint64_t>(digest)) >> kSpareBits);
}

void add_to_digest(double& digest, const Fit& fit) {
  add_to_digest(digest, fit.coefficients);
  for (Attempt attempt : fit.attempts) {
    std::array<double, kAttemptCells + 1> cells{};
    Row row = Row::writing(cells);
    attempt.objective = 0;  // which is worked out only for a fit that is kept
    transfer(row, attempt);
    cells.back() = fit.alpha;
    add_to_digest(digest, cells);
  }
}

std::string describe(const std::string& title, const Fit& fit,
                     std::span<const std::string> coefficient_names) {
  if (fit.attempts.empty()) return {};
  std::string text = fmt::format("  {}: {}, alpha {:.6g}{}\n", title,
                                 fit.converged ? "converged" : "NOT CONVERGED", fit.alpha,
                                 fit.at_poisson_limit() ? " (the Poisson limit)" : "");
  for (const Attempt& attempt : fit.attempts) {
    text += fmt::format("    {} {} after {} evaluations: objective {:.12g}, gradient {:.1e}\n",
                        attempt.solver == Solver::newton ? "newton" : "lbfgsb",
                        kTerminations.at(static_cast<int>(attempt.termination)),
                        attempt.evaluations, attempt.objective, attempt.projected_gradient);
  }
  std::string line = "   ";
  for (std::size_t j = 0; j < coefficient_names.size(); ++j) {
    if (fit.coefficients[j] == 0 || std::isnan(fit.coefficients[j])) continue;
    const std::string term = fmt::format(" {}={:.5g}", coefficient_names[j], fit.coefficients[j]);
    if (line.size() + term.size() > 100) text += std::exchange(line, "   ") + '\n';
    line += term;
  }
  return text + line + '\n';
}

}  // namespace panelboot
