#pragma once

#include "io/report/value.hpp"

// Where a run's results came from.
namespace panelboot::report {

// The protocol's notes, whatever their shape, and the run's own departures.
Html notes(Value summary);
Html exclusions(Value summary);
// The command, the hashes and the protocol's settings.
Html reproduction(Value summary);

}  // namespace panelboot::report
