// All that happened in a run, as JSON Lines in the order of simulated time. docs/reports.md has the
// format.
#pragma once

#include <string>
#include <string_view>

#include "sim/scenario/player.hpp"

namespace reprise::sim {

struct Recording {
  std::string story;  // For a terminal.
  std::string trace;
};

// Plays the run, and keeps the lines that its nodes and clients log.
Recording record_run(const Player& player, Run run, std::string_view replay_command);

}  // namespace reprise::sim
