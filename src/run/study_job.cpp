#include "run/study_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <utility>

#include "core/input_error.hpp"
#include "io/report/report.hpp"
#include "run/exit_status.hpp"

namespace panelboot {
namespace {

Files frozen_files(const Registration& registration, const Records& records) {
  const auto model = registration.frozen_model(records);
  if (!model) return {};
  return {{kFrozenModelName, model->dump(2) + "\n"}};
}

class StudyJob : public Job {
 public:
  explicit StudyJob(const StudyRequest& request) : request_(request) {}

  Plan plan(const Extent& archived) override {
    if (!registration_.study) {
      registration_ = read_registration(request_.protocol, request_.panel, request_.solver);
      std::cerr << describe_cohort(*registration_.cohort);
    }
    const auto asked = requested_extent(request_, registration_);
    return registration_.plan(
        {std::max(asked.replicates, archived.replicates), asked.exact || archived.exact});
  }

  Identity join(const Archive& archive) override {
    registration_ = restore_registration(archive.datasets());
    return registration_.identity;
  }

  Failure compute(const std::string& stage, std::int64_t task, const Records& records,
                  std::span<double> values) override {
    return registration_.study->compute(stage, task, records, values);
  }

  Files freeze(const Records& records) override {
    return frozen_ = frozen_files(registration_, records);
  }

  Outputs conclude(const Records& records) override {
    auto findings = registration_.summarise(records);
    digest = findings.digest;
    return study_outputs(std::move(findings), frozen_);
  }

  std::string digest;

 private:
  const StudyRequest& request_;
  Registration registration_;
  Files frozen_;
};

}  // namespace

Extent requested_extent(const StudyRequest& request, const Registration& registration) {
  return {request.replicates.value_or(registration.registered_replicates), request.exact};
}

Registration archived_registration(const Archive& archive) {
  if (!archive.layout().identity.contains("protocol")) {
    throw InputError(fmt::format(
        "{} holds no study: it was made through the library. Run the program that made it instead.",
        archive.path().string()));
  }
  auto registration = restore_registration(archive.datasets());
  archive.require_columns(registration.study->plan(archive.extent()));
  return registration;
}

Outputs study_outputs(Findings findings, Files frozen) {
  auto files = std::move(frozen);
  files[kSummaryName] = findings.summary.dump(2) + "\n";
  files[kReportName] = render_report(findings.summary, findings.tables);
  for (const auto& [name, table] : findings.tables) files[name] = to_csv(table);
  return {std::move(files), std::move(findings.results)};
}

std::string describe_cohort(const Cohort& cohort) {
  auto text = fmt::format("Cohort: {} areas in {} regions; {} left out.\n", cohort.areas.size(),
                          cohort.regions.size(), cohort.exclusions.size());
  std::map<std::string, int> reasons;
  for (const auto& exclusion : cohort.exclusions) ++reasons[exclusion.reason];
  for (const auto& [reason, areas] : reasons) text += fmt::format("{:>6}  {}\n", areas, reason);
  return text;
}

int run_study(const StudyRequest& request, const RunOptions& options) {
  StudyJob job(request);
  const int status = run_job(job, options);
  if (status == kDone) std::cout << job.digest << std::flush;
  return status;
}

int report_run(const std::filesystem::path& directory, bool lock) {
  const auto path = existing_archive(directory);
  const RunDirectory held(directory, lock);
  Archive archive(path, Archive::Access::write);
  const auto registration = archived_registration(archive);
  archive.absorb_finished();
  auto frozen = frozen_files(registration, archive);
  held.write(frozen);
  auto findings = registration.summarise(archive);
  const auto digest = findings.digest;
  held.publish(archive, study_outputs(std::move(findings), std::move(frozen)));
  std::cout << digest;
  return kDone;
}

}  // namespace panelboot
