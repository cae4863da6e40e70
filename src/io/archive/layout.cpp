#include "io/archive/layout.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "io/archive/format_1.hpp"
#include "io/archive/seal.hpp"
#include "io/file.hpp"

namespace panelboot {
namespace {

Texts to_texts(const auto& range) { return {range.begin(), range.end()}; }

template <class... Values>
Numbers vector_of(Values... values) {
  return {{sizeof...(values)}, {static_cast<double>(values)...}};
}

std::string result_path(const std::string& name) {
  return name.starts_with("results/") ? name : "results/" + name;
}

Numbers numbers_of(const auto& range) {
  return {{static_cast<std::size_t>(std::ranges::distance(range))}, {range.begin(), range.end()}};
}

// The plan's stages, and then a twin for each that has tasks kept whole.
std::vector<Stage> all_stages(const Plan& plan) {
  std::vector<Stage> stages = plan.stages;
  for (const Stage& stage : plan.stages) {
    if (!plan.kept_whole.contains(stage.name)) continue;
    const auto& tasks = plan.kept_whole.at(stage.name);
    const auto input = [&tasks](std::int64_t i) { return vector_of(tasks[i]).values; };
    stages.push_back({.name = whole_stage(stage.name),
                      .tasks = std::ssize(tasks),
                      .input_columns = {"task"},
                      .input = input,
                      .columns = stage.columns,
                      .causes = stage.causes});
  }
  return stages;
}

Numbers inputs_of(const Stage& stage) {
  Numbers inputs{{static_cast<std::size_t>(stage.tasks), stage.input_columns.size()}};
  inputs.values.reserve(cells(inputs.shape));
  for (std::int64_t task = 0; stage.input && task < stage.tasks; ++task) {
    inputs.values.append_range(stage.input(task));
  }
  return inputs;
}

// Calls `take` with the path and contents of each dataset that never changes, but for the inputs.
void for_each_fixed(const Plan& plan, const std::vector<Stage>& stages, const auto& take) {
  take("run/version", Texts{PANELBOOT_VERSION});
  take("run/format", vector_of(kArchiveFormat));
  take("run/identity_parts", to_texts(plan.identity | std::views::keys));
  take("run/identity", to_texts(plan.identity | std::views::values));
  take("run/extent_stages", to_texts(plan.extent | std::views::keys));
  take("run/extent", numbers_of(plan.extent | std::views::values));
  take("run/datasets", to_texts(plan.datasets | std::views::keys));
  take("run/results", to_texts(plan.results | std::views::keys));
  take("run/stages", to_texts(stages | std::views::transform(&Stage::name)));
  take("history/earlier_notes", plan.history.earlier_notes);
  take("history/read_after_freezing", plan.history.read_after_freezing);
  take("history/amends", Texts{plan.history.amends});
  take("history/frozen_model", Texts{plan.history.frozen_model});
  for (const auto& [name, dataset] : plan.datasets) {
    std::visit([&take, &path = name](const auto& contents) { take(path, contents); }, dataset);
  }
  for (const auto& stage : stages) {
    Texts columns = stored_columns(stage);
    take(stage.name + "/sizes",
         vector_of(columns.size(), stage.replicates, stage.batch, stage.tasks));
    columns.resize(row_length(columns.size()) - kTrailerColumns.size(), "padding");
    columns.append_range(kTrailerColumns);
    take(stage.name + "/columns", columns);
    take(stage.name + "/causes", stage.causes);
    take(stage.name + "/input_columns", stage.input_columns);
  }
}

// The datasets that a run fills, in the order in which they lie.
auto open_datasets(const Plan& plan, const std::vector<Stage>& stages) {
  std::vector<std::pair<std::string, std::vector<std::size_t>>> datasets;
  datasets.reserve(stages.size() + plan.results.size());
  for (const auto& stage : stages) {
    datasets.push_back(
        {stage.name + "/records",
         {static_cast<std::size_t>(stage.tasks), row_length(stored_columns(stage).size())}});
  }
  for (const auto& [name, shape] : plan.results) datasets.emplace_back(result_path(name), shape);
  return datasets;
}

std::size_t bytes_of(const Numbers& numbers) { return numbers.values.size() * sizeof(double); }
std::size_t bytes_of(const Texts& texts) { return texts.size() * longest(texts); }

struct PlanChecksum {
  std::uint64_t sum = 0;

  void add(std::string_view text) { sum = checksum(text, sum); }
  template <class Number>
  void add(const std::vector<Number>& numbers) {
    add({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
  }
  void add(const Numbers& numbers) {
    add(numbers.shape);
    add(numbers.values);
  }
  void add(const Texts& texts) {
    for (const auto& text : texts) add(text);
  }
};

double fixed_size(const Plan& plan, const std::vector<Stage>& stages) {
  double bytes = 0;
  for_each_fixed(plan, stages,
                 [&](const std::string&, const auto& data) { bytes += bytes_of(data); });
  for (const Stage& stage : stages)
    bytes += stage.tasks * stage.input_columns.size() * sizeof(double);
  return bytes;
}

double open_size(const auto& datasets) {
  double bytes = 0;
  for (const auto& [name, shape] : datasets) bytes += cells(shape) * sizeof(double);
  return bytes;
}

}  // namespace

Texts stored_columns(const Stage& stage) {
  if (stage.stored.empty()) return stage.columns;
  Texts columns;
  for (std::size_t i = 0; i < stage.columns.size(); ++i) {
    if (stage.stored.at(i)) columns.push_back(stage.columns[i]);
  }
  columns.emplace_back(kKeptWholeColumn);
  return columns;
}

std::string plan_checksum(const Plan& plan) {
  PlanChecksum total;
  const auto add = [&](const std::string& name, const auto& contents) {
    total.add(name);
    total.add(contents);
  };
  for_each_fixed(plan, plan.stages, add);
  for (const auto& [name, shape] : plan.results) add(name, shape);
  return fmt::format("{:016x}", total.sum);
}

double approximate_size(const Plan& plan) {
  const auto stages = all_stages(plan);
  return fixed_size(plan, stages) + open_size(open_datasets(plan, stages));
}

void write_layout(const std::filesystem::path& path, const Plan& plan) {
  const auto stages = all_stages(plan);
  const auto open = open_datasets(plan, stages);
  // A lack of room is found here, since HDF5 cannot close a file that it failed to write.
  const File file(path, O_RDWR | O_CREAT);
  const double fixed_bytes =
      fixed_size(plan, stages) + kPage * (32 + 4 * stages.size() + plan.results.size());
  file.resize(fixed_bytes + open_size(open));
  file.reserve(fixed_bytes);

  Hdf5File fixed(path, Hdf5File::Mode::create);
  fixed.write("run/kept_whole", to_texts(plan.kept_whole | std::views::keys));
  fixed.write("run/plan", Texts{plan_checksum(plan)});
  for_each_fixed(plan, stages,
                 [&](const std::string& name, const auto& data) { fixed.write(name, data); });
  for (const Stage& stage : stages) fixed.write(stage.name + "/inputs", inputs_of(stage));
  for (const auto& [name, shape] : open) fixed.declare(name, shape);
  fixed.close();

  // Opened afresh, HDF5 has forgotten the gaps that it left, and puts all else at the end.
  const auto fixed_end = (file.size() + kPage - 1) / kPage * kPage;
  Hdf5File extended(path, Hdf5File::Mode::extend);
  for (const auto& [name, shape] : open) extended.place(name);
  extended.close();

  file.reserve(file.size());
  seal_file(file, std::min(fixed_end, file.size()));
}

Layout read_layout(const Hdf5File& file, int format) {
  Layout layout{.format = format, .version = file.texts("run/version")[0]};
  const auto parts = file.texts("run/identity_parts");
  const auto values = file.texts("run/identity");
  std::string identity;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    layout.identity[parts[i]] = values[i];
    identity += parts[i] + "=" + values[i] + "\n";
  }
  layout.plan = file.texts("run/plan")[0];
  for (const auto& name : file.texts("run/stages")) {
    const auto records = file.locate(name + "/records");
    const auto sizes = file.numbers(name + "/sizes").values;
    layout.stages.push_back({.name = name,
                             .tasks = static_cast<std::int64_t>(records.shape[0]),
                             .replicates = static_cast<std::int64_t>(sizes[1]),
                             .batch = static_cast<int>(sizes[2]),
                             .values = static_cast<std::size_t>(sizes[0]),
                             .causes = file.texts(name + "/causes"),
                             .offset = records.offset,
                             .seed = checksum(identity + name)});
  }
  for (const auto& name : file.texts("run/results")) {
    layout.results[name] = file.locate(result_path(name));
  }
  if (format == 1) {
    read_format_1(file, layout);
    return layout;
  }
  const auto counts = file.numbers("run/extent").values;
  for (std::size_t i = 0; const auto& name : file.texts("run/extent_stages")) {
    layout.extent[name] = static_cast<std::int64_t>(counts[i++]);
  }
  layout.history = {file.texts("history/earlier_notes"), file.texts("history/read_after_freezing"),
                    file.texts("history/amends")[0], file.texts("history/frozen_model")[0]};
  for (const auto& name : file.texts("run/kept_whole")) {
    const auto tasks = file.numbers(whole_stage(name) + "/inputs").values;
    layout.kept_whole[name].assign(tasks.begin(), tasks.end());
    std::ranges::find(layout.stages, whole_stage(name), &StageLayout::name)->whole_of = name;
  }
  return layout;
}

Texts read_columns(const Hdf5File& file, const StageLayout& stage) {
  auto columns = file.texts(stage.name + "/columns");
  columns.resize(stage.values);
  return columns;
}

Datasets read_datasets(const Hdf5File& file) {
  Datasets datasets;
  for (const auto& name : file.texts("run/datasets")) datasets[name] = file.read(name);
  return datasets;
}

}  // namespace panelboot
