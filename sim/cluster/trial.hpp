#pragma once

#include <cstdint>
#include <functional>

#include "sim/check/history.hpp"
#include "sim/cluster/plan.hpp"
#include "sim/world/options.hpp"
#include "sim/world/seeded_probes.hpp"

namespace reprise::sim {

struct TrialOptions {
  std::uint64_t seed = 1;
  Safeguards safeguards;
  std::function<void(const LogLine&)> log;
};

struct Trial {
  History history;
  std::uint64_t trace_hash = 0;
  Duration simulated{};
  SeededProbes::Counts branches;
};

// Plays a plan in a new world: load and faults for its duration, then healing, reading back, and a
// clean stop. After a failed assertion, what that world held is leaked.
Trial run_trial(const Plan& plan, const TrialOptions& options);

}  // namespace reprise::sim
