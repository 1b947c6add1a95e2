#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/check/history.hpp"

namespace reprise::sim {

// The gravest first.
enum class AnomalyKind {
  assertion,
  node_failure,
  breach,
  lost_write,
  lost_commit,
  torn_transaction,
  two_leaders,
  replica_divergence,
  unsynced_claim,
  corrupt_read,
  resurrected,
  duplicate,
  aborted_read,
  inconsistent_offsets,
  nonmonotonic_send,
  offset_regression,
  wrong_lookup,
  poll_skip,
  nonmonotonic_poll,
  unseen,
  unprocessed,
  redelivery,
  stall,
};

inline constexpr auto anomaly_names = std::to_array<std::string_view>({"assertion",
                                                                       "node-failure",
                                                                       "breach",
                                                                       "lost-write",
                                                                       "lost-commit",
                                                                       "torn-transaction",
                                                                       "two-leaders",
                                                                       "replica-divergence",
                                                                       "unsynced-claim",
                                                                       "corrupt-read",
                                                                       "resurrected",
                                                                       "duplicate",
                                                                       "aborted-read",
                                                                       "inconsistent-offsets",
                                                                       "nonmonotonic-send",
                                                                       "offset-regression",
                                                                       "wrong-lookup",
                                                                       "poll-skip",
                                                                       "nonmonotonic-poll",
                                                                       "unseen",
                                                                       "unprocessed",
                                                                       "redelivery",
                                                                       "stall"});

constexpr std::string_view name_of(AnomalyKind kind) {
  return anomaly_names[static_cast<std::size_t>(kind)];
}

// A broken guarantee: how often, and the first case in words.
struct Anomaly {
  AnomalyKind kind{};
  std::int64_t count = 1;
  std::string detail;
  std::vector<Event> moments;  // What was seen of that case.
  std::string log;             // "orders-0", if that case concerns only it.
};

// Keeps one anomaly of each kind: the earliest case, with the count of all.
class Findings {
 public:
  void add(Anomaly anomaly);
  bool has(AnomalyKind kind) const;
  const std::vector<Anomaly>& anomalies() const { return anomalies_; }

 private:
  std::vector<Anomaly> anomalies_;  // In the order of their kinds.
};

}  // namespace reprise::sim
