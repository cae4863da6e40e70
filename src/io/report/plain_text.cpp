#include "io/report/plain_text.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace panelboot::report {
namespace {

constexpr std::size_t kColumns = 100;
constexpr std::size_t kGap = 2;
constexpr std::size_t kLeastWrapped = 16;  // letters in a column that has to wrap

// Html is well formed, and has '<', '>' and '&' only in tags and in these.
constexpr std::array<std::pair<std::string_view, char>, 4> kEntities{
    {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}}};

struct Element {
  std::string_view name;  // empty for text
  std::string_view attributes;
  std::string_view content;

  bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::contains(names, name);
  }
};

std::vector<Element> children(std::string_view source) {
  std::vector<Element> all;
  while (!source.empty()) {
    if (source.front() != '<') {
      all.push_back({.content = source.substr(0, source.find('<'))});
      source.remove_prefix(all.back().content.size());
      continue;
    }
    const std::string_view tag = source.substr(1, source.find('>') - 1);
    const std::size_t start = tag.size() + 2;
    std::size_t end = start;
    std::size_t after = start;
    const auto opens = [](std::string_view inside) {
      return !inside.ends_with('/') && inside != "br";
    };
    for (int depth = opens(tag); depth > 0;) {
      end = source.find('<', after);
      if (end == std::string_view::npos) throw std::logic_error("a tag of the page is not closed");
      after = source.find('>', end) + 1;
      depth += source[end + 1] == '/' ? -1 : opens(source.substr(end + 1, after - end - 2));
    }
    all.push_back({tag.substr(0, tag.find_first_of(" /")), tag, source.substr(start, end - start)});
    source.remove_prefix(after);
  }
  return all;
}

std::string unescaped(std::string_view source) {
  std::string text(source);
  for (std::size_t at = 0; (at = text.find('&', at)) != std::string::npos; ++at) {
    const auto* const entity = std::ranges::find_if(kEntities, [&](const auto& known) {
      return text.compare(at, known.first.size(), known.first) == 0;
    });
    if (entity != kEntities.end()) text.replace(at, entity->first.size(), 1, entity->second);
  }
  return text;
}

std::string words(const Element& element) {
  if (element.name.empty()) return unescaped(element.content);
  if (element.is({"svg", "template"})) return "";
  std::string text;
  for (const Element& child : children(element.content)) text += words(child);
  if (element.name == "small") return " (" + text + ")";
  if (element.name == "mark") return "[" + text + "]";
  if (element.name == "code") return "`" + text + "`";
  return element.is({"a", "b", "i", "em", "strong", "span", "sub", "sup"}) ? text
                                                                           : " " + text + " ";
}

std::string on_one_line(std::string_view text) {
  const std::vector<std::string> lines = wrapped(text, std::string::npos);
  return lines.empty() ? "" : lines.front();
}

struct TextCell {
  std::string text;
  bool left = false;
};
using Grid = std::vector<std::vector<TextCell>>;

void gather_rows(const Element& element, Grid& grid) {
  if (element.name == "tr") grid.emplace_back();
  if (element.is({"td", "th"})) {
    const bool left = element.attributes.contains(R"(class="text")");
    grid.back().push_back({on_one_line(words(element)), left});
  } else if (!element.name.empty()) {
    for (const Element& child : children(element.content)) gather_rows(child, grid);
  }
}

// The widest columns wrap, until the table fits or none can give more.
std::vector<std::size_t> column_widths(const Grid& grid) {
  std::vector<std::size_t> widths;
  std::vector<std::size_t> least;
  for (const auto& row : grid) {
    widths.resize(std::max(widths.size(), row.size()));
    least.resize(widths.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], letters(row[i].text));
      for (const auto& line : wrapped(row[i].text, &row == grid.data() ? 1 : kLeastWrapped)) {
        least[i] = std::max(least[i], letters(line));
      }
    }
  }
  while (std::accumulate(widths.begin(), widths.end(), kGap * widths.size()) > kColumns) {
    std::size_t slackest = 0;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] - least[i] > widths[slackest] - least[slackest]) slackest = i;
    }
    if (widths[slackest] == least[slackest]) break;
    --widths[slackest];
  }
  return widths;
}

std::string aligned(const std::vector<TextCell>& row, const std::vector<std::size_t>& widths) {
  std::vector<std::vector<std::string>> cells;
  std::size_t height = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    height = std::max(height, cells.emplace_back(wrapped(row[i].text, widths[i])).size());
  }
  std::string text;
  for (std::size_t line = 0; line < height; ++line) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string part = line < cells[i].size() ? cells[i][line] : "";
      const std::string padding(widths[i] - letters(part), ' ');
      text += std::string(kGap, ' ') + (row[i].left ? part + padding : padding + part);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

class Screen {
 public:
  void add(std::string_view source) {
    for (const Element& element : children(source)) add(element);
  }
  std::string finish() {
    end_block();
    return text_;
  }

 private:
  void add(const Element& element) {
    if (element.is({"details"}) || element.attributes.starts_with(R"(div class="drawn")")) return;
    if (!element.is({"p", "h1", "h2", "h3", "figcaption", "li", "ul", "dl", "dt", "dd", "div",
                     "figure", "table", "pre"})) {
      block_ += words(element);
      return;
    }
    end_block();
    if (element.is({"h2", "h3", "figure"}) && !text_.empty()) text_ += '\n';
    if (element.name == "table") {
      Grid grid;
      gather_rows(element, grid);
      const std::vector<std::size_t> widths = column_widths(grid);
      for (const auto& row : grid) text_ += aligned(row, widths);
    } else if (element.name == "pre") {
      text_ += "  " + unescaped(element.content) + '\n';
    } else if (element.is({"li", "dd"})) {
      block_ = words(element);
      end_block(element.name == "li" ? "  - " : "    ");
    } else {
      add(element.content);
      end_block();
    }
  }

  void end_block(std::string margin = "") {
    for (const std::string& line : wrapped(std::exchange(block_, ""), kColumns - margin.size())) {
      text_ += margin + line + '\n';
      margin.assign(margin.size(), ' ');
    }
  }

  std::string text_;
  std::string block_;
};

}  // namespace

std::string plain_text(const Html& html) {
  Screen screen;
  screen.add(html.source());
  return screen.finish();
}

std::string one_line(const Html& html) {
  return on_one_line(words({.name = "span", .content = html.source()}));
}

std::size_t letters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  std::size_t used = 0;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \n", at)) != std::string_view::npos;) {
    const std::string_view word = text.substr(at, text.find_first_of(" \n", at) - at);
    at += word.size();
    used += 1 + letters(word);
    if (lines.empty() || used > width) {
      lines.emplace_back(word);
      used = letters(word);
    } else {
      (lines.back() += ' ') += word;
    }
  }
  return lines;
}

}  // namespace panelboot::report
