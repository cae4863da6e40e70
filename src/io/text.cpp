#include "io/text.hpp"

#include <fmt/format.h>
#include <openssl/asn1.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace panelboot {
namespace {

constexpr std::size_t kLongestShown = 60;

// The bytes taken by the space that `text` starts with, or 0.
std::size_t space_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0x80) return first <= ' ' || first == 0x7f ? 1 : 0;
  // A terminal obeys U+0080 to U+009F as it does ESC, and U+202A to U+202E reverse what follows.
  if (text.size() > 1 && text >= "\u0080" && text < "\u00a0") return 2;
  if (text.size() > 2 && text > "\u2029\xff" && text < "\u202f") return 3;
  for (const std::string_view space : {"\u00a0", "\u2009", "\u200b", "\u202f", "\ufeff"}) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

bool is_tidy_ascii(std::string_view text) {
  char last = ' ';
  for (const char letter : text) {
    if (letter < ' ' || letter > '~' || (letter == ' ' && last == ' ')) return false;
    last = letter;
  }
  return last != ' ';
}

// Whether the first eight bytes are all from 1 to 127.
bool starts_with_ascii_word(std::string_view text) {
  std::uint64_t word = 0;
  if (text.size() >= sizeof word) std::memcpy(&word, text.data(), sizeof word);
  return ((word | (word - 0x0101010101010101)) & 0x8080808080808080) == 0;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < to.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (letter != to[j])});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

std::string tidy(std::string_view text) {
  if (is_tidy_ascii(text)) return std::string(text);
  std::string tidied;
  bool gap = false;
  while (!text.empty()) {
    const std::size_t space = space_length(text);
    if (space == 0) {
      if (gap && !tidied.empty()) tidied += ' ';
      tidied += text.front();
    }
    gap = space > 0;
    text.remove_prefix(std::max<std::size_t>(space, 1));
  }
  return tidied;
}

std::string fold(std::string_view text) {
  std::string folded = tidy(text);
  for (char& letter : folded) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return folded;
}

std::string upper_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'a' && letter <= 'z') letter -= 'a' - 'A';
  }
  return text;
}

std::size_t utf8_length(std::string_view text) {
  std::size_t valid = 0;
  while (valid < text.size()) {
    if (starts_with_ascii_word(text.substr(valid))) {
      valid += sizeof(std::uint64_t);
      continue;
    }
    unsigned long point = 0;
    const int length = UTF8_getc(reinterpret_cast<const unsigned char*>(text.data() + valid),
                                 std::min<std::size_t>(text.size() - valid, 4), &point);
    if (length <= 0 || point == 0 || point > 0x10ffff || (point >= 0xd800 && point < 0xe000)) break;
    valid += length;
  }
  return valid;
}

std::string in_quotes(std::string_view text) {
  const std::size_t shown = utf8_length(text.substr(0, kLongestShown));
  return '"' + tidy(text.substr(0, shown)) + (shown < text.size() ? "...\"" : "\"");
}

std::string list_years(const std::set<int>& years) {
  std::string list;
  for (const int year : years) {
    if (!years.contains(year - 1)) {
      list += fmt::format("{}{}", list.empty() ? "" : ", ", year);
    } else if (!years.contains(year + 1)) {
      list += fmt::format("-{}", year);
    }
  }
  return list;
}

std::string nearest(std::string_view name, std::span<const std::string> candidates) {
  const std::string wanted = fold(name.substr(0, kLongestShown));
  std::string best;
  double lowest = std::numeric_limits<double>::infinity();
  for (const std::string& candidate : candidates) {
    const std::string offered = fold(std::string_view(candidate).substr(0, kLongestShown));
    if (offered.empty()) continue;
    // As a share of the longer name, or the shortest candidate would be near to everything.
    const double distance = static_cast<double>(edit_distance(wanted, offered)) /
                            std::max(wanted.size(), offered.size());
    if (distance < lowest) {
      lowest = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace panelboot
