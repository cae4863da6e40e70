#include "core/power/variation.hpp"

#include <Eigen/Core>
#include <Eigen/QR>
#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

// Henderson's method of equating sums of squares to their expectations (Biometrics 9, 1953).
//
// The residual of a row is y / mu - 1, times the root of the weight that the fit gave it. Before
// fitting, the residuals have covariance V = P + sum of c_j V_j, where P is Poisson noise and V_j
// joins the rows of each group of part j. Fitting leaves M = I - QQ' of them, with Q an orthonormal
// basis of the weighted design. So the sum of squares between the groups of part k, r' A_k r, has
// expectation tr(A_k M V M): four equations that are linear in the four c_j.
//
// No group spans two regions. So where the design has an effect for each region, one vector holds
// all of their columns of Q, and its products with others are taken region by region.
namespace panelboot::power {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

enum Part { kArea, kRegion, kRow, kRegionYear, kParts };

// A sum, over groups of rows, of each group's loadings times their transpose.
struct Grouped {
  std::vector<int> group;  // by row
  VectorXd loading;
  int groups = std::ranges::max(group) + 1;

  VectorXd sums(const VectorXd& values) const {
    VectorXd by_group = VectorXd::Zero(groups);
    for (int i = 0; i < values.size(); ++i) by_group[group[i]] += loading[i] * values[i];
    return by_group;
  }

  VectorXd operator*(const VectorXd& values) const {
    return loading.cwiseProduct(sums(values)(group));
  }

  // The projection on the groups.
  Grouped normalised() const {
    return {group, loading.cwiseQuotient(sums(loading)(group).cwiseSqrt())};
  }
};

double trace_of_product(const Grouped& a, const Grouped& b) {
  std::vector<std::pair<std::pair<int, int>, double>> shared(a.group.size());
  for (int i = 0; i < std::ssize(shared); ++i) {
    shared[i] = {{a.group[i], b.group[i]}, a.loading[i] * b.loading[i]};
  }
  std::ranges::sort(shared);
  double trace = 0;
  for (auto row = shared.begin(); row != shared.end();) {
    double sum = 0;
    for (const auto groups = row->first; row != shared.end() && row->first == groups; ++row) {
      sum += row->second;
    }
    trace += sum * sum;
  }
  return trace;
}

// Adds the part of `column` that the basis lacks, unless that is only rounding.
bool extend(std::vector<VectorXd>& basis, VectorXd column, double negligible) {
  for (const VectorXd& earlier : basis) column -= earlier.dot(column) * earlier;
  if (column.norm() <= negligible) return false;
  basis.emplace_back(column.normalized());
  return true;
}

// Q' G Q, by dot products: Eigen's matrix products round differently from one CPU to another.
MatrixXd within(const std::vector<VectorXd>& basis, const Grouped& grouped) {
  std::vector<VectorXd> sums;
  sums.reserve(basis.size());
  MatrixXd product(basis.size(), basis.size());
  for (int i = 0; i < product.rows(); ++i) {
    sums.push_back(grouped.sums(basis[i]));
    for (int j = 0; j <= i; ++j) product(i, j) = product(j, i) = sums[i].dot(sums[j]);
  }
  return product;
}

// tr(A M V M) for each of the forms A and covariances V.
MatrixXd traces(const std::vector<Grouped>& forms, const std::vector<Grouped>& covariances,
                const std::vector<VectorXd>& basis, const Grouped& regions) {
  MatrixXd traces = MatrixXd::Zero(std::ssize(forms), std::ssize(covariances));
  const auto add_products = [&](auto of, auto product) {
    std::vector<decltype(of(regions))> of_covariances;
    std::ranges::transform(covariances, std::back_inserter(of_covariances), of);
    for (int k = 0; k < traces.rows(); ++k) {
      const auto of_form = of(forms[k]);
      for (int j = 0; j < traces.cols(); ++j) traces(k, j) += product(of_form, of_covariances[j]);
    }
  };
  const auto dot = [](const auto& a, const auto& b) { return a.cwiseProduct(b).sum(); };
  const auto add_column = [&](const VectorXd& q, double with_regions) {
    const auto moved = [&](const Grouped& grouped) {
      const VectorXd product = grouped * q;
      return std::pair{product, regions.sums(product)};
    };
    add_products(moved, [&](const auto& a, const auto& v) {
      return with_regions * dot(a.second, v.second) - 2 * dot(a.first, v.first);
    });
  };
  add_products([](const Grouped& grouped) { return grouped; }, trace_of_product);
  add_products([&](const Grouped& grouped) { return within(basis, grouped); }, dot);
  add_column(regions.loading, 1);
  for (const VectorXd& q : basis) add_column(q, 2);
  return traces;
}

struct Equations {
  Eigen::Matrix4d expected;  // of each sum of squares, for a unit of each part
  Eigen::Vector4d observed;  // less Poisson noise
  double scale = 0;          // the total weight, which bounds `expected`
};

Equations moment_equations(const FittedRows& fit) {
  const int n = std::ssize(fit.rows);
  const int years = std::ranges::max(fit.rows, {}, &FittedRow::year).year + 1;
  VectorXd root(n);
  VectorXd residual(n);
  VectorXd noise(n);
  std::array<std::vector<int>, kParts> groups;
  for (int i = 0; i < n; ++i) {
    const auto& [region, area, year, count, expected] = fit.rows[i];
    root[i] = std::sqrt(expected / (1 + fit.alpha * expected));
    residual[i] = root[i] * (count / expected - 1);
    noise[i] = root[i] * std::sqrt(count) / expected;  // a count estimates its own Poisson variance
    const std::array of_row{area, region, i, region * years + year};
    for (int part = 0; part < kParts; ++part) groups[part].push_back(of_row[part]);
  }
  Grouped regions = Grouped{groups[kRegion], root}.normalised();
  if (!fit.region_effects) regions.loading.setZero();
  std::vector<VectorXd> basis;
  for (const std::vector<double>& values : fit.columns) {
    const VectorXd column = root.cwiseProduct(VectorXd::Map(values.data(), n));
    extend(basis, column - regions * column, 1e-7 * column.norm());
  }
  residual -= regions * residual;
  for (const VectorXd& q : basis) residual -= q.dot(residual) * q;

  std::vector<Grouped> covariances;
  std::vector<Grouped> forms;
  forms.reserve(groups.size());
  for (const std::vector<int>& group : groups) {
    forms.push_back(covariances.emplace_back(Grouped{group, root}).normalised());
  }
  covariances.push_back({groups[kRow], noise});
  const MatrixXd expected = traces(forms, covariances, basis, regions);
  Equations equations{.expected = expected.leftCols(kParts), .scale = root.squaredNorm()};
  for (int k = 0; k < kParts; ++k) {
    equations.observed[k] = residual.dot(forms[k] * residual) - expected(k, kParts);
  }
  return equations;
}

// The most negative part is set to 0 and loses its equation, until none is left.
Eigen::Vector4d solve(const Equations& equations) {
  std::vector<int> parts;
  std::vector<VectorXd> told_apart;
  for (int part = 0; part < kParts; ++part) {
    if (extend(told_apart, equations.expected.col(part), 1e-9 * equations.scale)) {
      parts.push_back(part);
    }
  }
  Eigen::Vector4d covariance = Eigen::Vector4d::Zero();
  while (!parts.empty()) {
    const MatrixXd expected = equations.expected(parts, parts);
    const VectorXd solution = expected.fullPivHouseholderQr().solve(equations.observed(parts));
    int least = 0;
    if (solution.minCoeff(&least) >= 0) {
      covariance(parts) = solution;
      break;
    }
    parts.erase(parts.begin() + least);
  }
  return covariance;
}

}  // namespace

Variation split_variation(const FittedRows& fit) {
  const Eigen::Vector4d c = solve(moment_equations(fit));
  // Two ratios y / mu that share normal effects of total variance v have covariance exp(v) - 1.
  const double in_region = 1 + c[kRegion];
  const double area = c[kArea] / in_region;
  const double region_year = c[kRegionYear] / in_region;
  const double alpha =
      (c[kRow] / in_region - area * region_year) / ((1 + area) * (1 + region_year));
  const auto deviation = [](double covariance) { return std::sqrt(std::log1p(covariance)); };
  return {deviation(c[kRegion]), deviation(area), deviation(region_year), std::max(0.0, alpha)};
}

}  // namespace panelboot::power
