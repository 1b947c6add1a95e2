// What a partition's leader knows of its followers during one epoch, and the two things that it
// concludes: how far the high watermark may go, and who should be in the ISR. It does no I/O.
//
// Only the controller changes the ISR. The leader proposes, one change at a time, and learns the
// outcome from the metadata: whatever happens, the partition's epoch rises.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/controller/changes.hpp"
#include "core/env/clock.hpp"
#include "core/env/safeguards.hpp"

namespace reprise {

// Whether the metadata has that broker live, and in that life.
using IsLive = std::function<bool(NodeId, BrokerEpoch)>;

class Leader {
 public:
  Leader(Safeguards safeguards, const PartitionState& state, Offset log_end, Instant now);

  // Of the same leader epoch.
  void on_state(const PartitionState& state, Instant now);
  // Followers can now fetch up to there.
  void on_written(Offset log_end, Instant now);
  // The follower's log agrees with ours, and is safe below `held`. Reports may come in any order.
  void on_follower(NodeId id, BrokerEpoch epoch, Offset held, Instant now);
  // The follower cannot copy what it lacks, so there is no use in waiting for it.
  void on_stuck(NodeId id);
  // These come in order, and may fall.
  void on_compacted(NodeId id, Offset below);
  // The least and the greatest, of the followers' and ours. One that has not spoken counts as 0.
  std::pair<Offset, Offset> compacted_range(Offset compacted_here) const;

  // None while nothing may be committed.
  Offset highest_committable(Offset held_here) const;

  // Makes a proposal, if one is due and none is open. Returns whether it did.
  bool review_isr(Offset high_watermark, Instant now, Duration most_lag, const IsLive& is_live);
  const std::optional<std::vector<IsrMember>>& proposal() const { return proposal_; }

  // Whether one of these is live, and fetches.
  bool hears_any_of(const std::vector<NodeId>& brokers, const IsLive& is_live) const;
  Offset epoch_start() const { return epoch_start_; }

 private:
  // The log reached `end` at that time, and the follower has not got there since.
  struct Debt {
    Offset end;
    Instant since;
    bool is_hopeless = false;
  };

  struct Follower {
    NodeId id;
    BrokerEpoch epoch;
    Offset held;  // None until it has been heard from.
    std::optional<Debt> debt;
    bool in_isr = false;
    // Outside the ISR, but so little behind that the watermark waits for it. Under steady load, it
    // might otherwise never reach the watermark.
    bool is_close = false;
    Offset compacted_below{0};
  };

  static bool is_behind_for(const Follower& follower, Duration span, Instant now) {
    return follower.debt && (follower.debt->is_hopeless || now - follower.debt->since > span);
  }

  Follower* find(NodeId id);
  bool holds_back_watermark(const Follower& follower) const;
  bool has_caught_up(const Follower& follower, Offset high_watermark) const;

  Safeguards safeguards_;
  NodeId self_;
  Offset epoch_start_;
  Offset log_end_;
  PartitionEpoch partition_epoch_;
  bool has_enough_in_sync_ = false;
  std::vector<Follower> followers_;
  std::optional<std::vector<IsrMember>> proposal_;
};

}  // namespace reprise
