#include "io/protocol/field.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <map>
#include <set>

#include "io/problems.hpp"
#include "io/protocol/document.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

constexpr std::size_t kMaxTextBytes = 200;
constexpr double kLargestExactInteger = 0x1p53;

struct Reading {
  const Document& document;
  std::multimap<int, std::string> problems;  // by line

  void throw_if_any() const {
    Problems all;
    for (const auto& [line, problem] : problems) {
      all.add(fmt::format("{}, line {}: {}", document.source, line, problem));
    }
    all.throw_if_any();
  }

  int line(const std::string& path, int otherwise) const {
    const auto found = document.lines.find(path);
    return found == document.lines.end() ? otherwise : found->second;
  }
};

bool is_whole(const Json& value) {
  return value.is_number() && value.get<double>() == std::floor(value.get<double>());
}

std::string shown(const Json& value) {
  const std::string text = tidy(value.dump());
  const std::size_t length = utf8_length(std::string_view(text).substr(0, 60));
  return text.substr(0, length) + (length < text.size() ? "..." : "");
}

std::string describe(Range range) {
  if (range.low == kAnyNumber.low) return "a number";
  if (range.high == kAnyNumber.high) {
    return fmt::format("a number {} {}", range.open ? "above" : "of at least", range.low);
  }
  return range.open ? fmt::format("a number above {} and below {}", range.low, range.high)
                    : fmt::format("a number from {} to {}", range.low, range.high);
}

}  // namespace

struct Field::Node {
  Reading& reading;
  const Json* value = nullptr;  // null if absent
  std::string key;
  std::string path;
  int line = 1;
  std::list<Node> children;
  Json assumed;  // what `value` points to, if the protocol does not give it
  Json meaning;  // of a single value
  bool at_fallback = false;
  bool listed = false;  // read as a list
  bool optional = false;
  bool unordered = false;
  bool failed = false;

  Node& add(const Json* child, const std::string& child_key, const std::string& child_path) {
    const bool given = child != nullptr && !child->is_null();
    return children.emplace_back(Node{reading, given ? child : nullptr, child_key, child_path,
                                      reading.line(child_path, line)});
  }

  void fail(const std::string& problem) {
    if (failed) return;
    failed = true;
    reading.problems.emplace(line, (path.empty() ? "the protocol" : tidy(path)) + ' ' + problem);
  }

  // Whether there is a value that `fits`. If not, the problem is noted.
  template <class Test>
  bool expect(const Test& fits, const std::string& kind) {
    if (failed) return false;
    if (value == nullptr) {
      if (!optional) fail("is missing: it must be " + kind);
    } else if (!fits(*value)) {
      fail(fmt::format("is {}, but must be {}", shown(*value), kind));
    }
    return value != nullptr && !failed;
  }

  bool expect_object() { return expect(std::mem_fn(&Json::is_object), "an object, in { }"); }

  template <class T>
  T keep(T read, const std::optional<T>& fallback) {
    meaning = read;
    at_fallback = read == fallback;
    return read;
  }

  bool ok() const { return !failed && std::ranges::all_of(children, &Node::ok); }

  void find_unknown_keys() const {
    for (const Node& child : children) child.find_unknown_keys();
    if (children.empty() || value == nullptr || !value->is_object()) return;
    std::vector<std::string> known;
    for (const Node& child : children) known.push_back(child.key);
    for (const auto& [name, unused] : value->items()) {
      if (std::ranges::contains(known, name)) continue;
      reading.problems.emplace(
          reading.line(key_path(path, name), line),
          fmt::format("unknown key {}{}; the nearest known key is {}", in_quotes(name),
                      path.empty() ? "" : " in " + tidy(path), in_quotes(nearest(name, known))));
    }
  }

  // Null for a key that can be left out.
  Json canonical(bool filled_in) const {
    if (!meaning.is_null()) return at_fallback && !filled_in ? Json() : meaning;
    Json whole = listed ? Json::array() : Json::object();
    for (const Node& child : children) {
      Json part = child.canonical(filled_in);
      if (whole.is_array()) {
        whole.push_back(std::move(part));
      } else if (!part.is_null()) {
        whole[child.key] = std::move(part);
      }
    }
    if (unordered && listed) {
      std::multimap<std::pair<double, std::string>, Json> ordered;
      for (Json& item : whole) {
        std::pair order(item.is_number() ? item.get<double>() : 0, fold(item.dump()));
        ordered.emplace(std::move(order), std::move(item));
      }
      whole.clear();
      for (auto& [order, item] : ordered) whole.push_back(std::move(item));
    }
    return optional && whole.empty() && !(filled_in && listed) ? Json() : whole;
  }
};

Field Field::operator[](const std::string& key) const {
  const auto known = std::ranges::find(node_->children, key, &Node::key);
  if (known != node_->children.end()) return Field(*known);
  const bool given = node_->expect_object() && node_->value->contains(key);
  Node& child =
      node_->add(given ? &node_->value->at(key) : nullptr, key, key_path(node_->path, key));
  child.failed = node_->failed;  // one problem is enough for an object and all its keys
  return Field(child);
}

bool Field::present() const { return optional().node_->value != nullptr; }

Field Field::optional() const {
  node_->optional = true;
  return *this;
}

Field Field::or_else(const Json& value) const {
  if (node_->value == nullptr) node_->value = &(node_->assumed = value);
  return *this;
}

bool Field::is_list() const { return node_->value != nullptr && node_->value->is_array(); }
bool Field::is_object() const { return node_->value != nullptr && node_->value->is_object(); }
bool Field::is_number() const { return node_->value != nullptr && node_->value->is_number(); }

void Field::same_as(const Json& value) const { node_->meaning = value; }

int Field::integer(int low, int high, std::optional<int> fallback) const {
  if (fallback && !present()) return node_->keep(*fallback, fallback);
  const auto fits = [&](const Json& value) {
    return is_whole(value) && value.get<double>() >= low && value.get<double>() <= high;
  };
  if (!node_->expect(fits, fmt::format("a whole number from {} to {}", low, high))) return low;
  return node_->keep(node_->value->get<int>(), fallback);
}

double Field::number(Range range, std::optional<double> fallback) const {
  if (fallback) or_else(*fallback);
  const auto fits = [&](const Json& value) {
    const double x = value.is_number() ? value.get<double>() : std::nan("");
    return range.open ? range.low < x && x < range.high : range.low <= x && x <= range.high;
  };
  const bool huge = is_number() && std::abs(node_->value->get<double>()) >= kAnyNumber.high;
  if (!node_->expect(fits, describe(range) + (huge ? ", and below 1e100 in size" : ""))) {
    return range.low;
  }
  const double read = node_->keep(node_->value->get<double>() + 0.0, fallback);  // -0 is 0
  if (is_whole(node_->meaning) && std::abs(read) < kLargestExactInteger) {
    node_->meaning = static_cast<std::int64_t>(read);
  }
  return read;
}

std::uint64_t Field::seed() const {
  const auto fits = [](const Json& value) {
    return value.is_number_unsigned() || (is_whole(value) && value.get<double>() >= 0 &&
                                          value.get<double>() < kLargestExactInteger);
  };
  if (!node_->expect(fits, "a whole number from 0 to 2^64 - 1")) return 0;
  return node_->keep(node_->value->get<std::uint64_t>(), {});
}

bool Field::boolean(bool fallback) const {
  or_else(fallback);
  if (!node_->expect(std::mem_fn(&Json::is_boolean), "true or false")) return fallback;
  return node_->keep<bool>(node_->value->get<bool>(), fallback);
}

std::string Field::text() const {
  const auto fits = [](const Json& value) {
    return value.is_string() || value.is_number_integer();
  };
  if (!node_->expect(fits, "text, in double quotes")) return {};
  const Json& value = *node_->value;
  std::string read = tidy(value.is_string() ? value.get<std::string>() : value.dump());
  require(!read.empty() && read.size() <= kMaxTextBytes,
          fmt::format("must hold 1 to {} bytes of text", kMaxTextBytes));
  return node_->keep(std::move(read), {});
}

int Field::choice(const std::vector<std::string>& names, std::optional<int> fallback) const {
  if (fallback) or_else(names.at(*fallback));
  int index = 0;
  const auto fits = [&](const Json& value) {
    if (!value.is_string()) return false;
    index = std::ranges::find(names, fold(value.get<std::string>()), fold) - names.begin();
    return index < std::ssize(names);
  };
  if (!node_->expect(fits, fmt::format("\"{}\"", fmt::join(names, "\" or \"")))) return 0;
  node_->meaning = names[index];
  node_->at_fallback = index == fallback;
  return index;
}

void Field::free_form() const {
  if (present() && !node_->value->empty()) node_->meaning = *node_->value;
}

std::vector<Field> Field::items(int fewest, int most) const {
  node_->listed = true;
  if (!node_->expect(std::mem_fn(&Json::is_array), "a list, in [ ]")) return {};
  const Json& list = *node_->value;
  if (std::ssize(list) < fewest || std::ssize(list) > most) {
    const std::string range = fewest == most ? "" : fmt::format("{} to ", fewest);
    node_->fail(fmt::format("must have {}{} items, but has {}", range, most, list.size()));
    return {};
  }
  for (std::size_t i = node_->children.size(); i < list.size(); ++i) {
    node_->add(&list[i], "", item_path(node_->path, i));
  }
  return {node_->children.begin(), node_->children.end()};
}

std::vector<Field> Field::members(int most) const {
  if (!node_->expect_object()) return {};
  require(std::ssize(*node_->value) <= most, fmt::format("may have at most {} keys", most));
  if (node_->failed) return {};
  std::set<std::string> keys;
  for (const auto& [name, unused] : node_->value->items()) keys.insert(name);
  std::vector<Field> all;
  all.reserve(keys.size());
  std::set<std::string> tidied;
  for (const std::string& name : keys) {
    all.push_back((*this)[name]);
    require(tidied.insert(tidy(name)).second, "has two keys that read " + in_quotes(name));
  }
  return all;
}

std::string Field::key() const { return tidy(node_->key); }

std::vector<std::string> Field::texts(int fewest, int most) const {
  std::vector<std::string> all;
  std::set<std::string> seen;
  for (const Field item : items(fewest, most)) {
    all.push_back(item.text());
    item.require(seen.insert(all.back()).second, "is in the list already");
  }
  return all;
}

Field Field::unordered() const {
  node_->unordered = true;
  return *this;
}

bool Field::ok() const { return node_->ok(); }

void Field::require(bool holds, const std::string& rule) const {
  if (holds || !ok()) return;
  node_->fail(fmt::format("is {}, but {}", node_->value ? shown(*node_->value) : "absent", rule));
}

ProtocolForms read_fields(const Document& document, const std::function<void(Field)>& read) {
  Reading reading{document};
  Field::Node root{.reading = reading, .value = &document.root};
  read(Field(root));
  root.find_unknown_keys();
  reading.throw_if_any();
  return {root.canonical(/*filled_in=*/true), root.canonical(/*filled_in=*/false)};
}

int read_choice(const Document& document, const std::string& key,
                const std::vector<std::string>& names) {
  Reading reading{document};
  Field::Node root{.reading = reading, .value = &document.root};
  const int chosen = Field(root)[key].choice(names);
  reading.throw_if_any();
  return chosen;
}

}  // namespace panelboot
