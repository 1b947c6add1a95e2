// What a follower and a leader say to each other, for all of their partitions together.
#pragma once

#include <optional>
#include <vector>

#include "core/log/log.hpp"
#include "core/peer/peers.hpp"

namespace reprise {

// One life of a follower.
struct FollowerId {
  NodeId node;
  BrokerEpoch epoch;

  void fields(auto& f) {
    f(node);
    f(epoch);
  }
};

// How much of a partition is safe with a follower. The leader's settings say which one counts.
struct Holding {
  PartitionId partition;
  LeaderEpoch leader_epoch;
  Offset held;
  Offset synced;

  void fields(auto& f) {
    f(partition);
    f(leader_epoch);
    f(held);
    f(synced);
  }
  bool operator==(const Holding&) const = default;
};

// Where a follower's log ends.
struct Position {
  Holding holding;
  Offset end;
  LeaderEpoch last_epoch;
  bool is_throttled = false;
  bool is_damaged = false;     // It claims nothing, and only asks whether the leader is there.
  bool got_bad_batch = false;  // When it last asked from here.
  Offset compacted_below{0};

  void fields(auto& f) {
    f(holding);
    f(end);
    f(last_epoch);
    f(is_throttled);
    f(is_damaged);
    f(got_bad_batch);
    f(compacted_below);
  }
};

// The leader's greatest epoch that is not above the follower's last, and where that one ends.
struct Divergence {
  LeaderEpoch epoch;
  Offset end;

  void fields(auto& f) {
    f(epoch);
    f(end);
  }
};

// How far the assigned replicas of a partition have compacted.
struct CompactedBelow {
  Offset by_all{0};
  Offset by_any{0};

  void fields(auto& f) {
    f(by_all);
    f(by_any);
  }
  bool operator==(const CompactedBelow&) const = default;
};

// All that a follower takes over from its leader besides records.
struct LeaderState {
  Offset high_watermark;
  Offset start;
  bool caches_writes = false;
  // The marks of its log.
  Offset sparse_below{0};
  Offset purged_below{0};
  CompactedBelow compacted;

  void fields(auto& f) {
    f(high_watermark);
    f(start);
    f(caches_writes);
    f(sparse_below);
    f(purged_below);
    f(compacted);
  }
  bool operator==(const LeaderState&) const = default;
};

// With neither a divergence nor an origin, the two logs agree up to `from`.
struct PartitionNews {
  PartitionId partition;
  LeaderEpoch leader_epoch;
  Offset from;
  LeaderState leader;
  Chunk records;
  bool is_throttled = false;   // The records count against the follower's rate.
  bool is_to_damaged = false;  // It says only that the leader is there, and is the last.
  std::optional<Divergence> divergence;
  std::optional<LogOrigin> origin;  // The leader has nothing old enough: start again from here.
  std::optional<Omissions> omissions;

  bool extends_log() const { return size_of(records) > 0 || omissions; }

  void fields(auto& f) {
    f(partition);
    f(leader_epoch);
    f(from);
    f(leader);
    f(records);
    f(is_throttled);
    f(is_to_damaged);
    f(divergence, tagged(0, 0));
    f(origin, tagged(1, 0));
    f(omissions, tagged(2, 0));
  }
};

// A long poll. The leader remembers the positions, so each fetch names only those that have moved,
// and each response only the partitions that have news. It says nothing of a partition that it does
// not lead in the epoch named: one of the two will soon learn better from the metadata.
struct ReplicaFetch {
  static constexpr PeerApi api{10'200, "ReplicaFetch"};

  struct Response {
    std::vector<PartitionNews> news;

    void fields(auto& f) { f(news); }
  };

  FollowerId follower;
  std::int64_t serial = 0;    // Rises with every fetch.
  std::int64_t previous = 0;  // The fetch that this one builds on. 0 names every position afresh.
  std::int32_t max_wait_ms = 0;
  std::int64_t max_bytes = 0;
  std::int64_t max_partition_bytes = 0;
  std::int64_t max_throttled_bytes = 0;
  std::vector<Position> positions;
  std::vector<PartitionId> dropped;
  bool is_nearly_full = false;  // Send the records of internal topics only.

  void fields(auto& f) {
    f(follower);
    f(serial);
    f(previous);
    f(max_wait_ms);
    f(max_bytes);
    f(max_partition_bytes);
    f(max_throttled_bytes);
    f(positions);
    f(dropped);
    f(is_nearly_full);
  }
};

// Goes beside the long poll, as soon as a sync is done. A follower names only partitions in which
// the leader has told it that their logs agree.
struct ReplicaProgress {
  static constexpr PeerApi api{10'201, "ReplicaProgress"};
  using Response = Done;

  FollowerId follower;
  std::vector<Holding> holdings;
  // The fetches up to this serial should wait no longer: there are new partitions to ask for.
  std::int64_t hurry = 0;

  void fields(auto& f) {
    f(follower);
    f(holdings);
    f(hurry);
  }
};

}  // namespace reprise
