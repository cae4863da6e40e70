#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace panelboot {

// Blank, or one of the marks that R, pandas, spreadsheets and official tables put for no value.
bool is_missing_mark(std::string_view cell);

// A finite number with this decimal mark, '.' or ','. It may have a per cent sign, and either an
// exponent or thousands separators (the other mark, a space or an apostrophe) every three digits.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

inline char other_mark(char decimal_mark) { return decimal_mark == '.' ? ',' : '.'; }

// Tidy, and without the ".0" that pandas gives a numeric code. Leading zeros stay.
std::string tidy_code(std::string_view cell);

}  // namespace panelboot
