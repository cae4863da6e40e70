#include "io/protocol/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <vector>

#include "core/input_error.hpp"
#include "io/problems.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

constexpr std::size_t kMaxBytes = 4'000'000;
constexpr std::size_t kMaxKeyBytes = 200;
constexpr std::size_t kMaxDepth = 32;
constexpr int kMaxParts = 10'000;  // keys, lists and objects
constexpr int kMaxValues = 250'000;

// Follows the parser, to note the line of each key and to stop at a limit.
class Outline {
 public:
  Outline(const std::string& text, Document& document) : text_(text), document_(document) {}

  void scan() {
    // Values are dropped here: the parser that calls back is quadratic in those that it keeps.
    const auto follow = [this](int /*depth*/, Json::parse_event_t event, const Json& parsed) {
      visit(event, parsed);
      return event != Json::parse_event_t::value;
    };
    try {
      std::ignore = Json::parse(stream_, follow, /*allow_exceptions=*/true, /*comments=*/true);
    } catch (const Json::exception& error) {
      const std::string_view what = error.what();
      const std::size_t dash = what.find(" - ");
      const auto cause =
          what.substr(dash == std::string::npos ? what.find("] ") + 2 : dash + 3, 200);
      stop("not valid JSON: " + tidy(cause.substr(0, utf8_length(cause))));
    }
    problems_.throw_if_any();
  }

 private:
  struct Level {
    std::string path;
    bool is_list = false;
    std::size_t items = 0;
    std::string key;
    std::set<std::string> keys;
  };

  void visit(Json::parse_event_t event, const Json& parsed) {
    using Event = Json::parse_event_t;
    if (event == Event::object_end || event == Event::array_end) {
      levels_.pop_back();
    } else if (event == Event::value) {
      if (++values_ > kMaxValues) stop(fmt::format("more than the limit of {} values", kMaxValues));
      if (!levels_.empty()) ++levels_.back().items;
    } else if (++parts_ > kMaxParts) {
      stop(fmt::format("more than the limit of {} keys, lists and objects", kMaxParts));
    } else if (event == Event::key) {
      note_key(parsed.get<std::string>());
    } else {
      descend(event == Event::array_start);
    }
  }

  void descend(bool is_list) {
    if (levels_.size() == kMaxDepth) {
      stop(fmt::format("nested deeper than the limit of {} levels", kMaxDepth));
    }
    std::string path;
    if (!levels_.empty()) {
      Level& parent = levels_.back();
      path = parent.is_list ? item_path(parent.path, parent.items++)
                            : key_path(parent.path, parent.key);
    }
    levels_.push_back({path, is_list});
  }

  void note_key(const std::string& key) {
    if (key.size() > kMaxKeyBytes) stop(fmt::format("a key of more than {} bytes", kMaxKeyBytes));
    Level& level = levels_.back();
    level.key = key;
    const int first = document_.lines.emplace(key_path(level.path, key), line()).first->second;
    if (!level.keys.insert(key).second) {
      add(fmt::format("the key {} is given twice, first on line {}", in_quotes(key), first));
    }
  }

  int line() {
    const std::size_t read =
        text_.size() - std::max<std::streamsize>(stream_.rdbuf()->in_avail(), 0);
    for (; counted_ + 1 < read; ++counted_) line_ += text_[counted_] == '\n';
    return line_;
  }

  void add(const std::string& problem) {
    problems_.add(fmt::format("{}, line {}: {}", document_.source, line(), problem));
  }

  void stop(const std::string& problem) {
    add(problem);
    problems_.throw_if_any();
  }

  const std::string& text_;
  Document& document_;
  std::istringstream stream_{text_};
  std::vector<Level> levels_;
  Problems problems_;
  std::size_t counted_ = 0;
  int line_ = 1;
  int parts_ = 0;
  int values_ = 0;
};

}  // namespace

Document parse_document(const std::string& text, const std::string& source) {
  if (text.size() > kMaxBytes) {
    throw InputError(
        fmt::format("{}: larger than the limit of {} bytes for a protocol", source, kMaxBytes));
  }
  if (const std::size_t valid = utf8_length(text); valid < text.size()) {
    throw InputError(fmt::format("{}, line {}: the text is not UTF-8; save the file as UTF-8",
                                 source, 1 + std::count(text.begin(), text.begin() + valid, '\n')));
  }
  Document document{source};
  Outline(text, document).scan();
  document.root = Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  return document;
}

Document read_document(const std::filesystem::path& file) {
  std::ifstream stream = open_input(file);
  std::string text;
  for (char letter = 0; text.size() <= kMaxBytes && stream.get(letter);) text += letter;
  return parse_document(text, file.string());
}

std::string key_path(const std::string& parent, const std::string& key) {
  return parent.empty() ? key : parent + '.' + key;
}

std::string item_path(const std::string& parent, std::size_t index) {
  return fmt::format("{}[{}]", parent, index);
}

}  // namespace panelboot
