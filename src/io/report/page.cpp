#include "io/report/page.hpp"

#include "io/report/numbers.hpp"
#include "io/report/origin.hpp"
#include "io/report/style.hpp"

namespace panelboot::report {
namespace {

const char* class_of(std::optional<bool> holds) {
  if (!holds) return "unknown";
  return *holds ? "yes" : "no";
}

}  // namespace

Html document(Value summary, Page page) {
  page.sections.push_back({"Notes, limits and departures", notes(summary)});
  page.sections.push_back({"Cohort and reproduction", exclusions(summary) + reproduction(summary)});
  if (const Value status = summary["notes"]["status"]; status.exists()) {
    page.verdict += markup(R"(<p class="note">The protocol's status: {}</p>)", status.text());
  }
  Html links;
  Html sections;
  for (int number = 0; const auto& [title, content] : page.sections) {
    if (content.empty()) continue;
    const std::string id = fmt::format("section-{}", ++number);
    links += markup("<a href=\"#{}\">{}</a> ", id, title);
    sections += markup("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, content);
  }
  return markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<header><h1>{0}</h1><p>{2}</p></header>
<main>
<section id="verdict"><div class="verdict {3}"><h2>{4}</h2>
{5}</div>
{6}</section>
<nav>{7}</nav>
{8}</main>
</body>
</html>
)",
                summary["id"].text(), style_sheet(), page.subject, class_of(page.passed),
                page.headline, page.verdict, page.gates, links, sections);
}

Html outcome(Value holds) {
  if (!holds.exists()) return R"(<b class="unknown">not known</b>)"_html;
  return markup(R"(<b class="{}">{}</b>)", class_of(holds.is_true()),
                holds.is_true() ? "✓\u00a0met" : "✗\u00a0not\u00a0met");
}

Html area_name(const std::string& code, const std::string& name) {
  return name.empty() || name == code ? Html(code) : markup("{} ({})", name, code);
}

Html mark(const Html& word) { return markup(" <mark>{}</mark> ", word); }

std::string Resampling::amount(double value) const {
  return exact() ? percent(value) : whole(value);
}

Html Resampling::marks() const {
  Html all;
  if (supplementary) all += mark("supplementary");
  if (partial()) all += mark("partial");
  if (of["diagnostic"].is_true()) all += mark("diagnostic");
  return all;
}

Html Resampling::basis() const {
  Html text = markup("{}% intervals, from {} complete of {}", plain(100 * of["level"].number()),
                     whole(of["complete"].number()), name);
  if (!exact()) return text + ".";
  return text + markup(", each weighted by its probability. Those that failed have probability {}.",
                       figures(of["failed_probability"].number()));
}

std::vector<Resampling> resamplings_of(Value summary) {
  std::vector<Resampling> all;
  for (const auto& [key, unit] :
       {std::pair{"bootstrap", "registered draw"}, {"extended", "draw"}, {"exact", "resample"}}) {
    const Value of = summary[key];
    if (all.empty() || of.exists()) {
      all.push_back({of, counted(of["planned"].number(), unit), !all.empty()});
      if (all.back().exact()) all.back().name += " of the exact bootstrap";
    }
  }
  return all;
}

Html caveats(Value summary) {
  Html all;
  for (const Resampling& resampling : resamplings_of(summary)) {
    const std::size_t failed = resampling.of["failed"].items().size();
    Html text;
    if (resampling.supplementary) {
      text += markup("Results over {} follow the registered ones, and cannot change the verdict. ",
                     resampling.name);
    }
    if (resampling.partial()) {
      text += markup("Not yet computed: {} of {}. ", whole(resampling.of["missing"].number()),
                     resampling.name);
    }
    if (failed > 0) text += markup("Failed: {} of {}. ", whole(failed), resampling.name);
    if (resampling.of["diagnostic"].is_true()) text += "The intervals leave those out.";
    if (!text.empty()) all += paragraph(resampling.marks() + text);
  }
  return all;
}

}  // namespace panelboot::report
