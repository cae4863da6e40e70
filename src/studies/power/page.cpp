#include "studies/power/page.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/report/chart.hpp"
#include "io/report/cohort.hpp"
#include "io/report/numbers.hpp"
#include "io/text.hpp"

namespace panelboot::power {
namespace {

using report::Html;
using report::markup;
using report::paragraph;
using report::percent;
using report::plain;
using Line = report::Row;

std::string years_withheld(const Results& results) {
  const std::vector<int>& years = results.cells.withheld_years;
  return list_years({years.begin(), years.end()});
}

Html leading_table(const Results& results, const Wording& wording) {
  const Trial& trial = results.trial;
  std::vector<Line> rows;
  for (int arm = 0; arm < wording.leading_arms; ++arm) {
    for (std::size_t effect = 0; effect < trial.effects.size(); ++effect) {
      const Performance& of = results.series[effect][arm].performance;
      rows.push_back({trial.arms[arm].words, plain(trial.effects[effect]),
                      report::fixed(of.mean, wording.decimals) + " ± " +
                          report::fixed(of.mean_error, wording.decimals),
                      with_error(of.covers), with_error(of.holds[trial.check(wording.key_gate)]),
                      with_error(of.holds[trial.check("passed")])});
    }
  }
  return report::table({wording.arm, "Planted " + wording.effect, "Mean " + wording.estimate,
                        "Covers", wording.key_words, "Passed"},
                       rows);
}

Html gates_table(const Results& results, const Wording& wording, std::size_t arm) {
  const Trial& trial = results.trial;
  Line head{"Check"};
  std::vector<Line> rows{{"The interval covers"}};
  for (const Check& check : trial.checks) rows.push_back({check.words});
  for (std::size_t effect = 0; effect < trial.effects.size(); ++effect) {
    const Series& series = results.series[effect][arm];
    head.push_back(markup("Planted {} {}", wording.effect, plain(trial.effects[effect])));
    rows.front().emplace_back(with_error(series.performance.covers));
    for (int k = 0; k < std::ssize(trial.checks); ++k) {
      const Html share = with_error(series.performance.holds[k]);
      const bool blocks = std::ranges::contains(series.blocking, k);
      rows[k + 1].push_back(blocks ? markup("<b>{}</b>", share) : share);
    }
  }
  std::ranges::rotate(rows, rows.begin() + 1);
  return report::table(head, rows);
}

Html every_gate(const Results& results, const Wording& wording) {
  Html html = paragraph(
      "How often each check holds. In bold, for each size, is the gate that blocks most: the one "
      "that holds least often.");
  for (int arm = 0; arm < std::ssize(results.trial.arms); ++arm) {
    const auto part = arm < wording.leading_arms ? report::subsection : report::folded;
    html += part(results.trial.arms[arm].words, gates_table(results, wording, arm));
  }
  return html;
}

Html simulated_counts(const Results& results, const Wording& wording) {
  const std::vector<int> read = results.cohort.years_with(results.cells.rules.columns.count);
  return paragraph(markup(
             "The areas, exposures and other columns are the panel's own, and only "
             "the counts are simulated. The counts of {} were read, and none of {}. {}",
             list_years({read.begin(), read.end()}), years_withheld(results), wording.model)) +
         paragraph(
             "The variation about that model was split into four parts, beyond Poisson noise. "
             "Each simulated panel draws them afresh, and is the same for every size but for what "
             "is planted.") +
         variation_table(results.variation) +
         paragraph(
             "The parts are estimates, and are taken as known. Later years keep the last fitted "
             "year's rates, so a real trend or shock would fail the gates on O/E more often than "
             "this shows.");
}

}  // namespace

std::string with_error(const Share& share) {
  if (share.count == 0 || share.count == share.of) return percent(share.value());
  return percent(share.value()) + " ± " + report::fixed(100 * share.standard_error(), 1);
}

std::string effect_words(const Trial& trial, const Wording& wording, int effect) {
  if (trial.log_size(effect) == 0) return "no " + wording.effect;
  return fmt::format("a {} of {}", wording.effect, plain(trial.effects[effect]));
}

Html smallest_words(const Results& results, const Wording& wording, int arm) {
  const Trial& trial = results.trial;
  const auto found = [&](int effect) {
    return trial.found(results.series[effect][arm].performance);
  };
  const auto in_full = [&](int effect) {
    const double change = std::expm1(trial.log_size(effect));
    return markup("{} (rates {}% {})", effect_words(trial, wording, effect),
                  plain(100 * std::abs(change), 2), change > 0 ? "higher" : "lower");
  };
  const auto how_often = [&](int effect) {
    return markup("{}, in {} of panels", in_full(effect), percent(found(effect).value()));
  };
  if (const std::optional<int> effect = results.smallest_found(arm)) {
    return "the smallest planted effect that is found four times in five is " + how_often(*effect);
  }
  const Html none = markup("no planted {} is found four times in five", wording.effect);
  std::optional<int> best;
  for (const int effect : results.by_size()) {
    if (trial.log_size(effect) != 0 && (!best || found(effect).count >= found(*best).count)) {
      best = effect;
    }
  }
  if (!best) return none + ", since none was planted";
  if (found(*best).count > 0) return none + ". The most often found is " + how_often(*best);
  return markup("{}, nor even once, up to {}", none, in_full(*best));
}

Html blocking_words(const Results& results, const Wording& wording, int effect, int arm) {
  const Series& series = results.series[effect][arm];
  if (series.blocking.empty()) return {};
  Line gates;
  for (const int gate : series.blocking) {
    gates.push_back(markup("“{}”", results.trial.checks[gate].words));
  }
  const bool one = gates.size() == 1;
  return markup("With {}, the {} most {} {}, which {} in {} of panels.",
                effect_words(results.trial, wording, effect),
                one ? "gate that blocks" : "gates that block", one ? "is" : "are",
                report::listed(gates, 3), one ? "fails" : "each fail",
                percent(series.performance.holds[series.blocking.front()].complement().value()));
}

Html variation_table(const Variation& variation) {
  const auto deviation = [](const char* part, const char* gloss, double value) {
    return Line{report::glossed(part, gloss), "standard deviation of the log rate",
                report::fixed(value, 3)};
  };
  return report::table({"Part", "Measure", "Size"},
                       {deviation("Region", "the same in every year", variation.region),
                        deviation("Area", "the same in every year", variation.area),
                        deviation("Region-year", "new each year", variation.region_year),
                        {report::glossed("Dispersion", "new for each count"), "NB2 alpha",
                         report::fixed(variation.alpha, 4)}},
                       2);
}

Html one_study(const Trial& trial, std::int64_t task, const std::vector<Verdict>& verdicts) {
  const std::int64_t effects = std::ssize(trial.effects);
  const std::int64_t simulation = task / effects;
  Html html = paragraph(markup("Simulation {}, with an effect of {}.", report::whole(simulation),
                               plain(trial.effects[task % effects])));
  for (std::size_t arm = 0; arm < verdicts.size(); ++arm) {
    const auto& [estimate, interval, holds] = verdicts[arm];
    std::vector<Line> rows{{"Estimate", report::fixed(estimate, 3)},
                           {"Interval", report::between(interval, 3)}};
    for (std::size_t k = 0; k < holds.size(); ++k) {
      rows.push_back({trial.checks[k].words, report::outcome(report::answer_of(holds[k]))});
    }
    html += report::table({trial.arms[arm].words, ""}, rows);
  }
  return html;
}

Html curve(const Results& results, const Wording& wording, report::Caption caption, int arms,
           const std::function<Share(const Performance&)>& share_of) {
  const Trial& trial = results.trial;
  report::Chart chart(report::linear_axis(wording.axis, trial.effects),
                      report::share_axis("Share of simulated panels"));
  // The first is drawn last, and each a little to one side, so that none hides another.
  const double shift = (trial.effects.back() - trial.effects.front()) / 150;
  arms = std::min<int>(arms, trial.arms.size());
  for (int arm = arms - 1; arm >= 0; --arm) {
    std::vector<report::Point> points;
    std::vector<Interval> bars;
    for (std::size_t effect = 0; effect < trial.effects.size(); ++effect) {
      const Share share = share_of(results.series[effect][arm].performance);
      points.push_back({trial.effects[effect] + shift * (arm - (arms - 1) / 2.0), share.value()});
      bars.push_back(share.interval());
    }
    chart.curve(report::kSeries.at(arm), points, bars, trial.arms[arm].words);
  }
  chart.horizontal(report::kTarget, 0.8, "Four times in five");
  caption.note = "Bars are 95% Monte Carlo intervals. Only the marked sizes were simulated.";
  return chart.figure(caption);
}

report::Page start_page(const Results& results, const Wording& wording, const Html& chart) {
  const std::string panels = report::counted(results.planned, "simulated panel");
  report::Page page;
  page.subject = markup("{}; {} for each size of {}. No count of {} was read.",
                        report::counted(std::ssize(results.cohort.areas), "area"), panels,
                        wording.effect, years_withheld(results));
  const auto& [region, area, region_year, alpha] = results.variation;
  const Html variation = markup(
      "The simulated log rates vary by region, area and region-year, with standard deviations of "
      "{}, {} and {}, and the counts have an NB2 dispersion of {}.",
      report::fixed(region, 3), report::fixed(area, 3), report::fixed(region_year, 3),
      report::fixed(alpha, 4));
  page.gates =
      chart + report::figure(
                  "The simulated studies, by size of " + wording.effect,
                  leading_table(results, wording),
                  "Shares are of the simulated panels, and ± gives a Monte Carlo standard error. " +
                      variation);
  page.sections = {{"Each gate", every_gate(results, wording)},
                   {"Simulated counts", simulated_counts(results, wording)},
                   report::cohort_section(results.cohort, results.cells.rules)};
  page.methods = markup(
      "Power was estimated from {} for each size of {}, on the cohort's own areas, exposures and "
      "covariates, and without reading the counts of {}. {} {} These were estimated from the same "
      "fit. Each panel was given {}.",
      panels, wording.effect, years_withheld(results), wording.model, variation, wording.study);
  page.terms = {{"planted", "put into the simulated counts on purpose, so that it is known"},
                {"simulated panel", "the real areas and years, with counts drawn from a model"},
                {"cover",
                 "an interval covers if it holds the mean estimate of all the simulated "
                 "panels of that size"}};
  page.files = {{"power.csv", "how often each check holds, with its Monte Carlo standard error"},
                {"simulations.csv", "each simulated study's estimate, interval and checks"}};
  return page;
}

report::Page finish_page(report::Page page, const Results& results) {
  const std::int64_t planned = results.planned * std::ssize(results.series);
  if (results.missing() > 0) {
    page.answer = report::Answer::not_yet;
    page.headline = markup("{} of {} simulated studies are done.",
                           report::whole(planned - results.missing()), report::whole(planned));
    page.verdict = paragraph("The shares below are of those done so far.");
  }
  std::int64_t failed = 0;
  for (const auto& of_effect : results.series) {
    failed += of_effect.front().performance.estimated.complement().count;
  }
  if (failed > 0) {
    page.verdict += paragraph(markup(
        "In {} of the {} simulated studies the fits failed and gave no estimate. These count as "
        "neither passing nor covering.",
        report::whole(failed), report::whole(planned - results.missing())));
  }
  // With fewer, a share of four in five has a standard error of over 0.04.
  if (results.missing() == 0 && results.planned < 100) {
    page.verdict += paragraph(markup(
        "With only {} for each size, a share may be off by up to {} percentage points. A larger "
        "<code>--simulations</code> adds to this run.",
        report::counted(results.planned, "simulated panel"),
        report::whole(100 / std::sqrt(results.planned))));
  }
  return page;
}

}  // namespace panelboot::power
