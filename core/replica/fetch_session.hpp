#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>

#include "core/replica/replica.hpp"
#include "core/replica/throttle.hpp"

namespace reprise {

// Null if the partition has no log here.
using FindReplica = std::function<std::shared_ptr<Replica>(const PartitionId&)>;

// The leader's side of one follower's fetches. It keeps that follower's positions, and a queue of
// the partitions to look at, so a fetch costs nothing for a partition in which nothing happens.
class FetchSession {
 public:
  FetchSession(const Env& env, const FindReplica& find, Throttle& throttle, FollowerId follower)
      : env_(env), find_(find), throttle_(throttle), follower_(follower) {}

  const FollowerId& follower() const { return follower_; }
  // Of the last fetch.
  std::int64_t serial() const { return serial_; }

  ReplicaFetch::Response serve(const ReplicaFetch& request);
  void on_change(const PartitionId& partition);
  void hurry(std::int64_t serial);

 private:
  struct Entry {
    Position position;
    // In the leader epoch of the position. Nothing until it is told that the logs agree.
    std::optional<LeaderState> told;
    bool is_queued = false;
  };

  struct Reply {
    std::map<PartitionId, PartitionNews> news;
    std::int64_t room = 0;
    std::int64_t partition_room = 0;
    std::int64_t throttled_room = 0;
    bool is_to_nearly_full = false;
    // A watermark alone is not worth a round trip. It goes with the next records, or at the end.
    bool is_urgent = false;
  };

  void take_positions(const ReplicaFetch& request);
  void look_at_queued(Reply& reply);
  Result<void> look_at(const PartitionId& partition, Reply& reply);
  Result<void> add_records(Replica& replica, const Position& position, PartitionNews& news,
                           Reply& reply);

  const Env& env_;
  const FindReplica& find_;
  Throttle& throttle_;
  const FollowerId follower_;
  std::map<PartitionId, Entry> entries_;
  std::deque<PartitionId> queue_;
  std::set<PartitionId> put_off_;  // Held back or unreadable: for the next fetch.
  std::int64_t serial_ = 0;
  std::int64_t hurried_ = 0;
  Signal wake_;
};

}  // namespace reprise
