#include "studies/fusion/names.hpp"

#include <fmt/format.h>

#include <array>

namespace panelboot::fusion {
namespace {

void append(Texts& names, const Texts& more) { names.append_range(more); }

Texts feature_terms(const BandRule& bands, const std::string& feature, Model model) {
  if (model == kB) return {};
  if (model == kLinear) return {feature + "/linear"};
  if (model == kSmooth) return numbered(feature + "/spline_", 1, kSplineColumns);
  Texts names;
  for (int band = 1; band <= bands.count; ++band) {
    if (model == kQ) {
      const int pair = (band + 1) / 2;
      if (band % 2 == 0 || pair == (bands.reference + 1) / 2) continue;
      names.push_back(fmt::format("{}/pair_{}", feature, pair));
    } else if (band != bands.reference) {
      const int neighbour = band < bands.reference ? band + 1 : band - 1;
      names.push_back(fmt::format("{}/band_{}_less_{}", feature, band, neighbour));
    }
  }
  return names;
}

}  // namespace

Texts numbered(const std::string& prefix, int first, int last) {
  Texts names;
  for (int number = first; number <= last; ++number) {
    names.push_back(prefix + std::to_string(number));
  }
  return names;
}

Texts numbered_by_vintage(const FeatureScores& feature, int count) {
  Texts names;
  for (const std::string& vintage : feature.vintages) {
    append(names, numbered(vintage.empty() ? "" : vintage + "/", 1, count));
  }
  return names;
}

Texts baseline_names(const Protocol& protocol) {
  Texts names;
  for (const std::string& control : protocol.controls) names.push_back("control/" + control);
  if (protocol.history) names.emplace_back("history");
  return names;
}

Texts coefficient_names(const Protocol& protocol, Model model, int training_years) {
  Texts names{"intercept"};
  append(names,
         numbered("year/", protocol.first_year + 1, protocol.first_year + training_years - 1));
  append(names, baseline_names(protocol));
  for (const Feature& feature : protocol.features) {
    append(names, feature_terms(protocol.bands, feature.column, model));
  }
  return names;
}

Texts point_fold_names(const Panel& panel, const Cohort& cohort) {
  Texts names;
  for (const int year : panel.protocol.assessment_years) names.push_back(std::to_string(year));
  append(names,
         panel.groups == panel.regions ? cohort.regions : numbered("group ", 1, panel.groups));
  return names;
}

std::string name_of(SchemeKind kind) { return kind == SchemeKind::draws ? "draws" : "weights"; }

std::string name_of(Model model) { return std::string(kModelNames.at(model)); }

std::string name_of(Eligibility eligibility) {
  constexpr std::array names{"eligible", "inner_fit_failed", "outer_fit_failed", "too_few_areas",
                             "too_few_events"};
  return names.at(static_cast<int>(eligibility));
}

std::string name_of(HeldOutHistory held_out) {
  return held_out == HeldOutHistory::own ? "own" : "prior";
}

std::string name_of(Status status) {
  constexpr std::array names{"missing", "complete", "failed"};
  return names.at(static_cast<int>(status));
}

std::string cause_of(FoldStatus status) {
  constexpr std::array causes{"",
                              "",
                              "fewer than two regions to tune on",
                              "an assessed row has a vintage that no training row has",
                              "a comparator did not converge",
                              "no ratio is eligible"};
  return causes.at(static_cast<int>(status));
}

Status status_of(FoldStatus status) {
  if (status == FoldStatus::missing) return Status::missing;
  return status == FoldStatus::complete ? Status::complete : Status::failed;
}

}  // namespace panelboot::fusion
