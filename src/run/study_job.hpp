#pragma once

#include <string>

#include "io/registration.hpp"
#include "run/commands.hpp"

namespace panelboot {

Extent requested_extent(const StudyRequest& request, const Registration& registration);

// Throws InputError unless the archive is a study's, and this build can read its records.
Registration archived_registration(const Archive& archive);

// Every file of a run but the archive and the manifest.
Outputs study_outputs(Findings findings, Files frozen);

// The cohort's size, and how many areas were left out for each reason, in a line or more.
std::string describe_cohort(const Cohort& cohort);

}  // namespace panelboot
