#include "run/tally.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

namespace panelboot {

Tally tally(const Archive& archive, const StageLayout& stage) {
  Tally tally{.planned = stage.planned()};
  const auto& states = archive.survey(stage);
  for (std::int64_t task = 0; task < stage.tasks; ++task) {
    const auto size = std::clamp<std::int64_t>(tally.planned - task * stage.batch, 0, stage.batch);
    const auto state = states[task];
    if (state == RowState::complete) tally.complete += size;
    if (state == RowState::damaged) tally.damaged.push_back(task);
    if (state == RowState::failed) {
      tally.failed += size;
      const auto cause = failure_of(archive.read(stage, task).cells).value_or(0);
      tally.failures[stage.causes.at(cause)].push_back(task);
    }
  }
  return tally;
}

bool all_written(const Archive& archive) {
  return std::ranges::all_of(archive.layout().stages, [&](const StageLayout& stage) {
    return !std::ranges::contains(archive.survey(stage), RowState::unwritten);
  });
}

std::string list_tasks(const std::vector<std::int64_t>& tasks) {
  const auto shown = std::span(tasks).first(std::min<std::size_t>(tasks.size(), 10));
  const auto rest = tasks.size() - shown.size();
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     rest > 0 ? fmt::format(" and {} more", rest) : "");
}

std::string damage_note(const std::string& stage, const std::vector<std::int64_t>& tasks) {
  return fmt::format("{}: torn or damaged, and computed again: {}", stage, list_tasks(tasks));
}

}  // namespace panelboot
