#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/cohort.hpp"
#include "core/model/solver_options.hpp"
#include "io/study.hpp"

namespace panelboot {

// A checked protocol with its cohort, from the user's files or from an archive.
struct Registration {
  Json protocol;  // notes included, in a form that does not depend on its layout
  std::unique_ptr<const Cohort> cohort;  // the study refers to it
  Solver solver = Solver::newton;
  int registered_replicates = 0;
  std::map<std::string, std::string> identity;
  std::unique_ptr<Study> study;

  // The study's plan, with the identity and the datasets from which restore_registration works.
  Plan plan(const Extent& extent) const;

  // The study's findings, with what every summary states: the protocol and its notes, the
  // exclusions, the solver, the departures and the hashes.
  Findings summarise(const Records& records) const;

  // The study's frozen model, with the protocol's id and notes.
  std::optional<Json> frozen_model(const Records& records) const;
};

// `solver` overrides the protocol's. Throws InputError.
Registration read_registration(const std::filesystem::path& protocol,
                               const std::filesystem::path& panel, std::optional<Solver> solver);

// The study that an archive with these datasets was made for. Its identity has this process's
// arithmetic, so that a rank can compare it with the archive's.
Registration restore_registration(const Datasets& datasets);

}  // namespace panelboot
