#pragma once

#include <string>

#include "io/registration.hpp"
#include "run/commands.hpp"

namespace panelboot {

Extent requested_extent(const StudyRequest& request, const Registration& registration);

// Every file of a run but the archive and the manifest.
Outputs study_outputs(Findings findings, Files frozen);

// The cohort's size, and how many areas were left out for each reason, in a line or more.
std::string describe_cohort(const Cohort& cohort);

}  // namespace panelboot
