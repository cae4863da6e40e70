#include "studies/regression/protocol.hpp"

#include <algorithm>

#include "io/protocol/common.hpp"

namespace panelboot::regression {

std::vector<std::string> Protocol::columns() const {
  std::vector<std::string> all;
  for (const auto& names : {{cluster},
                            fixed_effects,
                            {rules.columns.year, rules.columns.count, rules.columns.exposure},
                            terms}) {
    for (const std::string& name : names) {
      if (!name.empty() && !std::ranges::contains(all, name)) all.push_back(name);
    }
  }
  return all;
}

Protocol read_protocol(Field root) {
  constexpr int kMostFixedEffects = 10;
  Protocol protocol;
  CohortRules& rules = protocol.rules;
  PanelColumns& names = rules.columns;
  rules.missing = read_missing(root["missing"]);
  rules.not_missing = read_not_missing(root["not_missing"]);
  rules.reserved_years = read_years(root["reserved_years"].optional(), 0);

  const Field columns = root["columns"];
  protocol.cluster = columns["cluster"].text();
  names.count = columns["count"].or_else("count").text();
  names.exposure = columns["exposure"].optional().text();
  if (!rules.reserved_years.empty()) columns["year"].or_else("year");
  names.year = columns["year"].optional().text();
  const auto require_free = [&](Field field, const std::string& column) {
    field.require(column.empty() || (column != names.count && column != names.exposure),
                  "that column is the count or the exposure");
  };
  require_free(columns["cluster"], protocol.cluster);
  require_free(columns["year"], names.year);
  columns["exposure"].require(names.exposure != names.count, "that column is the count");

  const bool poisson = root["family"].or_else("nb2").choice({"poisson", "nb2"}) == 0;
  protocol.family = poisson ? Family::poisson : Family::nb2;
  protocol.terms = read_controls(root["terms"], rules);
  root["terms"].require(!protocol.terms.empty(), "must name a column");
  const Field effects = root["fixed_effects"].optional();
  protocol.fixed_effects = effects.texts(0, kMostFixedEffects);
  for (const Field item : effects.items(0, kMostFixedEffects)) {
    require_free(item, item.text());
    item.require(!std::ranges::contains(protocol.terms, item.text()),
                 "that column is one of the terms, whose effect it would absorb");
  }
  protocol.bootstrap = read_bootstrap(root["bootstrap"], 999);
  return protocol;
}

}  // namespace panelboot::regression
