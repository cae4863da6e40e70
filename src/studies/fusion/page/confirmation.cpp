#include <algorithm>
#include <cmath>

#include "io/report/cohort.hpp"
#include "studies/fusion/page/sections.hpp"

namespace panelboot::fusion::page {
namespace {

// Whether the year is fresh evidence.
Html freshness(const Confirmed& confirmed) {
  const Protocol& protocol = confirmed.protocol;
  const std::string year = std::to_string(confirmed.year);
  Html text;
  if (confirmed.look > 1) {
    text = markup(
        "<b>This is look {} at {}.</b> Its counts were scored before, so this is no "
        "fresh confirmation. ",
        whole(confirmed.look), year);
  }
  if (confirmed.year <= protocol.last_year) {
    return text +
           markup("<b>The run itself read the counts of {}</b>, so they are not new evidence.",
                  year);
  }
  if (confirmed.look == 1) text = markup("This is the first look at {} in the run's log. ", year);
  const bool reserved = std::ranges::contains(protocol.cohort.reserved_years, confirmed.year);
  return text + (reserved ? "The protocol reserved that year."
                          : "The protocol did not reserve that year.");
}

Html finding_of(const Confirmed& confirmed) {
  const auto& [lower, upper] = confirmed.gain_percent[kB].interval;
  if (confirmed.partial()) return "the draws are unfinished, so there is no interval to read";
  const char* finding = "F is not shown to differ from B";
  if (lower > 0) finding = "F is ahead of B";
  if (upper < 0) finding = "F is behind B";
  const bool seen = confirmed.look > 1 || confirmed.year <= confirmed.protocol.last_year;
  return markup("In {}{}, {}", std::to_string(confirmed.year),
                seen ? ", a year already looked at" : "", finding);
}

Html interval_words(const Confirmed& confirmed) {
  const Protocol& protocol = confirmed.protocol;
  const Interval interval = confirmed.gain_percent[kB].interval;
  if (confirmed.partial()) return {};
  if (std::isnan(interval.lower))
    return markup("There are too few draws or {}s for an interval.", unit(protocol));
  return markup("The {}% interval of that gain, <b>{}</b>, {}.",
                plain(100 * protocol.bootstrap.level), in_percent(interval), reading_of(interval));
}

Html gain_charts(const Confirmed& confirmed) {
  const std::string level = plain(100 * confirmed.protocol.bootstrap.level) + "% interval";
  std::vector<report::Estimate> models;
  models.reserve(kComparators.size());
  for (const Model model : kComparators) {
    const Estimate& gain = confirmed.gain_percent[model];
    models.push_back({described(model), gain.value, gain.interval});
  }
  std::vector<report::Estimate> regions;
  int better = 0;
  for (const ByModel<Scores>& scores : confirmed.by_region) {
    regions.push_back({confirmed.cohort.regions[regions.size()], gains_percent(scores)[kB]});
    better += regions.back().value > 0;
  }
  const Html partial = confirmed.partial() ? mark("partial") : Html();
  const Html title = markup("F beat B in {} of {}", whole(better),
                            counted(regions.size(), unit(confirmed.protocol)));
  return forest({"gains", markup("F's gain over each model, with its {}{}", level, partial),
                 "The fits are held fixed, so the intervals leave out the uncertainty of fitting."},
                gain_scale("each model"), models) +
         distributions({"replicates", "F's gain over B in each draw" + partial}, gain_scale("B"),
                       models[kB].value,
                       {{"Draws", confirmed.draws[kB], {}, {{level, models[kB].interval}}}}) +
         extremes({"regional-gains", title}, regions, "scores.csv");
}

}  // namespace

Page page_of(const Confirmed& confirmed) {
  const Protocol& protocol = confirmed.protocol;
  const Cohort& cohort = confirmed.cohort;
  const std::string year = std::to_string(confirmed.year);
  const std::string trained =
      fmt::format("{} to {}", protocol.first_year, protocol.assessment_years.back() - 1);
  std::vector<Term> glossary = terms(protocol);
  glossary.push_back({"replicate", "the same predictions, scored again on one draw"});
  const Html left_out =
      cohort.exclusions.empty()
          ? ""
          : markup(" The page lists the {} left out.", counted(cohort.exclusions.size(), "area"));
  return {
      .question = markup("Do merged bands of {} still help to predict {} in {}?",
                         feature_words(protocol), protocol.cohort.columns.count, year),
      .subject = markup("A fusion study's frozen fits, scored on {} in {}.",
                        outcome_words(protocol), counted(cohort.areas.size(), "area")),
      .answer = confirmed.partial() ? Answer::not_yet : Answer::none,
      .headline = finding_of(confirmed),
      .verdict = paragraph(model_words(protocol) +
                           markup(" Both were fitted to {}, and neither is refitted.", trained)) +
                 paragraph(markup("Predicting {} in {}, F's error (its deviance) was {}. {}",
                                  counted(cohort.areas.size(), "area"), year,
                                  against_b(confirmed.gain_percent[kB].value),
                                  interval_words(confirmed))) +
                 paragraph(freshness(confirmed) + left_out),
      .gates = scores_table(protocol, "Every frozen model, in " + year, confirmed.scores),
      .sections = {{"The gain", gain_charts(confirmed)}, cohort_section(cohort, protocol.cohort)},
      .methods = markup(
          "Six models of {}, fitted to {} and then frozen, predicted {} in {} with the effect of "
          "their last training year, and were compared by Poisson deviance. We drew the {} with "
          "replacement {} (seed {}), the same draws for every model and with the predictions held "
          "fixed, and took {}% t intervals of the gains on {} of freedom.",
          outcome_words(protocol), trained, counted(cohort.areas.size(), "area"), year,
          counted(cohort.regions.size(), unit(protocol)), counted(confirmed.planned, "time"),
          std::to_string(protocol.bootstrap.seed), plain(100 * protocol.bootstrap.level),
          counted(cohort.regions.size() - 1, "degree")),
      .terms = glossary,
      .files = {{"intervals.csv", "F's gains and their intervals"},
                {"scores.csv", "each model's scores, overall and by " + unit(protocol)},
                {"predictions.csv", "each count, and what each model expected"}}};
}

}  // namespace panelboot::fusion::page
