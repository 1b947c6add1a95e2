#pragma once

#include <map>
#include <memory>
#include <set>

#include "core/env/scope.hpp"
#include "core/replica/replica.hpp"
#include "core/replica/throttle.hpp"

namespace reprise {

struct FetchSettings {
  std::chrono::milliseconds max_wait{};
  std::chrono::milliseconds backoff{};
  std::chrono::milliseconds timeout{};
  std::int64_t max_bytes = 0;
  std::int64_t max_partition_bytes = 0;
};

// What all of a broker's fetchers share.
struct Fetching {
  FollowerId self;
  FetchSettings settings;
  Headroom& headroom;
  Throttle throttle;
  std::int64_t last_serial = 0;
  std::int64_t copied_bytes = 0;
};

// Copies all the partitions that one other broker leads, over one connection. One task fetches and
// appends. Another reports each sync as soon as it is done, so that the next fetch need not wait
// for the disk, nor the report for the next fetch.
class ReplicaFetcher {
 public:
  ReplicaFetcher(const Env& env, Fetching& shared, PeerLink link);

  // From its present position, in its present leader epoch.
  void follow(const std::shared_ptr<Replica>& replica);
  void drop(const PartitionId& partition);
  void on_change(const PartitionId& partition);

 private:
  struct Followed {
    std::shared_ptr<Replica> replica;
    Holding reported;
    Offset reported_compacted;
    bool got_bad_batch = false;
  };

  void keep_fetching();
  Result<void> fetch();
  ReplicaFetch next_request();
  void fit_size(ErrorCode outcome, Duration took);
  void take(const PartitionNews& news);
  void wait_until_written(const std::vector<PartitionNews>& news);

  void keep_reporting();
  ReplicaProgress next_report();

  const Env& env_;
  Fetching& shared_;
  const PeerLink link_;
  std::map<PartitionId, Followed> followed_;
  std::set<PartitionId> moved_;       // For the next fetch to name, or to drop.
  std::set<PartitionId> compacted_;   // For it to name, though it may be a while in coming.
  std::set<PartitionId> progressed_;  // For the next report.
  std::int64_t serial_ = 0;           // Of the last fetch. 0: the leader remembers nothing.
  std::int64_t max_bytes_ = shared_.settings.max_bytes;
  bool is_polling_ = false;
  bool must_hurry_ = false;
  bool got_bad_batch_ = false;
  Signal partition_added_;
  Signal report_due_;
  Scope tasks_;
};

}  // namespace reprise
