#pragma once

#include <string>

#include "core/simulate.hpp"

namespace panelboot {

std::string simulated_panel_csv(const SimulationOptions& options);

}  // namespace panelboot
