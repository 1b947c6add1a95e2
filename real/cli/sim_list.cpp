#include <fmt/core.h>

#include "real/cli/exit_status.hpp"
#include "real/cli/sim_commands.hpp"
#include "sim/report/json_report.hpp"

namespace reprise::cli {

int sim_list(bool json) {
  for (const auto& [name, text] : sim::built_in_scenarios()) {
    const sim::Scenario scenario = sim::read_scenario(name, text).value();
    if (json) {
      fmt::print("{}", sim::scenario_as_json(scenario));
    } else {
      fmt::print("{:<29} {}\n", name, scenario.description);
    }
  }
  return exit_fine;
}

int sim_safeguards(bool names_only, bool json) {
  for (const SafeguardDescription& safeguard : all_safeguards) {
    if (names_only) {
      fmt::print("{}\n", safeguard.name);
    } else if (json) {
      fmt::print("{}", sim::safeguard_as_json(safeguard));
    } else {
      fmt::print("{:<29} {}\n", safeguard.name, safeguard.rule);
    }
  }
  return exit_fine;
}

}  // namespace reprise::cli
