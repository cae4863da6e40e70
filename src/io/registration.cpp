#include "io/registration.hpp"

#include <functional>
#include <utility>

#include "core/model/fingerprint.hpp"
#include "io/calibration/protocol.hpp"
#include "io/calibration/study.hpp"
#include "io/fusion/protocol.hpp"
#include "io/fusion/study.hpp"
#include "io/panel/cohort_datasets.hpp"
#include "io/panel/read_cohort.hpp"
#include "io/protocol/common.hpp"
#include "io/protocol/document.hpp"
#include "io/sha256.hpp"
#include "io/text.hpp"

namespace panelboot {
namespace {

constexpr int kFormat = 1;  // of summary.json and frozen-model.json

// A protocol of either study, waiting for its cohort.
struct Design {
  DataRequest request;
  Solver solver = Solver::newton;
  int replicates = 0;
  // Throws InputError if the study could never give a result on this cohort.
  std::function<std::unique_ptr<Study>(const Cohort&)> make_study;
};

Design fusion_design(fusion::Protocol protocol, std::optional<Solver> solver,
                     const std::string& source) {
  protocol.solver.method = solver.value_or(protocol.solver.method);
  return {fusion::data_request(protocol), protocol.solver.method, protocol.bootstrap.replicates,
          [protocol, source](const Cohort& cohort) {
            fusion::check_feasible(protocol, cohort, source);
            return fusion::make_study(protocol, cohort);
          }};
}

Design calibration_design(calibration::Protocol protocol, std::optional<Solver> solver,
                          const std::string& source, const Json& notes) {
  protocol.solver.method = solver.value_or(protocol.solver.method);
  return {calibration::data_request(protocol), protocol.solver.method,
          protocol.bootstrap.replicates, [protocol, source, notes](const Cohort& cohort) {
            return calibration::make_study(calibration::matched_to(cohort, protocol, source),
                                           cohort, notes);
          }};
}

// Each value by its path, so that the order of keys plays no part.
std::string meaning_hash(Json protocol) {
  protocol.erase("notes");
  std::string excluded;
  for (const Json& code : protocol.value("exclude_areas", Json::array())) {
    excluded += fold(code.get<std::string>()) + '\t';
  }
  protocol["exclude_areas"] = excluded;

  const Json flat = protocol.flatten();
  std::map<std::string, std::string> values;
  for (const auto& [path, value] : flat.items()) {
    if (!value.is_null() && path != "/solver/method") values[path] = value.dump();
  }
  return sha256(Json(values).dump());
}

Registration enrol(const Document& document, std::optional<Solver> solver,
                   const std::function<Cohort(const DataRequest&)>& get_cohort) {
  // A request is made only of a protocol with no problems.
  std::function<Design()> get_design;
  Json protocol = read_fields(document, [&](Field root) {
    if (read_heading(root) == StudyKind::fusion) {
      get_design =
          std::bind_front(fusion_design, fusion::read_protocol(root), solver, document.source);
    } else {
      get_design = std::bind_front(calibration_design, calibration::read_protocol(root), solver,
                                   document.source, document.root.value("notes", Json()));
    }
  });
  const Design design = get_design();

  Registration registration{std::move(protocol),
                            std::make_unique<const Cohort>(get_cohort(design.request)),
                            design.solver, design.replicates};
  registration.study = design.make_study(*registration.cohort);
  registration.identity = cohort_hashes(*registration.cohort, design.request.awaited_year);
  registration.identity["protocol"] = meaning_hash(registration.protocol);
  registration.identity["solver"] = solver_name(design.solver);
  registration.identity["arithmetic fingerprint"] = sha256(arithmetic_fingerprint());
  return registration;
}

Json heading(const Json& protocol) {
  return {{"id", protocol["id"]},
          {"study", protocol["study"]},
          {"notes", protocol.value("notes", Json())}};
}

Json departures(const Registration& registration) {
  Json sentences = Json::array();
  if (registration.protocol["study"] == "fusion" && registration.solver == Solver::newton) {
    sentences.push_back(
        "Fits were found by Newton steps, not by L-BFGS-B. This departs from the registered "
        "procedure but not from the registered estimator: the objective and its optimum are the "
        "same.");
  }
  return sentences;
}

Json exclusions(const Cohort& cohort) {
  Json all = Json::array();
  for (const auto& [code, name, reason] : cohort.exclusions) {
    all.push_back({{"code", code}, {"name", name}, {"reason", reason}});
  }
  return all;
}

}  // namespace

Plan Registration::plan(const Extent& extent) const {
  Plan plan = study->plan(extent);
  plan.identity = identity;
  plan.extent = extent;
  plan.datasets.merge(to_datasets(*cohort));
  plan.datasets["cohort/sha256"] = Texts{identity.at("panel")};
  plan.datasets["protocol/text"] = Texts{protocol.dump()};
  plan.datasets["protocol/sha256"] = Texts{identity.at("protocol")};
  plan.datasets["protocol/solver"] = Texts{solver_name(solver)};
  return plan;
}

Findings Registration::summarise(const Records& records) const {
  Findings findings = study->summarise(records);
  Json summary{{"format", kFormat}, {"version", PANELBOOT_VERSION}};
  summary.update(heading(protocol));
  summary["solver"] = solver_name(solver);
  const Extent extent = records.extent();
  summary["requested"] = {{"replicates", extent.replicates}, {"exact", extent.exact}};
  summary["departures"] = departures(*this);
  summary["areas"] = cohort->areas.size();
  summary["regions"] = cohort->regions;
  summary["exclusions"] = exclusions(*cohort);
  for (const char* part : {"protocol", "panel", "assessment_year"}) {
    if (identity.contains(part)) summary["sha256"][part] = identity.at(part);
  }
  for (const auto& [key, value] : findings.summary.items()) summary[key] = std::move(value);
  summary["protocol"] = protocol;
  summary["protocol"].erase("notes");
  findings.summary = std::move(summary);
  return findings;
}

std::optional<Json> Registration::frozen_model(const Records& records) const {
  const std::optional<Json> model = study->frozen_model(records);
  if (!model) return std::nullopt;
  Json frozen{{"format", kFormat}};
  frozen.update(heading(protocol));
  frozen.update(*model);
  return frozen;
}

Registration read_registration(const std::filesystem::path& protocol,
                               const std::filesystem::path& panel, std::optional<Solver> solver) {
  return enrol(read_document(protocol), solver,
               [&](const DataRequest& request) { return read_cohort(panel, request); });
}

Registration restore_registration(const Datasets& datasets) {
  const auto text = [&](const std::string& name) {
    return std::get<Texts>(datasets.at(name)).at(0);
  };
  const bool newton = text("protocol/solver") == solver_name(Solver::newton);
  return enrol(parse_document(text("protocol/text"), "the archived protocol"),
               newton ? Solver::newton : Solver::lbfgsb,
               [&](const DataRequest& /*request*/) { return cohort_from(datasets); });
}

}  // namespace panelboot
