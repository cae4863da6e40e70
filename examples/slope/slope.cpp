// The least-squares line through clustered points, with cluster-bootstrap intervals.
//   mpirun -np 4 slope POINTS OUT [REPLICATES]
// POINTS has a line "cluster x y" for each point.

#include <fstream>
#include <iostream>
#include <map>
#include <panelboot/bootstrap.hpp>
#include <sstream>

namespace {

struct Point {
  int cluster = 0;
  double x = 0;
  double y = 0;
};

// Nothing if a line is not a point. Clusters are numbered from 0 as they appear.
std::vector<Point> read_points(const std::string& text, std::map<std::string, int>& clusters) {
  std::vector<Point> points;
  std::istringstream lines(text);
  for (std::string name; lines >> name;) {
    Point point{clusters.emplace(name, clusters.size()).first->second};
    if (!(lines >> point.x >> point.y)) return {};
    points.push_back(point);
  }
  return points;
}

// A cluster that was drawn twice counts twice.
std::optional<int> fit_line(const std::vector<Point>& points, std::span<const int> copies,
                            std::span<double> values) {
  double n = 0;
  double sum_x = 0;
  double sum_y = 0;
  for (const auto& [cluster, x, y] : points) {
    n += copies[cluster];
    sum_x += copies[cluster] * x;
    sum_y += copies[cluster] * y;
  }
  double xx = 0;
  double xy = 0;
  for (const auto& [cluster, x, y] : points) {
    xx += copies[cluster] * (x - sum_x / n) * (x - sum_x / n);
    xy += copies[cluster] * (x - sum_x / n) * (y - sum_y / n);
  }
  if (xx <= 1e-20 * sum_x * sum_x / n) return 0;  // the first of `causes`
  values[1] = xy / xx;
  values[0] = (sum_y - values[1] * sum_x) / n;
  return std::nullopt;
}

}  // namespace

int main(int argc, char** argv) {
  std::ostringstream text;
  if (argc > 2) text << std::ifstream(argv[1]).rdbuf();
  std::map<std::string, int> clusters;
  const std::vector<Point> points = read_points(text.str(), clusters);
  if (points.empty()) {
    std::cerr << "usage: slope POINTS OUT [REPLICATES], with lines \"cluster x y\" in POINTS\n";
    return 2;
  }

  const panelboot::Statistic line{
      .clusters = static_cast<int>(clusters.size()),
      .names = {"intercept", "slope"},
      .causes = {"x does not vary"},
      .identity = text.str(),
      .compute = [&](auto copies, auto values) { return fit_line(points, copies, values); }};
  panelboot::BootstrapRun run{.directory = argv[2], .seed = 1};
  if (argc > 3) std::istringstream(argv[3]) >> run.replicates;  // 0 if no number, which is refused
  const auto result = panelboot::bootstrap(line, run);

  for (const auto& [name, value, lower, upper] : result.estimates) {
    std::cout << name << ' ' << value << " (" << lower << " to " << upper << ")\n";
  }
  if (!result.failed.empty()) std::cout << result.failed.size() << " replicates failed\n";
  return result.exit_status;
}
