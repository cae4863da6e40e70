#include "core/model/objective.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/model/examples.hpp"
#include "core/model/fitter.hpp"
#include "core/model/newton_step.hpp"

namespace panelboot {
namespace {

TEST(CountTerms, MatchTheirDefiningSums) {
  for (const int y : {0, 1, 2, 15, 16, 17, 40, 5000}) {
    const Sample sample({1, {static_cast<double>(y)}, {1}}, std::vector{3}, training_years(1));
    CountTerms terms(sample);
    for (int step = 0; step <= 62; ++step) {
      const double log_alpha = -18.4 + 0.37 * step;
      const long double alpha = std::exp(static_cast<long double>(log_alpha));
      long double value = y > 0 ? y * std::log((1 + alpha * y) / y) + std::lgamma(y + 1.0L) : 0;
      long double slope = 0;
      long double curvature = 0;
      for (int j = 0; j < y; ++j) {
        value -= std::log1p(j * alpha);
        slope += 1 / (1 + j * alpha);
        curvature -= j * alpha / ((1 + j * alpha) * (1 + j * alpha));
      }
      const CountTerms::Values got = terms.at(log_alpha);
      const double tolerance = 2e-14 * (1 + y);
      EXPECT_NEAR(got.value / 3, value, tolerance) << y << " at " << log_alpha;
      EXPECT_NEAR(got.slope / 3, slope, tolerance) << y << " at " << log_alpha;
      EXPECT_NEAR(got.curvature / 3, curvature, tolerance) << y << " at " << log_alpha;
    }
  }
}

Doubles some_point(Example& example, double mean, double alpha) {
  Doubles point(example.design.coefficients());
  for (double& coefficient : point) coefficient = 0.1 * normal(example.generator);
  point.front() += std::log(mean);
  point.push_back(std::log(alpha));
  return point;
}

TEST(Objective, IsTheTextbookLikelihoodPlusTheRidgeOnLevels) {
  Example example(2, 30, 0.3);
  example.design.ridge = {0.2, 0.7};
  const Sample& sample = example.sample;
  const Doubles b = some_point(example, 30, 0.3);
  const std::vector<double> band{b[6] + b[7], b[7], 0, b[8], b[8] + b[9]};
  const std::vector<double> group{0, b[10], b[11]};
  double expected = 0.2 / 2 * (b[4] * b[4] + b[5] * b[5]);
  for (const double effect : {b[1], b[2], b[3], band[0], band[1], band[3], band[4], b[10], b[11]}) {
    expected += 0.7 / 2 * effect * effect;
  }
  for (int t = 0; t < Example::kYears; ++t) {
    for (int a = 0; a < Example::kAreas; ++a) {
      const int i = t * sample.width() + a;
      const int c = t / 2 * sample.width() + a;
      const double eta = b[0] + (t > 0 ? b[t] : 0) + b[4] * example.by_cell[c] +
                         b[5] * example.by_row[i] + band[example.band[c]] + group[example.group[c]];
      const double mu = sample.exposure[i] * std::exp(eta);
      const double y = sample.count[i];
      const double r = 1 / 0.3;
      expected -= sample.copies[a] / sample.weight *
                  (std::lgamma(y + r) - std::lgamma(r) - std::lgamma(y + 1) +
                   r * std::log(r / (r + mu)) + y * std::log(mu / (r + mu)));
    }
  }
  CountTerms terms(sample);
  const auto objective = make_objective(example.design, terms);
  objective->move_to(b);
  EXPECT_NEAR(objective->value(), expected, 1e-13);
}

void expect_finite_differences(Example& example, double mean, double alpha) {
  if (example.design.absorbed.empty()) example.design.ridge = {0.2, 0.7};
  CountTerms terms(example.sample);
  const auto objective = make_objective(example.design, terms);
  const Doubles point = some_point(example, mean, alpha);
  objective->move_to(point);
  const std::vector<double> gradient(objective->gradient().begin(), objective->gradient().end());
  const int last = objective->dispersion();
  SymmetricMatrix hessian(last);
  std::vector<double> with_log_alpha(objective->size());
  objective->hessian(hessian, with_log_alpha.data());
  for (int j = 0; j < objective->size(); ++j) {
    constexpr double step = 1e-5;
    double slope = 0;
    std::vector<double> curvature(objective->size());
    for (const double side : {-1, 1}) {
      Doubles moved = point;
      moved[j] += side * step;
      objective->move_to(moved);
      slope += side * objective->value() / (2 * step);
      for (int k = 0; k < objective->size(); ++k) {
        curvature[k] += side * objective->gradient()[k] / (2 * step);
      }
    }
    EXPECT_NEAR(gradient[j], slope, 1e-7) << mean << ", " << j;
    for (int k = 0; k < objective->size(); ++k) {
      const double exact = std::max(j, k) < last ? hessian(j, k) : with_log_alpha[std::min(j, k)];
      EXPECT_NEAR(exact, curvature[k], 1e-7) << mean << ", " << j << ", " << k;
    }
  }
}

// Steps of every size, so that each series is used, and some are too long for any.
void expect_steps_to_match_moves(Example& example) {
  CountTerms terms(example.sample);
  const auto stepped = make_objective(example.design, terms);
  const auto moved = make_objective(example.design, terms);
  Doubles point = some_point(example, 20, 0.1);
  stepped->move_to(point);
  for (int step = 0; step < 40; ++step) {
    for (double& x : point) x += 0.1 * std::pow(0.4, step % 20) * normal(example.generator);
    stepped->step_to(point);
    moved->move_to(point);
    ASSERT_NEAR(stepped->value(), moved->value(), 1e-14 * moved->value()) << step;
    for (int j = 0; j < moved->size(); ++j) {
      ASSERT_NEAR(stepped->gradient()[j], moved->gradient()[j], 1e-13) << step << ", " << j;
    }
  }
}

TEST(Objective, DerivativesMatchFiniteDifferences) {
  for (const auto& [mean, alpha] : {std::pair{0.4, 2.0}, {20, 0.1}, {3000, 0.01}, {50, 1e-7}}) {
    Example example(3, mean, alpha);
    expect_finite_differences(example, mean, alpha);
  }
}

void absorb_a_factor(Example& example) {
  example.sample.years.resize(1);
  static constexpr std::array ends{1, 7, 9, 30, Example::kAreas};
  example.design = {.sample = &example.sample,
                    .columns = {{example.by_row}},
                    .factors = {{example.band, 5}, {example.group, 3}},
                    .absorbed = ends};
}

TEST(Objective, DerivativesHoldWithAnAbsorbedFactor) {
  for (const double alpha : {1.5, 0.01}) {
    Example example(4, 20, alpha);
    absorb_a_factor(example);
    expect_finite_differences(example, 20, alpha);
  }
}

// The kernels take terms in groups, so every remainder needs its turn. Factors of over 16 levels
// have a kernel of their own.
void for_any_terms(auto check) {
  for (int columns = 0; columns <= 22; ++columns) {
    SCOPED_TRACE(columns);
    Example example(columns, 20, 0.1);
    Generator& generator = example.generator;
    example.design.columns.clear();
    example.design.factors.clear();
    std::vector<Doubles> values(columns);
    for (Doubles& column : values) {
      const bool by_cell = generator.below(3) == 0;
      column.resize(by_cell ? example.sample.cells() : example.sample.rows());
      for (double& x : column) x = normal(generator);
      example.design.columns.push_back({column, by_cell});
    }
    std::vector<std::vector<Level>> levels(columns % 8, example.band);
    for (std::vector<Level>& factor : levels) {
      const int count = 2 + generator.below(columns % 3 == 1 ? 20 : 4);
      for (Level& level : factor) level = generator.below(count);
      const int reference = generator.below(count);
      example.design.factors.push_back({factor, count, reference, generator.below(2) == 0});
    }
    check(example);
  }
}

TEST(Objective, DerivativesHoldForAnyNumberAndOrderOfTerms) {
  for_any_terms([](Example& example) {
    expect_finite_differences(example, 20, 0.1);
    expect_steps_to_match_moves(example);
  });
}

// All that the objective gives along steps of every size.
std::vector<double> along_a_walk(const Design& design, int lanes) {
  Generator generator(9);
  CountTerms terms(*design.sample);
  const auto objective = make_objective(design, terms, lanes);
  Doubles point(objective->size(), 0.0);
  objective->move_to(point);
  if (design.absorbed.empty()) objective->move_to_start();
  std::ranges::copy(objective->point(), point.begin());
  std::vector<double> values;
  for (int step = 0; step < 12; ++step) {
    for (double& x : point) x += 0.2 * std::pow(0.3, step) * normal(generator);
    objective->step_to(point);
    SymmetricMatrix hessian(objective->dispersion());
    std::vector<double> with_log_alpha(objective->size());
    values.push_back(objective->value());
    values.push_back(objective->hessian(hessian, with_log_alpha.data()));
    values.append_range(objective->gradient());
    values.append_range(with_log_alpha);
    for (int j = 0; j < hessian.size(); ++j) values.append_range(std::span(hessian[j], j + 1));
  }
  return values;
}

TEST(Objective, FourLanesAndEightGiveTheSameBits) {
  if (lanes_in_use() != 8) GTEST_SKIP() << "needs AVX-512, and a build by GCC";
  const auto expect_same = [](Example& example) {
    for (const Family family : {Family::nb2, Family::poisson}) {
      example.design.family = family;
      EXPECT_EQ(along_a_walk(example.design, 4), along_a_walk(example.design, 8));
    }
  };
  for_any_terms(expect_same);
  Example example(4, 20, 0.3);
  absorb_a_factor(example);
  expect_same(example);
}

TEST(NewtonStep, LeavesTheInterceptASlopeOfThirdOrder) {
  Example example(7, 20, 0.1);
  example.design.family = Family::poisson;
  example.design.ridge = {};
  const Fit fit = fit_model(example.design, {});
  CountTerms terms(example.sample);
  const auto slope_after_a_step = [&](double distance) {
    const auto objective = make_objective(example.design, terms);
    Doubles point(fit.coefficients.begin(), fit.coefficients.end());
    for (double& coefficient : point) coefficient += distance;
    point.push_back(objective->log_alpha_bounds().lower);
    objective->move_to(point);
    NewtonStep step(*objective);
    step.refresh();
    step.solve(0, 1);
    step.point_at(1, point);
    objective->step_to(point);
    return objective->gradient().front();
  };
  EXPECT_NEAR(slope_after_a_step(2e-3) / slope_after_a_step(1e-3), 8, 0.2);
}

TEST(Objective, KeepsTheDispersionScoreAtThePoissonLimit) {
  const Sample sample({3, {0, 9, 14}, {1, 1, 1}}, std::vector{1, 1, 1}, training_years(1));
  const Design design{&sample};
  CountTerms terms(sample);
  const auto objective = make_objective(design, terms);
  objective->move_to(std::vector{std::numbers::ln10, std::log(1e-8)});
  const double score = ((0 - 100) + (9 - 1) + (14 - 16)) / 2.0 / 3;  // (y - (y - mu)^2) / 2
  EXPECT_NEAR(objective->gradient().back() / 1e-8, score, 1e-5);
}

}  // namespace
}  // namespace panelboot
