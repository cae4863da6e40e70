#include "io/panel/spellings.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "io/csv/number.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

constexpr std::size_t kMostKept = 200;  // more than an area has years

bool is_mixed_case(const std::string& text) {
  return std::ranges::any_of(text, [](char c) { return c >= 'a' && c <= 'z'; }) &&
         std::ranges::any_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
}

}  // namespace

bool Spellings::repeat(std::string_view cell, int votes) {
  const auto known = std::ranges::find(spellings_, cell, &Spelling::text);
  if (known != spellings_.end()) known->votes += votes;
  return known != spellings_.end();
}

void Spellings::add(std::string_view cell, int votes) {
  if (repeat(cell, votes)) return;
  const std::string spelling = tidy_code(cell);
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
    const bool numeric = spelling.votes > 0 && is_digits(spelling.text);
    return std::tuple(numeric ? spelling.text.size() : 0, spelling.votes,
                      is_mixed_case(spelling.text));
  };
  return spellings_.empty() ? "" : std::ranges::max(spellings_, {}, merit).text;
}

std::size_t Codes::add(std::string_view cell, int votes) {
  if (last_ < size() && spellings_[last_].repeat(cell, votes)) return last_;
  if (const auto met = codes_.find(cell); met != codes_.end()) {
    last_ = met->second;
  } else {
    last_ = codes_.try_emplace(code_key(cell), size()).first->second;
    codes_.emplace(cell, last_);
    spellings_.resize(std::max(size(), last_ + 1));
  }
  spellings_[last_].add(cell, votes);
  return last_;
}

std::optional<std::size_t> Codes::find(std::string_view cell) const {
  const auto code = codes_.find(code_key(cell));
  return code == codes_.end() ? std::nullopt : std::optional(code->second);
}

std::vector<std::size_t> Codes::in_order() const {
  std::vector<std::string> folded;
  folded.reserve(size());
  for (const Spellings& spellings : spellings_) folded.push_back(fold(spellings.usual()));
  std::vector<std::size_t> order(size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](std::size_t code) -> std::string_view { return folded[code]; });
  return order;
}

}  // namespace panelboot
