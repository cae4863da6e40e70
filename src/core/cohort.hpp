#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace panelboot {

// The panel's column for each role that both studies have.
struct PanelColumns {
  std::string area;
  std::string name;  // empty when the protocol names none
  std::string region;
  std::string year;
  std::string count;
  std::string exposure;
};

// What both protocols say about the panel and who is in the study.
struct CohortRules {
  PanelColumns columns;
  double exposure_unit = 1;
  std::vector<std::string> exclude_areas;
  std::optional<int> expected_areas;
};

enum class ValueKind {
  count,     // a whole number >= 0
  exposure,  // > 0
  number,
  label,  // text, such as a vintage
};

// One use that a study makes of a column. A column may have several.
struct ColumnUse {
  std::string column;
  ValueKind kind = ValueKind::number;
  std::vector<int> years;
  bool required = true;  // an area that lacks one of these values leaves the cohort
  // The value may not vary over `years` within an area, or, given `vintage` (a label column),
  // within an area and vintage.
  bool constant = false;
  std::string vintage;
};

// Every cell that a study reads. No other cell is checked, kept or part of the run's identity.
struct DataRequest {
  CohortRules rules;
  std::vector<ColumnUse> uses;
  // A year whose counts may not have come yet. It does not narrow the cohort: either no cohort area
  // has a count in it, or every one has a count and an exposure.
  std::optional<int> awaited_year;
  std::vector<std::string> optional_columns;  // blank throughout if the panel lacks them
};

struct Area {
  std::string code;
  std::string name;
  int region = 0;
};

struct Exclusion {
  std::string code;
  std::string name;
  std::string reason;
};

struct CohortColumn {
  std::vector<double> values;       // [area][year]; kMissing where blank or not read
  std::vector<std::string> labels;  // of a label column, ordered; its values index these
};

// The values that a study reads. Areas and regions are ordered trimmed and with ASCII case folded.
struct Cohort {
  std::vector<std::string> regions;
  std::vector<Area> areas;
  std::vector<int> years;                       // every year of the request, ascending
  std::map<std::string, CohortColumn> columns;  // by the protocol's spelling; exposure as filed
  std::vector<Exclusion> exclusions;

  // The column's value for every area, kMissing throughout in a year that was not read.
  std::vector<double> values(const std::string& column, int year) const;
};

}  // namespace panelboot
