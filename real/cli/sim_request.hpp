#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "real/cli/sim_commands.hpp"
#include "sim/scenario/player.hpp"

namespace reprise::cli {

// Every `count`th run of a sweep.
struct Shard {
  std::uint64_t first = 0;
  std::uint64_t count = 1;

  std::uint64_t place_of(std::uint64_t index) const { return first + index * count; }
};

// What `sim run` was asked for, checked and with its scenarios read. Its runs go in rounds: each
// scenario in turn, and then the next seed.
struct SimRequest {
  std::vector<sim::Scenario> scenarios;
  std::optional<std::uint64_t> first_seed;  // Empty: each scenario's own.
  std::uint64_t further_seeds = 0;
  std::optional<Duration> time_limit;
  Shard shard;
  std::size_t jobs = 1;
  Safeguards safeguards;

  bool is_sweep() const { return further_seeds > 0 || shard.count > 1; }
  std::uint64_t runs() const;
  std::uint64_t round_of(std::uint64_t index) const;
  sim::Run run_at(std::uint64_t index) const;
};

Result<SimRequest> read_sim_request(const SimRunOptions& options,
                                    sim::AppKind app = sim::AppKind::none);
void print_notices(const SimRequest& request);

// The command that plays one run again, fit to paste into a shell.
std::string replay_command(const SimRunOptions& options, const std::string& scenario,
                           std::uint64_t seed);
// The part of it that follows the scenario.
std::string replay_flags(const SimRunOptions& options, std::uint64_t seed);

}  // namespace reprise::cli
