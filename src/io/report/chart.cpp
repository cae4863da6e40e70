#include "io/report/chart.hpp"

#include <algorithm>

#include "io/report/plain_text.hpp"

namespace panelboot::report {

Chart::Chart(Axis x, Axis y, Size size) : x_(std::move(x)), y_(std::move(y)), size_(size) {
  for (const Tick& tick : y_.ticks) horizontal(kGrid, tick.value);
}

void Chart::draw(Pen pen, const std::vector<Point>& points, const Html& meaning) {
  Stroke& stroke = strokes_.emplace_back(Stroke{pen});
  stroke.points.reserve(points.size());
  for (const auto [x, y] : points) stroke.points.push_back({x_.place(x), y_.place(y)});
  if (!meaning.empty() && !std::ranges::contains(legend_, pen, &Legend::value_type::first)) {
    legend_.emplace_back(pen, meaning);
  }
}

void Chart::horizontal(Pen pen, double y, const Html& meaning) {
  draw(pen, {{x_.from, y}, {x_.to, y}}, meaning);
}

void Chart::vertical(Pen pen, double x, const Html& meaning) {
  draw(pen, {{x, y_.from}, {x, y_.to}}, meaning);
}

void Chart::curve(Pen pen, const std::vector<Point>& points, const std::vector<Interval>& bars,
                  const Html& meaning) {
  for (std::size_t i = 0; i < bars.size(); ++i) {
    const double x = points.at(i).x;
    draw({Shape::hairline, pen.colour}, {{x, bars[i].lower}, {x, bars[i].upper}});
  }
  draw({Shape::line, pen.colour}, points);
  draw(pen, points, meaning);
}

Html Chart::on_page(const Html& description) const {
  Html labels = tick_labels(x_);
  for (const auto& [value, label] : y_.ticks) {
    labels += markup(R"(<text class="left" x="-6" y="{}%" dy="4">{}</text>)",
                     fmt::format("{:.1f}", 100 * (1 - y_.place(value))), label);
  }
  return markup(R"(<div class="chart {}"><div class="y">{}</div><svg role="img"><title>{}</title>)"
                R"({}{}</svg><div class="x">{}</div></div>)",
                size_ == Size::even ? "even" : "full", y_.title, one_line(description),
                stretched(strokes_), labels, x_.title);
}

Html Chart::figure(const Caption& caption) const {
  constexpr double kLeft = 80;
  SvgFile file(caption);
  file.write_lines(y_.title);
  const double height = size_ == Size::even ? 480 : 280;
  const Frame frame{kLeft, file.take(height + SvgFile::kLine) + SvgFile::kLine,
                    size_ == Size::even ? height : SvgFile::kWidth - kLeft - 2 * SvgFile::kMargin,
                    height};
  file.draw(strokes_, frame);
  file.draw({{kReference, {{0, 0}, {0, 1}}}}, frame);
  for (const auto& [value, label] : y_.ticks) {
    file.write(label, {kLeft - 6, frame.top + height * (1 - y_.place(value))}, "end");
  }
  draw_axis(file, x_, frame.left, frame.width);
  return std::move(file).figure(on_page(caption.title), legend_);
}

}  // namespace panelboot::report
