// Results, for people at a terminal.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/scenario/runner.hpp"

namespace reprise::sim {

// A line for each anomaly, the story of the gravest, and how to see it again.
std::string report_as_text(const RunResult& result, std::string_view replay_command);
// The same, with all that happened in the run, unless that would bury an anomaly.
std::string report_with_story(const RunResult& result, std::string_view replay_command);

// "lost-write: orders-0 lost 3 records ..."
std::string headline_of(const Finding& finding);
// "  10.020s  broker 1 crashes", each without its newline.
std::vector<std::string> lines_of(const std::vector<Event>& story);
// "10.020s"
std::string timestamp_of(Time time);

}  // namespace reprise::sim
