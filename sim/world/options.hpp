#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/env/clock.hpp"
#include "core/env/fact.hpp"
#include "core/env/logger.hpp"
#include "core/env/safeguards.hpp"

namespace reprise::sim {

struct LogLine {
  Duration time;
  std::string_view machine;
  Level level;
  std::string_view text;
};

// "  10.020s  broker-1  info  the text"
std::string to_string(const LogLine& line);

struct WorldOptions {
  std::uint64_t seed = 1;
  Safeguards safeguards;
  // Whether Probes::takes() ever says yes of its own accord.
  bool rare_turns = true;

  // Left empty, nothing is logged. Logging never changes a history.
  std::function<void(const LogLine&)> log;
  Level log_level = Level::info;

  // Hears Probes::witness() of every process that is still alive, from the midst of its task.
  std::function<void(std::string_view machine, const Fact&)> witness;

  // How much simulated time run() and run_until() may take before they call it a deadlock.
  Duration patience = std::chrono::hours{1};
  // More than this is a livelock.
  std::uint64_t most_steps_per_instant = 1'000'000;
};

}  // namespace reprise::sim
