#include "io/report/chart.hpp"

#include <array>
#include <cmath>
#include <set>

#include "io/report/numbers.hpp"

namespace panelboot::report {
namespace {

constexpr int kUnits = 1000;  // across and down, whatever the size on the page
constexpr Pen kGrid{Shape::hairline, Colour::pale};

Html classes(Pen pen) {
  constexpr std::array kShapes{"dot", "speck", "square", "halo", "line", "hairline", "box"};
  constexpr std::array kColours{"blue",  "sky",   "orange", "vermillion", "purple",
                                "green", "black", "grey",   "pale",       "tint"};
  return markup("{} {}", kShapes.at(static_cast<int>(pen.shape)),
                kColours.at(static_cast<int>(pen.colour)));
}

Html path(const Html& classes, const std::string& outline) {
  return markup(R"(<path class="{}" d="{}"/>)", classes, outline);
}

// Points are in the drawing's units. A mark is a stroke of almost no length, seen by its caps.
std::string outline(Shape shape, const std::vector<Point>& points) {
  std::string text;
  std::set<std::pair<int, int>> marked;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double x = std::round(points[i].x);
    const double y = std::round(points[i].y);
    if (!std::isfinite(x + y)) continue;
    const bool follows = i > 0 && std::isfinite(points[i - 1].x + points[i - 1].y);
    if (shape == Shape::line || shape == Shape::hairline) {
      text += fmt::format("{}{} {}", follows ? 'L' : 'M', x, y);
    } else if (shape == Shape::box) {
      if (follows) {
        text += fmt::format("M{} {}H{:.0f}V{:.0f}H{}z", x, y, points[0].x, points[0].y, x);
      }
    } else if (marked.emplace(x / 6, y / 6).second) {  // one that another hides only adds bytes
      text += fmt::format("M{} {}h.1", x, y);
    }
  }
  return text;
}

Html tick_labels(const Axis& x, const Axis& y) {
  Html labels;
  for (const auto& [value, label] : x.ticks) {
    labels += markup(R"(<text x="{}%" y="100%" dy="16">{}</text>)", fixed(100 * x.place(value), 1),
                     label);
  }
  for (const auto& [value, label] : y.ticks) {
    labels += markup(R"(<text class="left" x="-6" y="{}%" dy="4">{}</text>)",
                     fixed(100 * (1 - y.place(value)), 1), label);
  }
  return labels;
}

}  // namespace

Chart::Chart(Axis x, Axis y, Size size) : x_(std::move(x)), y_(std::move(y)), size_(size) {
  for (const Tick& tick : y_.ticks) horizontal(kGrid, tick.value);
}

void Chart::draw(Pen pen, const std::vector<Point>& points) {
  std::vector<Point> placed;
  placed.reserve(points.size());
  for (const auto [x, y] : points) {
    placed.push_back({kUnits * x_.place(x), kUnits * (1 - y_.place(y))});
  }
  const std::string more = outline(pen.shape, placed);
  if (more.empty()) return;
  const Html look = classes(pen);
  if (paths_.empty() || paths_.back().first.source() != look.source()) {
    paths_.emplace_back(look, "");
  }
  paths_.back().second += more;
}

void Chart::horizontal(Pen pen, double y) { draw(pen, {{x_.from, y}, {x_.to, y}}); }

void Chart::vertical(Pen pen, double x) { draw(pen, {{x, y_.from}, {x, y_.to}}); }

Html Chart::html(const Html& description) const {
  constexpr std::array kSizes{"strip", "low", "full", "even"};
  const auto title = [](const char* side, const Axis& axis) {
    return axis.title.empty() ? Html() : markup(R"(<div class="{}">{}</div>)", side, axis.title);
  };
  Html paths;
  for (const auto& [look, outline] : paths_) paths += path(look, outline);
  return markup(
      R"(<div class="chart {0}">{1}<svg role="img"><title>{2}</title>)"
      R"(<svg viewBox="0 0 {3} {3}" preserveAspectRatio="none">{4}</svg>{5}</svg>{6}</div>)",
      kSizes.at(static_cast<int>(size_)), title("y", y_), description, std::to_string(kUnits),
      paths, tick_labels(x_, y_), title("x", x_));
}

Html legend(const std::vector<std::pair<Pen, Html>>& keys) {
  Html all;
  for (const auto& [pen, meaning] : keys) {
    std::vector<Point> points{{8, 6}};
    if (pen.shape == Shape::box) points = {{2, 0}, {14, 12}};
    if (pen.shape == Shape::line || pen.shape == Shape::hairline) points = {{0, 6}, {16, 6}};
    all += markup(R"(<span><svg width="16" height="12" aria-hidden="true">{}</svg>{}</span> )",
                  path(classes(pen), outline(pen.shape, points)), meaning);
  }
  return markup(R"(<div class="legend">{}</div>)", all);
}

Html forest(const Html& title, const std::vector<Estimate>& estimates, double reference,
            int decimals) {
  std::vector<double> values{reference};
  for (const auto& [label, value, interval, tolerance, pen] : estimates) {
    values.insert(values.end(),
                  {value, interval.lower, interval.upper, tolerance.lower, tolerance.upper});
  }
  const Axis axis = linear_axis(title, values);
  Html lines;
  for (const auto& [label, value, interval, tolerance, pen] : estimates) {
    Chart chart({.from = axis.from, .to = axis.to}, {}, Size::strip);
    chart.draw({Shape::box, Colour::tint}, {{tolerance.lower, 0}, {tolerance.upper, 1}});
    for (const Tick& tick : axis.ticks) chart.vertical(kGrid, tick.value);
    chart.vertical(kReference, reference);
    chart.draw({Shape::line, pen.colour}, {{interval.lower, 0.5}, {interval.upper, 0.5}});
    chart.draw(pen, {{value, 0.5}});
    Html reading = markup("<b>{}</b>", fixed(value, decimals));
    if (!std::isnan(interval.lower)) reading += markup(" ({})", between(interval, decimals));
    lines += markup("<div><span>{}</span> {}<span class=\"reading\">{}</span></div>\n", label,
                    chart.html(label), reading);
  }
  return markup(R"(<div class="forest">{}<div class="axis">{}</div></div>)", lines,
                Chart(axis, {}, Size::strip).html(title));
}

}  // namespace panelboot::report
