#include "io/panel/spellings.hpp"

#include <algorithm>
#include <tuple>

namespace panelboot {
namespace {

constexpr std::size_t kMostKept = 200;  // more than an area has years

bool is_mixed_case(const std::string& text) {
  return std::ranges::any_of(text, [](char c) { return c >= 'a' && c <= 'z'; }) &&
         std::ranges::any_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
}

}  // namespace

void Spellings::add(const std::string& spelling, int votes) {
  if (spelling.empty()) return;
  const auto known = std::ranges::lower_bound(spellings_, spelling, {}, &Spelling::text);
  if (known != spellings_.end() && known->text == spelling) {
    known->votes += votes;
  } else if (spellings_.size() < kMostKept) {
    spellings_.insert(known, {spelling, votes});
  }
}

void Spellings::add(const Spellings& more) {
  for (const Spelling& spelling : more.spellings_) add(spelling.text, spelling.votes);
}

std::string Spellings::usual() const {
  const auto merit = [](const Spelling& spelling) {
    return std::tuple(spelling.votes, is_mixed_case(spelling.text));
  };
  return spellings_.empty() ? "" : std::ranges::max(spellings_, {}, merit).text;
}

}  // namespace panelboot
