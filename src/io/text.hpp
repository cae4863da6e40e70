#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

namespace panelboot {

// Without spaces at either end, and with one plain space for each run of them within. Tabs, line
// breaks, other control characters and no-break spaces count as spaces.
std::string tidy(std::string_view text);

// The form in which names are matched and ordered: tidy, in ASCII lower case.
std::string fold(std::string_view text);

// Of ASCII letters.
std::string upper_case(std::string text);

// The length of the longest prefix that is UTF-8 with no NUL.
std::size_t utf8_length(std::string_view text);

// For a message: in quotes, on one line, and cut short if it is long.
std::string in_quotes(std::string_view text);

// Such as "2016, 2018-2020".
std::string list_years(const std::set<int>& years);

// The candidate that the fewest edits turn `name` into; empty if there are none.
std::string nearest(std::string_view name, std::span<const std::string> candidates);

}  // namespace panelboot
