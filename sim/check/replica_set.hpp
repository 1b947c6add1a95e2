#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/check/anomaly.hpp"
#include "sim/check/shadow_log.hpp"
#include "sim/check/succession.hpp"

namespace reprise::sim {

// All copies of one log, followed fact by fact, and held against what any node has committed.
//
// A leader that lacks committed records has lost them. That is noted in its Term, and its log is
// the truth from then on, so that one loss does not show as a divergence of every replica too. Only
// the metadata log has no such way out: no setting lets it lose anything.
class ReplicaSet {
 public:
  ReplicaSet(const History& history, const PartitionId& partition, Findings& findings);

  void hear(const Testimony& testimony);
  void wipe(NodeId node);
  // Those that are in sync hold all that is committed, and agree on the rest.
  void call_roll(Time at, const std::vector<NodeId>& in_sync);

  const Succession& succession() const { return succession_; }

 private:
  struct Copy {
    ShadowLog log;
    Offset checked{0};  // Below this it is known to match the ledger.
    Time synced_at{};
    LeaderEpoch led_before_restart;
  };

  struct Commitment {
    ShadowBatch batch;
    NodeId by;  // The first to say so.
    Time at{};
  };

  void check_claim(const Testimony& testimony, const Copy& copy);
  void check_gap(const Testimony& testimony, const Copy& copy);
  void note_compaction(const Testimony& testimony);
  void begin_term(const Testimony& testimony, const Copy& copy);
  void check_sole_leader(const Testimony& testimony, const Term& term, const Copy& copy);
  void lose(Term& term, const Commitment& first_lost);
  void commit(const Testimony& testimony, Copy& copy);
  void enter(const Commitment& commitment);
  Term* successor_without(LeaderEpoch epoch, Offset offset);
  const Commitment* first_missing_from(const Copy& copy, Offset end) const;
  void diverge(Time at, const std::string& text, std::vector<Event> moments = {});
  Event describe(const Commitment& commitment) const;
  const std::string& name_of(NodeId node) const { return history_.node_names.at(node); }

  const History& history_;
  Findings& findings_;
  const std::string name_;
  const bool is_metadata_;
  std::map<NodeId, Copy> copies_;
  std::map<Offset, Commitment> ledger_;  // By the end of each batch.
  Succession succession_;
};

}  // namespace reprise::sim
