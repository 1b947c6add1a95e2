// `reprise sim ...`. Each function prints its results and errors, and returns the exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace reprise::cli {

// As they were typed: sim_run() checks them.
struct SimRunOptions {
  std::vector<std::string> scenarios;   // Built-in names, or paths.
  std::optional<std::string> seed;      // --seed N
  std::optional<std::string> seeds;     // --seeds A..B
  std::optional<std::string> duration;  // --for 10m
  std::optional<std::string> jobs;      // --jobs N
  std::vector<std::string> without;     // --without SAFEGUARD
  std::vector<std::string> overrides;   // --set KEY=VALUE
  bool json = false;                    // --json
  bool logs = false;                    // --logs: the brokers' log lines, in simulated time
  bool expand = false;                  // --expand: print the scenario that a seed draws
};

int sim_run(const SimRunOptions& options);
int sim_list(bool json);
int sim_safeguards(bool names_only, bool json);

}  // namespace reprise::cli
