// What the nodes did to their logs.
#include <map>

#include <fmt/core.h>

#include "sim/check/checkers.hpp"
#include "sim/check/replica_set.hpp"

namespace reprise::sim {
namespace {

// Plays a history's facts, wipes and roll call in the order of their times.
class Replay {
 public:
  Replay(const History& history, Findings& findings)
      : history_(history), findings_(findings), roll_is_due_(history.roll_call.has_value()) {}

  Successions run() {
    for (const Testimony& testimony : history_.testimonies) {
      pass_time(testimony.at);
      set_of(testimony.fact.partition).hear(testimony);
    }
    pass_time(Time::max());

    Successions successions;
    for (const auto& [partition, set] : sets_) successions[partition] = set.succession();
    return successions;
  }

 private:
  ReplicaSet& set_of(const PartitionId& partition) {
    return sets_.try_emplace(partition, history_, partition, findings_).first->second;
  }

  void pass_time(Time now) {
    const std::vector<DiskHarm>& harms = history_.disk_harms;
    for (; next_harm_ < harms.size() && harms[next_harm_].at < now; ++next_harm_) {
      if (!harms[next_harm_].wiped) continue;
      for (auto& [partition, set] : sets_) set.wipe(harms[next_harm_].node);
    }
    if (!roll_is_due_ || history_.roll_call->at >= now) return;
    roll_is_due_ = false;
    for (const auto& [partition, in_sync] : history_.roll_call->in_sync) {
      set_of(partition).call_roll(history_.roll_call->at, in_sync);
    }
  }

  const History& history_;
  Findings& findings_;
  std::map<PartitionId, ReplicaSet> sets_;
  std::size_t next_harm_ = 0;
  bool roll_is_due_;
};

}  // namespace

Successions check_replicas(const History& history, Findings& findings) {
  return Replay{history, findings}.run();
}

void check_leaders(const History& history, const Successions& successions, Findings& findings) {
  if (findings.has(AnomalyKind::lost_write)) return;
  for (const auto& [partition, succession] : successions) {
    for (const Term& term : succession.terms) {
      if (!term.lost_from || partition == history.metadata_log) continue;
      const std::string log = history.name_of(partition);
      const std::string text =
          fmt::format("{} leads {} without what was committed from offset {} on",
                      history.node_names.at(term.leader), log, *term.lost_from);
      findings.add({AnomalyKind::lost_write, 1, text, {{term.began, text}}, log});
    }
  }
}

}  // namespace reprise::sim
