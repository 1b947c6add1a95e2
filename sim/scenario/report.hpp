#pragma once

#include <string>
#include <string_view>

#include "sim/scenario/runner.hpp"

namespace reprise::sim {

// For people: a line for each anomaly, the story of the gravest, and how to see it again.
std::string report_as_text(const RunResult& result, std::string_view replay_command);
// The same, with all that happened in the run.
std::string report_with_story(const RunResult& result, std::string_view replay_command);

// For programs: one line.
std::string report_as_json(const RunResult& result, std::string_view replay_command);

// A line of JSON for each built-in scenario, or for each safeguard.
std::string scenario_as_json(const Scenario& scenario);
std::string safeguard_as_json(const SafeguardDescription& safeguard);

}  // namespace reprise::sim
