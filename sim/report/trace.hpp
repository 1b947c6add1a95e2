// All that happened in a run, as JSON Lines in the order of simulated time. docs/reports.md has the
// format.
#pragma once

#include <string>
#include <string_view>

#include "sim/scenario/player.hpp"

namespace reprise::sim {

struct KeptLogLine {
  Time at{};
  std::string machine;
  Level level{};
  std::string text;
};

// For a run's `log`.
std::function<void(const LogLine&)> keeper_of(std::vector<KeptLogLine>& log);

std::string trace_of(const RunResult& result, const std::string& description,
                     const std::vector<KeptLogLine>& log, std::string_view replay_command);

struct Recording {
  std::string story;  // For a terminal.
  std::string trace;
};

// Plays the run, and keeps the lines that its nodes and clients log.
Recording record_run(const Player& player, Run run, std::string_view replay_command);

}  // namespace reprise::sim
