#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/base/result.hpp"

namespace reprise::cli {

struct SimJob {
  std::size_t scenario = 0;
  std::uint64_t seed = 0;
};

struct SimVerdict {
  bool passed = false;
  bool spoils_worker = false;  // Its process leaked a world, and should not play another.
  std::string report;
};

// Jobs are played in forked processes, so that nothing a run does can end the sweep. Start no
// thread before it.
struct Sweep {
  std::size_t workers = 1;
  std::chrono::seconds cpu_limit{};  // For one job.

  std::function<std::optional<SimJob>()> next_job;
  std::function<SimVerdict(const SimJob&)> play;  // In a worker.
  std::function<SimVerdict(const SimJob&, const std::string& cause)> explain_death;
  std::function<void(const SimVerdict&)> publish;  // In the order of the jobs.
};

// Fails only if the system refuses a process or a socket.
Result<void> run_sweep(const Sweep& sweep);

}  // namespace reprise::cli
