#include "io/report/report.hpp"

#include "io/report/calibration/sections.hpp"
#include "io/report/fusion/sections.hpp"

namespace panelboot {

std::string render_report(const Json& summary, const std::map<std::string, Table>& tables) {
  const report::Value root(summary);
  const bool fusion = root["study"].text() == "fusion";
  return document(root, fusion ? report::fusion_page(root)
                               : report::calibration_page(root, tables.at("predictions.csv")))
      .source();
}

}  // namespace panelboot
