#include <algorithm>
#include <cmath>

#include "io/report/chart.hpp"
#include "io/report/numbers.hpp"
#include "io/report/plain_text.hpp"

// Figures made of strips that share one axis.
namespace panelboot::report {
namespace {

constexpr int kBins = 40;
constexpr double kTail = 0.005;  // of the replicates, on each side, may lie off the axis
constexpr Pen kBars{Shape::box, Colour::grey};
constexpr Pen kSpike{Shape::box, Colour::vermillion};
constexpr Pen kWhisker{Shape::line, Colour::blue};
constexpr Pen kRule{Shape::dashes, Colour::blue};

struct Strip {
  Html label;
  std::vector<Stroke> strokes;
  Html reading;
  bool tall = false;
};

Axis axis_of(const Scale& scale, std::vector<double> values) {
  values.push_back(scale.reference);
  return scale.ratio ? log_axis(scale.title, std::move(values))
                     : linear_axis(scale.title, std::move(values));
}

int decimals_of(const Scale& scale, const Axis& axis) {
  if (scale.decimals >= 0) return scale.decimals;
  const double size = scale.ratio ? std::min(axis.from, axis.to - axis.from) : axis.to - axis.from;
  return std::clamp(2 - static_cast<int>(std::floor(std::log10(size))), 0, 12);
}

Stroke rule(Pen pen, double place) { return {pen, {{place, 0}, {place, 1}}}; }

std::vector<Stroke> background(const Axis& axis, double reference) {
  std::vector<Stroke> strokes;
  strokes.reserve(axis.ticks.size() + 1);
  for (const Tick& tick : axis.ticks) strokes.push_back(rule(kGrid, axis.place(tick.value)));
  strokes.push_back(rule(kReference, axis.place(reference)));
  return strokes;
}

// An end that is off the axis, such as 0 on a ratio scale, is drawn to the edge.
Stroke whisker(Pen pen, const Axis& axis, Interval interval) {
  const auto end = [&](double value) {
    return Point{axis.place(std::clamp(value, axis.from, axis.to)), 0.5};
  };
  return {pen, {end(interval.lower), end(interval.upper)}};
}

Html on_page(const Axis& axis, const std::vector<Strip>& strips) {
  Html lines;
  for (const auto& [label, strokes, reading, tall] : strips) {
    lines +=
        markup(R"(<div class="{}"><span>{}</span> <div class="strip"><svg aria-hidden="true">{})"
               "</svg></div><span class=\"reading\">{}</span></div>\n",
               tall ? "tall" : "thin", label, stretched(strokes), reading);
  }
  return markup(R"(<div class="forest">{}<div class="axis"><div class="strip"><svg>{}</svg>)"
                R"(</div></div><div class="x">{}</div></div>)",
                lines, tick_labels(axis), axis.title);
}

Html figure_of(const Caption& caption, const Axis& axis, const std::vector<Strip>& strips,
               const Legend& keys) {
  constexpr double kLeft = 210;
  constexpr double kAcross = 320;
  SvgFile file(caption);
  for (const Strip& strip : strips) {
    const std::vector<std::string> label = wrapped(one_line(strip.label), 29);
    const std::vector<std::string> reading = wrapped(one_line(strip.reading), 26);
    const double height = std::max<double>(
        strip.tall ? 96 : 0,
        SvgFile::kLine * std::max({label.size(), reading.size(), std::size_t{1}}) + 8);
    const double top = file.take(height);
    const auto write = [&](const std::vector<std::string>& lines, double x, const char* anchor) {
      for (double y = top + (height - SvgFile::kLine * (lines.size() - 1.0)) / 2;
           const auto& line : lines) {
        file.write(line, {x, y}, anchor);
        y += SvgFile::kLine;
      }
    };
    write(label, SvgFile::kMargin, "start");
    file.draw(strip.strokes, {kLeft, top, kAcross, height});
    write(reading, SvgFile::kWidth - SvgFile::kMargin, "end");
  }
  draw_axis(file, axis, kLeft, kAcross);
  return std::move(file).figure(on_page(axis, strips), keys);
}

// Pairs of a value and its share, ascending.
using Shares = std::vector<std::pair<double, double>>;

Shares shares_of(const Distribution& scheme) {
  Shares shares;
  double total = 0;
  for (std::size_t i = 0; i < scheme.values.size(); ++i) {
    if (!std::isfinite(scheme.values[i])) continue;
    total +=
        shares.emplace_back(scheme.values[i], scheme.weights.empty() ? 1 : scheme.weights.at(i))
            .second;
  }
  for (auto& [value, share] : shares) share /= total;
  std::ranges::sort(shares);
  return shares;
}

// The first value that is not in the tail.
double past_tail(const auto& first, const auto& last) {
  double passed = 0;
  const auto found =
      std::find_if(first, last, [&](const auto& one) { return (passed += one.second) > kTail; });
  return found == last ? kMissing : found->first;
}

Strip histogram(const Distribution& scheme, const Shares& shares, const Axis& axis,
                double reference) {
  constexpr double kHighest = 0.9;
  std::vector<double> bins(kBins);
  double spike = 0;
  double outside = 0;
  for (const auto& [value, share] : shares) {
    const double place = axis.place(value);
    if (value == reference) {
      spike += share;
    } else if (place >= 0 && place < 1) {
      bins[static_cast<int>(place * kBins)] += share;
    } else {
      outside += share;
    }
  }
  const double unit = kHighest / std::max(spike, std::ranges::max(bins));
  Strip strip{markup("<b>{}</b>", scheme.label), background(axis, reference), {}, true};
  for (double bin = 0; const double share : bins) {
    // A rare value is still seen beside a spike.
    const double height = std::max(share * unit, 0.015);
    if (share > 0)
      strip.strokes.push_back({kBars, {{(bin + 0.06) / kBins, 0}, {(bin + 0.94) / kBins, height}}});
    ++bin;
  }
  const auto amount = [&](double share) {
    return scheme.weights.empty() ? whole(share * shares.size()) + " of " + whole(shares.size())
                                  : percent(share);
  };
  if (spike > 0) {
    const double place = axis.place(reference);
    strip.strokes.push_back({kSpike, {{place - 0.008, 0}, {place + 0.008, spike * unit}}});
    strip.reading = markup("<b>{}</b> exactly\u00a0{}", amount(spike), plain(reference));
  }
  if (outside > 0) strip.reading = glossed(strip.reading, amount(outside) + " off the axis");
  if (shares.empty()) strip.reading = "none is complete";
  return strip;
}

}  // namespace

Html forest(const Caption& caption, const Scale& scale, const std::vector<Estimate>& estimates,
            const Legend& keys) {
  std::vector<double> values;
  for (const auto& [label, value, interval, tolerance, pen] : estimates) {
    values.insert(values.end(),
                  {value, interval.lower, interval.upper, tolerance.lower, tolerance.upper});
  }
  const Axis axis = axis_of(scale, values);
  const int decimals = decimals_of(scale, axis);
  std::vector<Strip> strips;
  for (const auto& [label, value, interval, tolerance, pen] : estimates) {
    Strip strip{label, background(axis, scale.reference),
                markup("<b>{}</b>", fixed(value, decimals))};
    strip.strokes.insert(strip.strokes.begin(),
                         {{Shape::box, Colour::tint},
                          {{axis.place(tolerance.lower), 0}, {axis.place(tolerance.upper), 1}}});
    strip.strokes.push_back(whisker({Shape::line, pen.colour}, axis, interval));
    strip.strokes.push_back({pen, {{axis.place(value), 0.5}}});
    if (!std::isnan(interval.lower)) strip.reading += markup(" ({})", between(interval, decimals));
    strips.push_back(std::move(strip));
  }
  return figure_of(caption, axis, strips, keys);
}

Html distributions(const Caption& caption, const Scale& scale, double estimate,
                   const std::vector<Distribution>& schemes) {
  std::vector<Shares> shares;
  std::vector<double> values{estimate};
  for (const Distribution& scheme : schemes) {
    const Shares& own = shares.emplace_back(shares_of(scheme));
    values.insert(values.end(),
                  {past_tail(own.begin(), own.end()), past_tail(own.rbegin(), own.rend())});
    for (const auto& [label, interval] : scheme.intervals) {
      values.insert(values.end(), {interval.lower, interval.upper});
    }
  }
  const Axis axis = axis_of(scale, values);
  const int decimals = decimals_of(scale, axis);
  Legend keys{{kBars, "replicates"}, {kRule, "the estimate, " + fixed(estimate, decimals)}};
  std::vector<Strip> strips;
  for (std::size_t i = 0; i < schemes.size(); ++i) {
    strips.push_back(histogram(schemes[i], shares[i], axis, scale.reference));
    for (const auto& [label, interval] : schemes[i].intervals) {
      strips.push_back({label, background(axis, scale.reference), between(interval, decimals)});
      strips.back().strokes.push_back(whisker(kWhisker, axis, interval));
      strips.back().strokes.push_back(
          {{Shape::speck, kWhisker.colour}, strips.back().strokes.back().points});
    }
  }
  for (Strip& strip : strips) strip.strokes.push_back(rule(kRule, axis.place(estimate)));
  if (std::ranges::any_of(schemes, [&](const Distribution& scheme) {
        return std::ranges::contains(scheme.values, scale.reference);
      })) {
    keys.insert(keys.begin() + 1,
                {kSpike, "replicates that are exactly " + plain(scale.reference)});
  }
  return figure_of(caption, axis, strips, keys);
}

}  // namespace panelboot::report
