#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/admin/quorum.hpp"
#include "net/admin/topics.hpp"

namespace reprise::admin {

struct BrokerView {
  NodeId id;
  Address address;  // Empty for one that is known only from the replicas that it should hold.
  std::optional<std::string> rack;
  bool is_live = false;
  std::int64_t replicas = 0;
  std::int64_t leaders = 0;
};

struct Health {
  std::string cluster_id;
  std::vector<BrokerView> brokers;  // By id, with those that are down.
  std::optional<QuorumView> quorum;
  std::optional<Error> quorum_error;  // Why there is none.
  std::int64_t topics = 0;
  std::int64_t partitions = 0;
  std::int64_t moving = 0;  // Partitions that are being reassigned.
  std::vector<TopicPartition> offline;
  // They have a leader, and a replica out of sync that no reassignment is adding.
  std::vector<TopicPartition> under_replicated;

  // A sentence for each. None if the cluster is healthy.
  std::vector<std::string> problems() const;
};

Result<Health> check_health(Cluster& cluster);

// Those that are registered or hold any of these topics' replicas, by id.
Result<std::vector<BrokerView>> describe_brokers(Cluster& cluster,
                                                 std::span<const TopicView> topics);

}  // namespace reprise::admin
