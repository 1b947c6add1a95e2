// For whatever plays many runs and looks only at their outcomes: sweeps, the shrinker, inquiries.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "sim/scenario/runner.hpp"

namespace reprise::sim {

// It is played under the scenario's own seed.
struct Run {
  Scenario scenario;
  Safeguards safeguards;
  bool is_played_twice = false;  // It fails unless both go the same way.
  decltype(TrialOptions::log) log;
};

// As much of a RunResult as passes from one process to another.
struct Verdict {
  bool passed = false;
  std::vector<AnomalyKind> anomalies;      // The gravest() first.
  std::vector<std::int64_t> faults_fired;  // Their places in the plan.
  std::int64_t redelivered = 0;
  std::int64_t longest_stall_ms = 0;
  std::vector<std::string> branches;
  std::vector<Bytes> texts;  // Whatever the caller had written of the whole result.

  bool shows(AnomalyKind kind) const;

  void fields(auto& f) {
    f(passed);
    f(anomalies);
    f(faults_fired);
    f(redelivered);
    f(longest_stall_ms);
    f(branches);
    f(texts);
  }
};

Verdict verdict_on(const RunResult& result, std::vector<std::string> texts = {});

RunResult play_run(const Run& run);

// Only `hear` is sure to be called in the caller's process.
struct Programme {
  std::size_t runs = 0;
  std::function<Run(std::size_t)> run_at;
  // In the order of the runs, until it returns false.
  std::function<bool(std::size_t, const Verdict&)> hear;
  std::function<std::vector<std::string>(const RunResult&)> write_up;  // May be left empty.
  std::function<RunResult(const Run&)> play = play_run;

  Verdict judge(const RunResult& result) const;
};

using Player = std::function<void(const Programme&)>;

// The plainest Player: one run after the other, in this process.
void play_here(const Programme& programme);

// Marks `result` as failed if the same seed went another way in `rerun`.
void compare_with_rerun(RunResult& result, const RunResult& rerun);
Verdict play_one(const Player& player, const Run& run, decltype(Programme::write_up) write_up = {});

}  // namespace reprise::sim
