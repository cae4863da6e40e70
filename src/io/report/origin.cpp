#include "io/report/origin.hpp"

#include <map>

#include "io/report/numbers.hpp"
#include "io/report/page.hpp"

namespace panelboot::report {
namespace {

constexpr std::size_t kMostExclusions = 200;  // named for one reason

Html nested(Value value) {
  Html entries;
  for (const auto& [key, member] : value.members()) {
    entries += markup("<dt>{}</dt><dd>{}</dd>", key, nested(member));
  }
  if (!entries.empty()) return markup("<dl>{}</dl>", entries);
  Row items;
  for (const Value item : value.items()) items.push_back(nested(item));
  return items.empty() ? Html(value.text()) : bullets(items);
}

Html on_one_line(Value value, bool inner = true) {
  Row parts;
  for (const auto& [key, member] : value.members()) {
    if (member.exists()) parts.push_back(markup("<i>{}</i> {}", key, on_one_line(member)));
  }
  Html line;
  for (const Html& part : parts) line += line.empty() ? part : "; " + part;
  if (!line.empty()) return inner ? markup("({})", line) : line;
  for (const Value item : value.items()) parts.push_back(on_one_line(item));
  return parts.empty() ? Html(value.text()) : listed(parts);
}

// It holds none of the user's text, so it is safe to paste.
Html command(Value summary) {
  Html line = markup("panelboot run PROTOCOL.json --data PANEL.csv --out DIR --solver {}",
                     summary["solver"].text());
  const Value replicates = summary["requested"]["replicates"];
  if (replicates.number() != summary["protocol"]["bootstrap"]["replicates"].number()) {
    line += " --replicates " + replicates.text();
  }
  if (summary["requested"]["exact"].is_true()) line += " --exact";
  return markup("<pre><code>{}</code></pre>\n", line);
}

}  // namespace

Html notes(Value summary) {
  const Html given = nested(summary["notes"]);
  const Html departures = bullets(summary["departures"].texts());
  return subsection("The protocol's notes", given.empty() ? paragraph("It has none.") : given) +
         subsection("This run's departures from the registered procedure",
                    departures.empty() ? paragraph("The run adds none to any that the notes list.")
                                       : departures);
}

Html exclusions(Value summary) {
  const std::vector<Value> excluded = summary["exclusions"].items();
  std::map<std::string, Row> by_reason;
  for (const Value area : excluded) {
    by_reason[area["reason"].text()].push_back(area_name(area["code"].text(), area["name"].text()));
  }
  Row reasons;
  for (const auto& [reason, areas] : by_reason) {
    reasons.push_back(markup("<b>{}, {}:</b> {}", counted(areas.size(), "area"), reason,
                             listed(areas, kMostExclusions)));
  }
  return paragraph(
             markup("The cohort has {}, in {}. Left out: {}.",
                    counted(summary["areas"].number(), "area"), listed(summary["regions"].texts()),
                    excluded.empty()
                        ? "none"
                        : counted(excluded.size(), "area") + ", each listed in summary.json")) +
         bullets(reasons);
}

Html reproduction(Value summary) {
  std::vector<Row> hashes;
  for (const auto& [part, hash] : summary["sha256"].members()) {
    hashes.push_back({part, markup("<code>{}</code>", hash.text())});
  }
  std::vector<Row> settings;
  for (const auto& [key, value] : summary["protocol"].members()) {
    if (value.exists()) settings.push_back({key, on_one_line(value, false)});
  }
  const Html how =
      paragraph(markup("With panelboot {}, alone or under <code>mpirun</code>. Replace the names "
                       "in capitals with your own paths.",
                       summary["version"].text()));
  return subsection("To reproduce these results", how + command(summary)) +
         figure("The same inputs give these hashes", table({"Of", "SHA-256"}, hashes, 2),
                "They cover the protocol's meaning and the values that the study reads, not the "
                "bytes of the files. manifest.json has the hash of each output.") +
         figure("The protocol's settings", table({"Key", "Value"}, settings, 2));
}

}  // namespace panelboot::report
