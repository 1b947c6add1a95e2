#include "sim/check/checkers.hpp"

namespace reprise::sim {

std::vector<Anomaly> check(const History& history) {
  constexpr auto log_checkers = std::to_array(
      {check_lost_writes, check_duplicates, check_inconsistent_offsets, check_nonmonotonic_sends,
       check_aborted_reads, check_corrupt_reads, check_poll_skips, check_nonmonotonic_polls,
       check_unseen, check_offset_regressions, check_lookups, check_resurrected_records});

  Findings findings;
  for (const auto& [key, topic] : history.topics) {
    for (const auto& [partition, log] : topic.logs) {
      const LogView view{history, key, partition};
      for (const auto checker : log_checkers) checker(view, findings);
    }
  }
  check_lost_partitions(history, findings);
  check_unreadable_batches(history, findings);
  check_resurrected_topics(history, findings);
  check_stalls(history, findings);
  check_nodes(history, findings);
  return findings.anomalies();
}

}  // namespace reprise::sim
