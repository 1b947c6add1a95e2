#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "real/cli/sim_commands.hpp"
#include "sim/scenario/scenario.hpp"

namespace reprise::cli {

// What `sim run` was asked for, checked and with its scenarios read.
struct SimRequest {
  std::vector<sim::Scenario> scenarios;
  std::optional<std::uint64_t> first_seed;  // Empty: each scenario's own.
  std::uint64_t further_seeds = 0;
  std::optional<Duration> time_limit;
  std::size_t jobs = 1;
  Safeguards safeguards;

  bool is_sweep() const { return further_seeds > 0; }
};

Result<SimRequest> read_sim_request(const SimRunOptions& options);

// The command that plays one run again, fit to paste into a shell.
std::string replay_command(const SimRunOptions& options, const std::string& scenario,
                           std::uint64_t seed);

}  // namespace reprise::cli
