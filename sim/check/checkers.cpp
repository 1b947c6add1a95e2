#include "sim/check/checkers.hpp"

#include <utility>

namespace reprise::sim {

std::vector<Anomaly> check(const History& history) {
  constexpr auto log_checkers = std::to_array(
      {check_lost_writes, check_duplicates, check_inconsistent_offsets, check_nonmonotonic_sends,
       check_aborted_reads, check_corrupt_reads, check_poll_skips, check_nonmonotonic_polls,
       check_unseen, check_offset_regressions, check_lookups, check_resurrected_records,
       check_isolation, check_pipelines, check_keys, check_groups, check_stuck_groups});

  Findings findings;
  Successions successions = check_replicas(history, findings);
  const Fates fates{history};
  std::vector<LogView> views;
  for (const auto& [key, topic] : history.topics) {
    for (const auto& [partition, log] : topic.logs) {
      views.emplace_back(history, key, partition, successions[{key.id, partition}], fates);
    }
  }
  for (const LogView& view : views) {
    Findings of_log;
    for (const auto checker : log_checkers) checker(view, of_log);
    for (Anomaly anomaly : of_log.anomalies()) {
      anomaly.log = view.name;
      findings.add(std::move(anomaly));
    }
  }
  check_atomicity(history, views, findings);
  check_lost_partitions(history, findings);
  check_leaders(history, successions, findings);
  check_unreadable_batches(history, findings);
  check_resurrected_topics(history, findings);
  check_stalls(history, findings);
  check_nodes(history, findings);
  check_access(history, findings);
  return findings.anomalies();
}

}  // namespace reprise::sim
