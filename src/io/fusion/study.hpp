#pragma once

#include <memory>

#include "core/fusion/protocol.hpp"
#include "io/study.hpp"

namespace panelboot::fusion {

// The cohort must outlive the study.
std::unique_ptr<Study> make_study(const Protocol& protocol, const Cohort& cohort);

}  // namespace panelboot::fusion
