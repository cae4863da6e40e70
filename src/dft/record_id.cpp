#include "dft/record_id.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/csv/number.hpp"
#include "io/panel/limits.hpp"
#include "io/text.hpp"

namespace panelboot::dft {
namespace {

// Empty for an id that is missing or in scientific notation.
std::string intact(std::string_view cell) {
  if (is_missing_mark(cell)) return {};
  std::string id = upper_case(tidy_code(cell));
  const auto is_mark = [](char letter) { return letter == '+' || letter == '.' || letter == ','; };
  if (std::ranges::none_of(id, is_mark)) return id;
  if (id.contains('E')) return {};
  std::erase_if(id, is_mark);  // thousands separators
  return id;
}

}  // namespace

RecordId::RecordId(CsvReader& csv)
    : index(csv.column({"collision_index", "accident_index"})),
      year(csv.find({"collision_year", "accident_year"})),
      csv_(csv),
      reference_(csv.find(
          {"collision_ref_no", "collision_reference", "accident_reference", "accident_ref_no"})) {}

RecordId::Id RecordId::read() {
  std::string id = intact(csv_[index]);
  // 2.02E+12 may have been written out again in full.
  const bool suspect = id.empty() || id.ends_with("0000000");
  if (!suspect || !year || !reference_) return {id};
  const std::string reference = intact(csv_[*reference_]);
  const auto its_year = csv_.integer(*year, 0, kLastYear);
  if (reference.empty() || !its_year) return {id};
  const std::string rebuilt = fmt::format("{}{:0>9}", *its_year, reference);
  return {rebuilt, rebuilt != id};
}

}  // namespace panelboot::dft
