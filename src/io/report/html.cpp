#include "io/report/html.hpp"

#include <algorithm>
#include <array>

#include "io/report/numbers.hpp"

namespace panelboot::report {

std::string Html::escaped(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"";
  constexpr std::array kEntities{"&amp;", "&lt;", "&gt;", "&quot;"};
  std::string source;
  for (const char letter : text) {
    const bool control = static_cast<unsigned char>(letter) < ' ' && letter != '\n';
    if (const auto special = kSpecial.find(letter); special != std::string_view::npos) {
      source += kEntities.at(special);
    } else {
      source += control ? ' ' : letter;
    }
  }
  return source;
}

Html operator""_html(const char* literal, std::size_t size) {
  Html html;
  html.source_.assign(literal, size);
  return html;
}

Html listed(const Row& items, std::size_t most) {
  Html list;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    if (i > 0) list += i + 1 == items.size() ? " and " : ", ";
    list += items[i];
  }
  if (items.size() > most) list += markup(" and {} more", whole(items.size() - most));
  return list;
}

Html bullets(const Row& items) {
  Html list;
  for (const Html& item : items) list += markup("<li>{}</li>", item);
  return items.empty() ? list : markup("<ul>{}</ul>\n", list);
}

Html subsection(const Html& title, const Html& content) {
  return content.empty() ? content : markup("<h3>{}</h3>\n{}", title, content);
}

Html paragraph(const Html& text) { return markup("<p>{}</p>\n", text); }

Html columns(const Html& blocks) { return markup("<div class=\"columns\">{}</div>\n", blocks); }

Html figure(const Html& title, const Html& content, const Html& note) {
  return markup("<figure><figcaption>{}</figcaption>{}{}</figure>\n", title, content,
                note.empty() ? note : markup("<p class=\"note\">{}</p>", note));
}

Html table(const Row& head, const std::vector<Row>& rows, std::size_t text_columns) {
  if (rows.empty()) return {};
  const auto line = [&](const Row& row, const char* tag) {
    Html cells;
    for (std::size_t i = 0; i < row.size(); ++i) {
      cells += markup("<{0}{1}>{2}</{0}>", tag, i < text_columns ? R"( class="text")"_html : Html(),
                      row[i]);
    }
    return markup("<tr>{}</tr>\n", cells);
  };
  Html body;
  for (const Row& row : rows) body += line(row, "td");
  return markup("<div class=\"scroll\"><table><thead>{}</thead><tbody>{}</tbody></table></div>\n",
                line(head, "th"), body);
}

Html stacked(const Html& table) { return markup("<div class=\"stacked\">{}</div>", table); }

Html glossed(const Html& name, const Html& gloss) {
  return gloss.empty() ? name : markup("{} <small>{}</small>", name, gloss);
}

}  // namespace panelboot::report
