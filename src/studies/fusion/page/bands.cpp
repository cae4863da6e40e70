#include <algorithm>
#include <cmath>

#include "studies/fusion/page/sections.hpp"

namespace panelboot::fusion::page {
namespace {

constexpr Pen kSteps{Shape::line, Colour::blue};
constexpr Pen kUnmerged{Shape::dot, Colour::orange};
constexpr Pen kKept{Shape::dashes, Colour::grey};

// Rate ratios against the reference band; missing where there is none.
struct Ratios {
  double fused = kMissing;
  Interval fused_draws;
  double unmerged = kMissing;
  Interval unmerged_interval;
};

std::vector<Ratios> ratios_of(const Results& results, std::size_t f) {
  const FoldOutcome& fold = results.last_fold().result.outcome;
  std::vector<Ratios> all(results.protocol.bands.count);
  for (int band = 0; band < std::ssize(all); ++band) {
    if (!results.bands[f].has_rate_ratio(band)) continue;
    const auto interval = [&](const Resampling* of) {
      if (of == nullptr || of->too_few() || band == results.bands[f].reference) return Interval{};
      const auto [lower, upper] = of->effects[f][band].interval;
      return Interval{std::exp(lower), std::exp(upper)};
    };
    all[band] = {std::exp(fold.effects[f][band]), interval(&results.draws()),
                 std::exp(fold.de_effects[f][band]), interval(results.find(Resampler::weights))};
  }
  return all;
}

std::string span_of(const MergedBand& band) {
  return whole(band.first + 1) + (band.last > band.first ? "–" + whole(band.last + 1) : "");
}

// One for all features, so that a small difference looks small.
Axis rate_axis(const Results& results) {
  std::vector<double> values{1};
  for (std::size_t f = 0; f < results.bands.size(); ++f) {
    for (const auto& [fused, draws, unmerged, interval] : ratios_of(results, f)) {
      values.insert(values.end(), {fused, unmerged, interval.lower, interval.upper});
    }
  }
  return log_axis("Rate ratio against band " + whole(results.protocol.bands.reference), values);
}

Html ratios_chart(const Results& results, std::size_t f, const Axis& rates) {
  const std::string& feature = results.protocol.features[f].column;
  const std::vector<Ratios> ratios = ratios_of(results, f);
  Chart chart(numbered_axis("Band of " + feature + " (1 has the highest values)", ratios.size()),
              rates);
  chart.horizontal(kReference, 1);
  for (const MergedBand& band : results.bands[f].merged) {
    const double ratio = std::exp(band.effect);
    if (band.first > 0) chart.vertical(kKept, band.first - 0.5, "kept boundary");
    chart.draw(kSteps, {{band.first - 0.5, ratio}, {band.last + 0.5, ratio}}, "F, merged");
  }
  const bool has_intervals = results.find(Resampler::weights) != nullptr;
  for (double x = 0; const auto& [fused, draws, unmerged, interval] : ratios) {
    chart.draw({Shape::hairline, kUnmerged.colour}, {{x, interval.lower}, {x, interval.upper}});
    chart.draw(kUnmerged, {{x++, unmerged}}, has_intervals ? "DE, with its interval" : "DE");
  }
  return chart.figure({"rates-" + feature, "F's shrunken steps, and DE's bands"});
}

Html stability_chart(const Results& results, std::size_t f) {
  const std::string& feature = results.protocol.features[f].column;
  Chart chart(numbered_axis("Band of " + feature + " (bars stand between two)",
                            results.protocol.bands.count),
              share_axis("Replicates that keep the boundary"));
  const double width = 0.7 / results.resamplings.size();
  for (std::size_t i = 0; const Resampling& of : results.resamplings) {
    for (double x = 0.15 + i * width; const double kept : of.choices.boundaries_kept[f]) {
      chart.draw({Shape::box, kSeries.at(i).colour}, {{x, 0}, {x + width, of.choices.share(kept)}},
                 scheme_label(of));
      ++x;
    }
    ++i;
  }
  if (results.draws().complete == 0) return {};
  return chart.figure({"boundaries-" + feature, "How often each boundary is kept"});
}

Html scores_words(const VintageBands& vintage, const MergedBand& band) {
  int digits = 4;
  for (std::size_t j = 1; j < vintage.cutpoints.size(); ++j) {
    digits = std::max(digits, digits_apart(vintage.cutpoints[j], {vintage.cutpoints[j - 1]}));
  }
  const auto [above, up_to] = vintage.scores_of(band);
  if (std::isnan(above)) return std::isnan(up_to) ? "any" : "up to " + plain(up_to, digits);
  return "over " + plain(above, digits) +
         (std::isnan(up_to) ? "" : ", up to " + plain(up_to, digits));
}

// Three cells, each with a line for each vintage.
Row holdings(const Results& results, std::size_t f, const MergedBand& band) {
  std::vector<bool> kept(results.protocol.bands.count - 1, true);
  std::fill(kept.begin() + band.first, kept.begin() + band.last, false);
  Row cells(3);
  auto vintage = results.bands[f].vintages.begin();
  for (const BandRun& run : band_runs(results.support[f], kept)) {
    if (run.first != band.first) continue;
    for (Html& cell : cells) cell += cell.empty() ? Html() : "<br>"_html;
    if (!vintage->label.empty()) cells[0] += markup("<i>{}:</i> ", vintage->label);
    cells[0] += run.areas > 0 ? scores_words(*vintage, band) : "empty";
    cells[1] += whole(run.areas);
    cells[2] += whole(run.events);
    ++vintage;
  }
  return cells;
}

Row band_head(const FeatureBands& bands, const Html& first, const Row& rest) {
  Row head{first, bands.vintages.at(0).label.empty() ? "Scores" : "Scores, by vintage", "Areas",
           "Events"};
  head.append_range(rest);
  return head;
}

Row band_row(const Results& results, std::size_t f, const MergedBand& band, const Row& rest) {
  Row row = holdings(results, f, band);
  row.insert(row.begin(), markup("<b>{}</b>", span_of(band)));
  row.append_range(rest);
  return row;
}

Html boundary_words(const Results& results, std::size_t f, int band) {
  if (band + 1 == results.protocol.bands.count) return {};
  Html shares;
  for (const Resampling* of : {&results.draws(), results.find(Resampler::weights)}) {
    if (of == nullptr || of->complete == 0) continue;
    shares += markup("{} {} of {}", shares.empty() ? "and in" : ",",
                     percent(of->choices.share(of->choices.boundaries_kept[f][band])),
                     of->resampler == Resampler::draws ? "draws" : "reweighted");
  }
  return glossed(markup("<b>{}|{} kept</b>", whole(band + 1), whole(band + 2)), shares);
}

Html merged_table(const Results& results, std::size_t f) {
  const FeatureBands& bands = results.bands[f];
  std::vector<Row> rows;
  Row empty;
  rows.reserve(bands.merged.size());
  for (const MergedBand& band : bands.merged) {
    rows.push_back(band_row(results, f, band,
                            {markup("<b>{}</b>", fixed(std::exp(band.effect), 3)),
                             boundary_words(results, f, band.last)}));
  }
  for (std::size_t band = 0; band < bands.empty.size(); ++band) {
    if (bands.empty[band]) empty.emplace_back(whole(band + 1));
  }
  Html note;
  if (!empty.empty()) {
    note = markup(
        "<b>Empty, and so without a rate ratio: band{} {}.</b> Tied scores stay in one band.",
        empty.size() > 1 ? "s" : "", listed(empty));
  }
  if (bands.base != bands.reference) {
    note += markup(" The reference is among them, so these ratios are against band {}.",
                   whole(bands.base + 1));
  }
  return figure(
      rows.size() == 1 ? "F merges all the bands into one"
                       : "F leaves " + counted(rows.size(), "merged band"),
      table(band_head(bands, "Bands", {"Rate ratio", rows.size() > 1 ? "Next boundary" : ""}), rows,
            2),
      note);
}

Html unmerged_table(const Results& results, std::size_t f) {
  const std::string level = plain(100 * results.draws().level) + "%";
  std::vector<Row> rows;
  for (int band = 0; const auto& [fused, draws, unmerged, interval] : ratios_of(results, f)) {
    rows.push_back(
        band_row(results, f, {band, band},
                 {fixed(fused, 3), between(draws, 3), fixed(unmerged, 3), between(interval, 3)}));
    ++band;
  }
  return folded(
      "Every band of " + results.protocol.features[f].column + ", under F and DE",
      table(band_head(results.bands[f], "Band",
                      {"F", "F in " + level + " of draws", "DE", "DE's " + level + " interval"}),
            rows, 2));
}

}  // namespace

Html merged_words(const Results& results) {
  Row cuts;
  for (std::size_t f = 0; f < results.bands.size(); ++f) {
    Row spans;
    for (const MergedBand& band : results.bands[f].merged) spans.emplace_back(span_of(band));
    if (spans.size() < 2) continue;
    cuts.push_back(
        markup("{} into {}", results.protocol.features[f].column,
               spans.size() > 3 ? counted(spans.size(), "merged band") : "bands " + listed(spans)));
  }
  return markup("For {}, F {}.", results.last_fold().name,
                cuts.empty() ? "merges every band, and so is B" : "splits " + listed(cuts, 4));
}

Html rates_by_band(const Results& results) {
  if (!results.last_fold().result.outcome.complete()) return {};
  Html content = paragraph(markup(
      "These are from the fold that predicts {}, whose F is the frozen model. Each rate ratio is "
      "against band {}, with the model's other terms held equal, and describes an association "
      "between areas. The penalty shrinks F's ratios towards each other, so their range over the "
      "draws need not hold the true ratio. DE is not shrunk{}.",
      results.last_fold().name, whole(results.protocol.bands.reference),
      results.find(Resampler::weights) != nullptr
          ? ", and its intervals, from the reweighted replicates, can be read in the usual way"
          : ""));
  const Axis rates = rate_axis(results);
  for (std::size_t f = 0; f < results.bands.size(); ++f) {
    const bool has_ratios = results.bands[f].base == results.bands[f].reference;
    content += subsection(results.protocol.features[f].column,
                          merged_table(results, f) +
                              columns((has_ratios ? ratios_chart(results, f, rates) : Html()) +
                                      stability_chart(results, f)) +
                              unmerged_table(results, f));
  }
  return content;
}

}  // namespace panelboot::fusion::page
