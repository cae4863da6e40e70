#pragma once

#include <memory>

#include "core/calibration/protocol.hpp"
#include "io/study.hpp"

namespace panelboot::calibration {

// Of a protocol that has been matched to the cohort, which must outlive the study.
std::unique_ptr<Study> make_study(Protocol protocol, const Cohort& cohort, const Json& notes);

}  // namespace panelboot::calibration
