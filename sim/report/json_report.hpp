// Results, for programs. Each is one line of JSON.
#pragma once

#include <string>
#include <string_view>

#include "sim/scenario/runner.hpp"

namespace reprise::sim {

std::string report_as_json(const RunResult& result, std::string_view replay_command);
std::string scenario_as_json(const Scenario& scenario);
std::string safeguard_as_json(const SafeguardDescription& safeguard);

}  // namespace reprise::sim
