#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "io/report/chart.hpp"
#include "io/report/numbers.hpp"
#include "studies/statistic/outputs.hpp"

namespace panelboot::statistic {
namespace {

using report::counted;
using report::Html;
using report::markup;
using report::paragraph;
using report::Row;
using report::whole;

constexpr std::size_t kMostNames = 30;
constexpr std::size_t kMostInWords = 3;
constexpr std::size_t kMostRows = 10;  // clusters, or causes of failure

// One value as the reader sees it: as a rate ratio if it is the logarithm of one, and to the
// decimals that its standard error warrants.
struct Shown {
  const std::string& name;
  const Estimate& estimate;
  bool ratio;

  double scaled(double value) const { return ratio ? std::exp(value) : value; }
  Interval scaled(Interval ends) const { return {scaled(ends.lower), scaled(ends.upper)}; }

  // Negative where a fixed number of decimals would not do.
  int decimals() const {
    const double error = estimate.standard_error * (ratio ? scaled(estimate.value) : 1);
    const double least = std::max(1e-11, 1e-9 * std::abs(estimate.value));
    if (std::isnan(error) || error < least || error > 1e12) return -1;
    return std::max(0, 2 - static_cast<int>(std::floor(std::log10(error))));
  }
  std::string number(double value) const {
    return decimals() < 0 ? report::figures(value, 4) : report::fixed(value, decimals());
  }
  std::string value() const { return number(scaled(estimate.value)); }
  std::string range(Interval ends) const {
    if (std::isnan(ends.lower) && std::isnan(ends.upper)) return number(kMissing);
    const auto end = [&](double at) { return std::isnan(at) ? "unbounded" : number(scaled(at)); };
    return end(ends.lower) + " to " + end(ends.upper);
  }
};

std::vector<Shown> shown_of(const Results& results) {
  std::vector<Shown> shown;
  for (std::size_t i = 0; i < std::min(results.estimates.size(), kMostNames); ++i) {
    shown.push_back(
        {results.subject.names[i], results.estimates[i], results.subject.log_rate_ratios});
  }
  return shown;
}

std::string level(const Results& results) {
  return report::plain(100 * results.subject.bootstrap.level) + "%";
}

std::string clusters(const Subject& subject) {
  return counted(subject.clusters.size(), "cluster") +
         (subject.column.empty() ? "" : " (" + subject.column + ")");
}

std::string basis(const Results& results) {
  if (!results.is_exact()) return counted(results.draws.complete(), "random draw");
  return fmt::format("all {} distinct resamples", whole(results.exact.planned()));
}

Html question(const Subject& subject) {
  if (subject.names.size() == 1) return markup("What is {}, and how sure is it?", subject.names[0]);
  const Row names(subject.names.begin(), subject.names.end());
  return markup("What are {}, and how sure are they?", report::listed(names, kMostInWords));
}

Html headline(const Results& results) {
  if (results.partial()) return counted(results.missing(), "sample") + " still to compute.";
  if (results.estimates.size() > kMostInWords) {
    return fmt::format("The table gives {} values, with their {} intervals.",
                       whole(results.estimates.size()), level(results));
  }
  Html text;
  for (const Shown& each : shown_of(results)) {
    const auto& [ends, reason, ranges] = each.estimate.t;
    text += markup("{}{}{} is {} ({}).", text.empty() ? "" : " ",
                   each.ratio ? "The rate ratio of " : "", each.name, each.value(),
                   reason.empty() ? level(results) + " interval " + each.range(ends)
                                  : "no interval: " + std::string(reason));
  }
  return text + (results.basis().failures.empty() ? "" : " Some replicates failed.");
}

// What each rate ratio says, and whether its interval bears that out.
Row meanings(const Results& results) {
  Row sentences;
  for (const Shown& each : shown_of(results)) {
    const Interval ends = each.estimate.t.ends;
    if (!each.ratio || results.partial() || std::isnan(ends.lower)) continue;
    const double change = each.scaled(each.estimate.value) - 1;
    const char* excludes = results.basis().failures.empty()
                               ? "The interval excludes 1."
                               : "The interval excludes 1, but is only diagnostic.";
    sentences.push_back(
        markup("{}: the rate is {}% {} {}. {}", each.name,
               report::figures(100 * std::abs(change), 2), change < 0 ? "lower" : "higher",
               each.name.contains('=') ? "than at the first level" : "for each rise of 1",
               ends.contains(0) ? "The interval includes 1, so no change is shown." : excludes));
  }
  return sentences;
}

Html verdict(const Results& results) {
  Row points = results.estimates.size() > kMostInWords ? Row{} : meanings(results);
  for (const std::string& caveat : caveats(results)) points.emplace_back(caveat);
  return paragraph(markup("Each value is that of the whole data. Its t interval comes from how it "
                          "varies over {} of the {}{}.",
                          basis(results), clusters(results.subject),
                          results.partial() ? " so far" : "")) +
         report::bullets(points);
}

Html main_table(const Results& results) {
  const bool ratio = results.subject.log_rate_ratios;
  std::vector<Row> rows;
  for (const Shown& each : shown_of(results)) {
    const Estimate& estimate = each.estimate;
    rows.push_back({each.name, each.value(), each.range(estimate.t.ends),
                    report::figures(estimate.standard_error), report::figures(estimate.bias, 2)});
  }
  const std::size_t others = results.estimates.size() - rows.size();
  return report::table({"Name", ratio ? "Rate ratio" : "Value", level(results) + " t interval",
                        ratio ? "Standard error of its log" : "Standard error",
                        ratio ? "Bias of its log" : "Bias"},
                       rows) +
         (others == 0 ? "" : paragraph("estimates.csv has the other " + whole(others) + "."));
}

Html distribution(const Results& results, const Shown& each) {
  const Replicates& replicates = each.estimate.replicates;
  report::Distribution plotted{basis(results), replicates.values(), replicates.ways()};
  for (double& value : plotted.values) value = each.scaled(value);
  std::vector<Row> rows;
  Row absent;
  const auto intervals = each.estimate.intervals();
  for (std::size_t k = 0; k < intervals.size(); ++k) {
    const auto& [ends, reason, ranges] = intervals[k];
    if (!reason.empty()) {
      absent.push_back(markup("There is no {} interval: {}.", kIntervalNames[k], reason));
      continue;
    }
    plotted.intervals.emplace_back(kIntervalNames[k], each.scaled(ends));
    if (std::isnan(ranges.lower.upper) && std::isnan(ranges.upper.lower)) continue;
    rows.push_back({kIntervalNames[k], each.range(ranges.lower), each.range(ranges.upper)});
  }
  const report::Scale scale{each.ratio ? "Rate ratio of " + each.name : each.name,
                            each.ratio ? 1 : kMissing, each.ratio, each.decimals()};
  return report::distributions({each.name, markup("{}: the replicates and the {} intervals",
                                                  each.name, level(results))},
                               scale, each.scaled(each.estimate.value), {plotted}) +
         report::bullets(absent) +
         report::folded(
             markup("Monte Carlo ranges of {}: where each end would lie with endless draws",
                    each.name),
             report::table({"Interval", "Lower end", "Upper end"}, rows));
}

Html distributions(const Results& results) {
  if (results.basis().complete() == 0) return {};
  Html content = paragraph(
      "The t and jackknife intervals allow for the number of clusters. The other three follow the "
      "replicates' shape, but with few clusters they tend to be too narrow.");
  for (const Shown& each : shown_of(results)) content += distribution(results, each);
  return content;
}

Html most_influential(const Results& results, std::size_t name, const Shown& each) {
  const std::vector<double>& without = results.left_out.values[name];
  const std::vector<double> change = results.influence_on(name);
  auto order = std::views::iota(0UZ, change.size()) | std::ranges::to<std::vector>();
  std::ranges::sort(order, {}, [&](std::size_t g) {
    return std::pair(std::isnan(change[g]) ? -HUGE_VAL : -std::abs(change[g]), g);
  });
  std::vector<Row> rows;
  for (const std::size_t g : order | std::views::take(kMostRows)) {
    rows.push_back({results.subject.clusters[g],
                    std::isnan(without[g]) ? "fails" : each.number(each.scaled(without[g])),
                    each.number(change[g])});
  }
  return report::table({"Cluster", each.ratio ? "Rate ratio without it" : "Value without it",
                        each.ratio ? "Influence on its log" : "Influence"},
                       rows);
}

Html influences(const Results& results) {
  if (!results.left_out.finished()) return {};
  Html content = paragraph(
      "The clusters with the most influence come first, and influence.csv has them all. A value "
      "that rests on one or two is less sure than its interval suggests.");
  const std::vector<Shown> shown = shown_of(results);
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const Html title =
        markup("{}, which is {} with every cluster", shown[i].name, shown[i].value());
    const auto part = shown.size() > kMostInWords ? report::folded : report::subsection;
    content += part(title, most_influential(results, i, shown[i]));
  }
  return content;
}

Html failures(const Results& results) {
  std::vector<Row> rows;
  for (const auto& [message, count] : results.basis().causes()) {
    if (rows.size() < kMostRows) rows.push_back({message, whole(count)});
  }
  if (rows.empty()) return {};
  return paragraph("A failed replicate is archived and never redrawn. failures.csv lists each.") +
         report::table({"Cause", "Replicates"}, rows);
}

Html methods(const Results& results) {
  const Subject& subject = results.subject;
  const std::size_t count = subject.clusters.size();
  const std::string how =
      results.is_exact()
          ? "on every distinct resample, weighted by its probability"
          : fmt::format("on {} (seed {})", counted(results.draws.planned(), "random resample"),
                        subject.bootstrap.seed);
  const std::size_t failed = results.basis().failures.size();
  return fmt::format(
      "Uncertainty was estimated by a cluster bootstrap: the {} were resampled with replacement, "
      "and the whole analysis was repeated {}. {} The standard error is the standard deviation of "
      "the complete replicates. The {} interval is the estimate{} plus or minus the standard error "
      "times the square root of {}/{} and the quantile of Student's t on {} of freedom.",
      clusters(subject), how,
      failed == 0 ? "None failed." : whole(failed) + " failed and were not redrawn.",
      level(results), subject.log_rate_ratios ? ", on the log scale," : "", count, count - 1,
      counted(count - 1.0, "degree"));
}

}  // namespace

report::Page page(const Results& results) {
  return {
      .question = question(results.subject),
      .subject = clusters(results.subject) + ", " + basis(results),
      .answer = results.partial() ? report::Answer::not_yet : report::Answer::none,
      .headline = headline(results),
      .verdict = verdict(results),
      .gates = report::figure("The estimates", main_table(results)),
      .sections = {{"Distributions", distributions(results)},
                   {"Influence", influences(results)},
                   {"Failures", failures(results)}},
      .methods = methods(results),
      .terms = {{"cluster", "a group of rows that are resampled together"},
                {"replicate", "the whole analysis done again on one draw"},
                {"t interval",
                 "the value, give or take a multiple of its standard error that "
                 "allows for the number of clusters"},
                {"standard error", "the standard deviation of the replicates"},
                {"bias", "the mean of the replicates less the value"},
                {"percentile", "the interval that holds the middle replicates"},
                {"basic", "the percentile interval, reflected about the value"},
                {"bca", "the percentile interval, corrected for bias and skew"},
                {"influence", "the value less the value without the cluster"},
                {"diagnostic", "a guide only, since the failed replicates are missing from it"}},
      .files = {{"estimates.csv", "each value, with its standard error, bias and five intervals"},
                {"replicates.csv", "the values in each random draw"},
                {"exact.csv", "the values in each distinct resample, with its probability"},
                {"influence.csv", "each value without each cluster"},
                {"failures.csv", "the message of each failed replicate"}}};
}

}  // namespace panelboot::statistic
