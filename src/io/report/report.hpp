#pragma once

#include <map>
#include <string>

#include "io/json.hpp"
#include "io/table.hpp"

namespace panelboot {

// One self-contained page, from a study's summary and its tables alone.
std::string render_report(const Json& summary, const std::map<std::string, Table>& tables);

}  // namespace panelboot
