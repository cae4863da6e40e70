#include "core/calibration/protocol.hpp"

#include <algorithm>
#include <iterator>
#include <set>

namespace panelboot::calibration {

std::vector<std::string> covariate_columns(const Protocol& protocol) {
  std::set<std::string> columns(protocol.static_controls.begin(), protocol.static_controls.end());
  columns.insert(protocol.dynamic_controls.begin(), protocol.dynamic_controls.end());
  for (const Structure& set : protocol.sensitivity) {
    for (const Term& term : set.terms) columns.insert(term.column);
  }
  return {columns.begin(), columns.end()};
}

std::vector<int> remaining_years(const Protocol& protocol) {
  std::vector<int> years;
  std::ranges::set_difference(protocol.development_years, protocol.without_years,
                              std::back_inserter(years));
  return years;
}

Candidate with_terms(Candidate candidate, const std::vector<Term>& added) {
  std::vector<Term>& terms = candidate.structure.terms;
  for (const Term& term : added) {
    if (!std::ranges::contains(terms, term)) terms.push_back(term);
  }
  return candidate;
}

std::vector<int> describing_years(const Protocol& protocol) {
  const std::vector<int>& years = protocol.development_years;
  return protocol.cohort.available ? years : std::vector{years.back()};
}

DataRequest data_request(const Protocol& protocol, bool assessed) {
  const PanelColumns& columns = protocol.cohort.columns;
  const std::vector<int>& years = protocol.development_years;
  const std::vector last = describing_years(protocol);
  DataRequest request{protocol.cohort};
  std::vector<ColumnUse>& uses = request.uses;
  const auto add_outcomes = [&](const std::vector<int>& of, bool required) {
    uses.push_back({columns.count, ValueKind::count, of, required});
    uses.push_back({columns.exposure, ValueKind::exposure, of, required});
  };
  add_outcomes(years, true);
  add_outcomes({protocol.assessment_year}, false);
  request.awaited_year = protocol.assessment_year;
  if (!assessed) request.withheld_years = {protocol.assessment_year};
  if (protocol.coordinates) {
    for (const std::string& column : {protocol.coordinates->east, protocol.coordinates->north}) {
      uses.push_back({.column = column, .years = last, .required_once = protocol.cohort.available});
    }
  }
  for (const std::string& control : protocol.static_controls) {
    uses.push_back({.column = control, .years = years, .constant = true});
  }
  for (const std::string& control : protocol.dynamic_controls) {
    uses.push_back({.column = control, .years = years});
  }
  for (const Structure& set : protocol.sensitivity) {
    for (const Term& term : set.terms) {
      uses.push_back({.column = term.column, .years = years, .required = false});
    }
  }
  if (protocol.contrast) {
    uses.push_back({.column = protocol.contrast->column, .years = last, .required = false});
    uses.push_back({.column = protocol.contrast->band_column, .years = last, .required = false});
  }
  return request;
}

}  // namespace panelboot::calibration
