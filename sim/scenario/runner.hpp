#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/cluster/trial.hpp"
#include "sim/scenario/scenario.hpp"

namespace reprise::sim {

struct Finding {
  Anomaly anomaly;
  bool expected = false;
  std::vector<Event> story;  // Its moments, and the few events that explain them.
};

struct RunResult {
  std::string scenario;
  std::uint64_t seed = 0;
  std::uint64_t trace_hash = 0;
  Duration simulated{};
  std::int64_t acknowledged = 0;
  std::int64_t consumed = 0;
  std::int64_t redelivered = 0;   // To members of groups.
  std::int64_t transactions = 0;  // That committed.
  std::int64_t faults = 0;
  Duration longest_stall{};  // Of the writes to any partition.
  SeededProbes::Counts branches;
  History history;
  std::vector<Finding> findings;
  std::vector<std::string> unmet;    // What the scenario called for, and did not get.
  bool has_outside_program = false;  // Then the seed repeats the faults, and not the history.

  bool passed() const;
  bool shows(AnomalyKind kind) const;
  // One that was not expected, if there is any. Null if there is none at all.
  const Finding* gravest() const;
};

RunResult judge_trial(const Scenario& scenario, std::uint64_t seed, Trial trial);

// Expands the scenario from the options' seed, plays it, and judges the history.
RunResult run_scenario(const Scenario& scenario, const TrialOptions& options);

}  // namespace reprise::sim
