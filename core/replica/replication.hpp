#pragma once

#include <map>
#include <memory>

#include "core/controller/log_ends.hpp"
#include "core/metadata/image.hpp"
#include "core/replica/followers.hpp"
#include "core/replica/producer_census.hpp"
#include "core/replica/replica_fetcher.hpp"
#include "core/replica/upkeep.hpp"
#include "core/replica/watermarks.hpp"

namespace reprise {

struct ReplicationSettings {
  std::chrono::milliseconds most_lag{};
  FetchSettings fetch;
  bool has_spare_cores = false;
  std::int64_t most_producers = 0;
};

// The replicas of one life of a broker, and all that moves records between them and other brokers.
// Whenever a replica changes, this hands the news to whoever it concerns.
class Replication {
 public:
  Replication(const Env& env, Peers& peers, const Image& image, BrokerEpoch epoch,
              const ReplicationSettings& settings, AskController ask, Headroom& headroom);
  Replication(const Replication&) = delete;
  Replication& operator=(const Replication&) = delete;
  ~Replication();

  // Null if the partition has no log here.
  std::shared_ptr<Replica> find(const PartitionId& partition) const;
  std::vector<std::shared_ptr<Replica>> all() const;
  // It has no role until its first update().
  std::shared_ptr<Replica> add(const std::shared_ptr<Log>& log, ProducerId inherited_producers);
  void remove(const PartitionId& partition, const Error& reason);
  void report_absent(const PartitionId& partition) { upkeep_.report_absent(partition); }

  // A broker has come or gone in the image. May wait.
  void on_brokers_changed();
  void set_throttles(const ThrottleRates& rates);
  void expire(std::chrono::milliseconds producer_lifetime);

  // Of records, from all leaders.
  std::int64_t copied_bytes() const { return fetching_.copied_bytes; }

 private:
  struct Slot {
    std::shared_ptr<Replica> replica;
    NodeId source;  // Whose fetcher has it, and since which epoch.
    LeaderEpoch epoch;
  };

  struct Source {
    BrokerEpoch epoch;
    std::unique_ptr<ReplicaFetcher> fetcher;
  };

  void on_change(Slot& slot);
  void route(Slot& slot, NodeId source);
  ReplicaFetcher* fetcher_from(NodeId leader);
  bool is_live(NodeId broker, BrokerEpoch epoch) const;
  void recount_producers();
  void watch_for_lag();
  LogEndsRequest::Response tell_log_ends(const LogEndsRequest& request) const;
  WatermarksRequest::Response tell_watermarks(const WatermarksRequest& request) const;

  const Env& env_;
  Peers& peers_;
  const Image& image_;
  ProducerCensus census_;
  const ReplicaHost host_;
  Fetching fetching_;
  std::map<PartitionId, Slot> slots_;
  Followers followers_;
  std::map<NodeId, Source> sources_;
  Upkeep upkeep_;
  Scope tasks_;
};

}  // namespace reprise
