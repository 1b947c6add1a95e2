#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/admin/cluster.hpp"

namespace reprise::admin {

struct QuorumNode {
  NodeId id;
  Uuid directory;                  // Unknown for a vacant seat, and in a static Kafka quorum.
  std::optional<Address> address;  // Of a voter.
  std::int64_t lag = 0;            // In records of the metadata log.
  bool is_in_touch = false;        // The leader has heard from it in the last seconds.
};

struct QuorumView {
  NodeId leader;
  LeaderEpoch epoch;
  Offset high_watermark;
  std::vector<QuorumNode> voters;  // Each by id.
  std::vector<QuorumNode> observers;
};

// Gives up within seconds if the quorum has no leader.
Result<QuorumView> describe_quorum(Cluster& cluster);

// The node must be running, as an observer. `listener` is the name of its controller listener.
Result<void> add_voter(Cluster& cluster, NodeId node, const Address& address,
                       const std::string& listener);
Result<void> remove_voter(Cluster& cluster, NodeId node);

}  // namespace reprise::admin
