#include "run/study.hpp"

namespace panelboot {

std::map<std::string, std::string> hashes_in(const Identity& identity) {
  auto hashes = identity;
  std::erase_if(hashes, [](const auto& part) {
    return part.second.size() != 64 || part.first.contains(' ');
  });
  return hashes;
}

Json Study::heading(const Records& records) const {
  const Json& protocol = registration_.protocol;
  Json summary{{"format", 2},
               {"version", PANELBOOT_VERSION},
               {"id", protocol.value("id", Json())},
               {"study", protocol.value("study", Json())},
               {"notes", protocol.value("notes", Json())}};
  for (const auto& [name, value] : registration_.settings) summary[name] = value;
  summary["requested"] = {{"replicates", count_of(records.extent(), kDrawsStage)},
                          {"exact", count_of(records.extent(), kExactStage) > 0}};
  summary["departures"] = registration_.departures;
  summary["sha256"] = hashes_in(registration_.identity);
  const History history = records.history();
  for (const std::string& notes : history.earlier_notes)
    summary["earlier_notes"].push_back(Json::parse(notes));
  if (!history.amends.empty()) summary["amends"] = Json::parse(history.amends);
  summary["protocol"] = protocol;
  summary["protocol"].erase("notes");
  return summary;
}

}  // namespace panelboot
