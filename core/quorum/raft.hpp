// Raft's rules for who leads and what is committed. It does no I/O: the Quorum tells it what has
// happened, and carries out what it decides.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/base/ids.hpp"

namespace reprise {

// What a voter must never forget.
struct Vote {
  LeaderEpoch epoch{0};
  NodeId candidate;

  bool operator==(const Vote&) const = default;
};

class Raft {
 public:
  Raft(NodeId self, const std::vector<NodeId>& voters, Vote remembered);

  // Stands in the next epoch. The vote for itself counts, like any other, once it is durable.
  Vote campaign();
  // `log_end` is where this node's first entry will go, should the vote make it leader.
  void on_vote_granted(NodeId voter, LeaderEpoch epoch, Offset log_end);
  // The voter holds the leader's log, durably, up to `end`.
  void on_synced(NodeId voter, Offset end);

  LeaderEpoch epoch() const { return vote_.epoch; }
  bool leads() const { return epoch_start_.known(); }
  // Until an entry of its own is committed, a leader does not know what else is, and must not act.
  bool is_established() const { return leads() && committed_ > epoch_start_; }
  Offset committed() const { return committed_; }

 private:
  std::size_t majority() const { return synced_.size() / 2 + 1; }

  NodeId self_;
  Vote vote_;
  std::set<NodeId> granted_;
  std::map<NodeId, Offset> synced_;  // Of every voter.
  Offset epoch_start_;
  Offset committed_{0};
};

}  // namespace reprise
