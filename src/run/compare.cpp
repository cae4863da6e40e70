#include "run/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "io/panel/cohort_datasets.hpp"
#include "io/report/plain_text.hpp"
#include "io/text.hpp"
#include "run/amendment.hpp"
#include "run/archived_run.hpp"
#include "run/directory.hpp"
#include "run/tally.hpp"

namespace panelboot {
namespace {

std::string section(const std::string& title, const Texts& lines) {
  if (lines.empty()) return title + ": the same.\n\n";
  return fmt::format("{}:\n  {}\n\n", title, fmt::join(lines, "\n  "));
}

// With the options that each was run with.
Json registered(const ArchivedRun& run) {
  Json protocol = run.study->registration().protocol;
  for (const auto& [name, value] : run.request.settings) protocol["--" + name] = value;
  for (const auto& [stage, count] : run.archive.layout().extent) {
    if (count > 0) protocol["--" + stage] = count;
  }
  return protocol;
}

Texts protocol_lines(const ArchivedRun& first, const ArchivedRun& second) {
  Texts lines;
  for (const auto& [key, before, after] : protocol_changes(registered(first), registered(second))) {
    lines.push_back(fmt::format("{}: {} -> {}", key, before.empty() ? "absent" : before,
                                after.empty() ? "absent" : after));
  }
  return lines;
}

std::map<std::string, std::size_t> places(const Cohort& cohort) {
  std::map<std::string, std::size_t> found;
  for (const Area& area : cohort.areas) found.emplace(fold(area.code), found.size());
  return found;
}

void add_own_parts(const Cohort& cohort, const Cohort& other, const char* which, Texts& lines) {
  const auto add = [&](const char* what, const Texts& names) {
    constexpr std::size_t kMostListed = 20;
    if (names.empty()) return;
    lines.push_back(
        fmt::format("{} only in the {} ({}): {}{}", what, which, names.size(),
                    fmt::join(std::span(names).first(std::min(names.size(), kMostListed)), ", "),
                    names.size() > kMostListed ? ", ..." : ""));
  };
  const auto others = places(other);
  Texts areas;
  Texts years;
  Texts columns;
  for (const Area& area : cohort.areas) {
    if (!others.contains(fold(area.code))) areas.push_back(area.code);
  }
  for (const int year : cohort.years) {
    if (!std::ranges::binary_search(other.years, year)) years.push_back(std::to_string(year));
  }
  for (const auto& [name, column] : cohort.columns) {
    if (!name.empty() && !other.columns.contains(name)) columns.push_back(name);
  }
  add("areas", areas);
  add("years", years);
  add("columns", columns);
}

void add_changed_values(const Cohort& first, const Cohort& second, Texts& lines) {
  const auto others = places(second);
  std::vector<std::pair<std::size_t, std::size_t>> shared;
  for (const auto& [code, place] : places(first)) {
    if (others.contains(code)) shared.emplace_back(place, others.at(code));
  }
  const auto moved = std::ranges::count_if(shared, [&](const auto& area) {
    return fold(first.regions[first.areas[area.first].region]) !=
           fold(second.regions[second.areas[area.second].region]);
  });
  if (moved > 0) lines.push_back(fmt::format("areas in another region: {}", moved));
  for (const auto& [name, column] : first.columns) {
    if (!second.columns.contains(name)) continue;
    int changed = 0;
    std::string example;
    for (const int year : first.years) {
      const auto before = first.values(name, year);
      const auto after = second.values(name, year);
      for (const auto& [i, j] : shared) {
        if (std::isnan(before[i]) || std::isnan(after[j]) || before[i] == after[j]) continue;
        if (changed++ == 0)
          example =
              fmt::format("{} in {}: {} -> {}", first.areas[i].code, year, before[i], after[j]);
      }
    }
    if (changed > 0)
      lines.push_back(
          fmt::format("values of {} that differ: {}, such as {}", name, changed, example));
  }
}

Texts cohort_lines(const ArchivedRun& first, const ArchivedRun& second) {
  Texts lines;
  if (first.datasets.contains("cohort/areas") && second.datasets.contains("cohort/areas")) {
    const Cohort before = cohort_from(first.datasets);
    const Cohort after = cohort_from(second.datasets);
    add_own_parts(before, after, "first", lines);
    add_own_parts(after, before, "second", lines);
    add_changed_values(before, after, lines);
  }
  for (const auto& [key, before, after] :
       protocol_changes(hashes_in(first.archive.layout().identity),
                        hashes_in(second.archive.layout().identity))) {
    if (key != "protocol") lines.push_back(fmt::format("the hash of {} differs", key));
  }
  return lines;
}

std::string shown(double value, Interval interval) {
  if (std::isnan(value)) return "none";
  if (std::isnan(interval.lower)) return fmt::format("{:.4g}", value);
  return fmt::format("{:.4g} ({:.4g} to {:.4g})", value, interval.lower, interval.upper);
}

// Over the draws that are complete in both.
Interval paired_interval(const Headline& first, const Headline& second, double level) {
  std::vector<double> differences;
  for (std::size_t i = 0; i < std::min(first.draws.size(), second.draws.size()); ++i) {
    const double difference = second.draws[i] - first.draws[i];
    if (!std::isnan(difference)) differences.push_back(difference);
  }
  return percentile_interval(differences, level);
}

std::string results_table(const Findings& first, const Findings& second, double level) {
  const bool paired = !first.draws.empty() && first.draws == second.draws;
  std::vector<std::array<std::string, 4>> rows{{"", "first", "second", "second less first"}};
  for (const Headline& one : first.headlines) {
    const auto found = std::ranges::find(second.headlines, one.name, &Headline::name);
    const Headline other = found == second.headlines.end() ? Headline{} : *found;
    rows.push_back(
        {one.name, shown(one.value, one.interval), shown(other.value, other.interval),
         shown(other.value - one.value, paired ? paired_interval(one, other, level) : Interval{})});
  }
  for (const Headline& other : second.headlines) {
    if (std::ranges::contains(first.headlines, other.name, &Headline::name)) continue;
    rows.push_back({other.name, "none", shown(other.value, other.interval), "none"});
  }
  std::array<std::size_t, 3> widths{};
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text = "Results:\n";
  for (const auto& row : rows) {
    text += fmt::format("  {:<{}}  {:<{}}  {:<{}}  {}\n", row[0], widths[0], row[1], widths[1],
                        row[2], widths[2], row[3]);
  }
  return text + (paired
                     ? fmt::format("The runs share their draws, so each difference has a paired "
                                   "{:g}% percentile interval.\n",
                                   100 * level)
                     : "The runs do not share their draws, so the differences have no interval.\n");
}

}  // namespace

std::string compare_runs(const StudyMaker& make, const std::filesystem::path& first,
                         const std::filesystem::path& second) {
  const ArchivedRun one(make, existing_archive(first), Archive::Access::read);
  const ArchivedRun other(make, existing_archive(second), Archive::Access::read);
  const Findings before = one.study->summarise(one.records);
  const Findings after = other.study->summarise(other.records);
  const auto heading = [](const char* which, const std::filesystem::path& path,
                          const ArchivedRun& run, const Findings& findings) {
    return fmt::format("{} {}{}\n  {}\n", which, path.string(),
                       all_written(run.archive) ? "" : " (unfinished)",
                       report::one_line(report::headline(findings.page)));
  };
  const double level =
      other.study->registration().protocol.value(Json::json_pointer("/bootstrap/level"), 0.95);
  return heading("First: ", first, one, before) + heading("Second:", second, other, after) + "\n" +
         section("Protocol", protocol_lines(one, other)) +
         section("Cohort", cohort_lines(one, other)) + results_table(before, after, level);
}

}  // namespace panelboot
