#include "sim/scenario/player.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace reprise::sim {

bool Verdict::shows(AnomalyKind kind) const {
  return std::ranges::count(anomalies, kind) > 0;
}

Verdict verdict_on(const RunResult& result, std::vector<std::string> texts) {
  Verdict verdict{.passed = result.passed(),
                  .redelivered = result.redelivered,
                  .longest_stall_ms = result.longest_stall / std::chrono::milliseconds{1}};
  for (const Finding& finding : result.findings) {
    std::vector<AnomalyKind>& kinds = verdict.anomalies;
    kinds.insert(&finding == result.gravest() ? kinds.begin() : kinds.end(), finding.anomaly.kind);
  }
  for (const Strike& strike : result.history.strikes) {
    verdict.faults_fired.push_back(static_cast<std::int64_t>(strike.place));
  }
  for (const auto& [branch, count] : result.branches) verdict.branches.push_back(branch);
  for (std::string& text : texts) verdict.texts.emplace_back(std::move(text));
  return verdict;
}

Verdict Programme::judge(const RunResult& result) const {
  return write_up ? verdict_on(result, write_up(result)) : verdict_on(result);
}

void play_here(const Programme& programme) {
  for (std::size_t index = 0; index < programme.runs; ++index) {
    const RunResult result = programme.play(programme.run_at(index));
    if (!programme.hear(index, programme.judge(result))) return;
  }
}

RunResult play_run(const Run& run) {
  RunResult result = run_scenario(run.scenario, {run.scenario.seed, run.safeguards, run.log});
  if (run.is_played_twice) {
    compare_with_rerun(result, run_scenario(run.scenario, {run.scenario.seed, run.safeguards}));
  }
  return result;
}

void compare_with_rerun(RunResult& result, const RunResult& rerun) {
  if (rerun.trace_hash == result.trace_hash) return;
  result.unmet.push_back(
      fmt::format("the run cannot be replayed: its trace hash was {:016x}, and then {:016x}",
                  result.trace_hash, rerun.trace_hash));
}

Verdict play_one(const Player& player, const Run& run, decltype(Programme::write_up) write_up) {
  Verdict verdict;
  const auto hear = [&](std::size_t /*index*/, const Verdict& heard) {
    verdict = heard;
    return true;
  };
  player({1, [&](std::size_t /*index*/) { return run; }, hear, std::move(write_up)});
  return verdict;
}

}  // namespace reprise::sim
