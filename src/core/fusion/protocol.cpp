#include "core/fusion/protocol.hpp"

#include <numeric>

namespace panelboot::fusion {
namespace {

std::vector<int> years_from(int first, int count) {
  std::vector<int> years(count);
  std::ranges::iota(years, first);
  return years;
}

}  // namespace

DataRequest data_request(const Protocol& protocol) {
  const PanelColumns& columns = protocol.cohort.columns;
  const auto years = years_from(protocol.first_year, protocol.last_year - protocol.first_year + 1);
  DataRequest request{
      protocol.cohort,
      {{columns.count, ValueKind::count, years}, {columns.exposure, ValueKind::exposure, years}}};
  request.own_regions = true;
  if (protocol.history) {
    const int lag = protocol.history->years;
    const auto earlier = years_from(protocol.first_year - lag, lag);
    request.uses.push_back({columns.count, ValueKind::count, earlier, /*required=*/false});
    request.uses.push_back({columns.exposure, ValueKind::exposure, earlier, /*required=*/false});
  }
  for (const std::string& control : protocol.controls) {
    request.uses.push_back({control, ValueKind::number, years});
  }
  for (const Feature& feature : protocol.features) {
    if (!feature.vintage.empty())
      request.uses.push_back({feature.vintage, ValueKind::label, years});
    request.uses.push_back({.column = feature.column,
                            .years = years,
                            .constant = !feature.by_year,
                            .vintage = feature.vintage});
  }
  return request;
}

}  // namespace panelboot::fusion
