#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/admin/cluster.hpp"

namespace reprise::admin {

struct MemberView {
  std::string id;
  std::optional<std::string> instance_id;
  std::string client_id;
  std::string host;
  std::vector<TopicPartition> assignment;
};

// How far a group has come in one partition.
struct GroupPosition {
  TopicPartition partition;
  Offset committed;    // Unknown if the partition is assigned, and nothing is committed yet.
  Offset end;          // Unknown if its leader did not answer.
  std::string member;  // The id of the one that has it, if any.

  std::optional<std::int64_t> lag() const;
};

struct GroupView {
  std::string id;
  std::string state;  // As Kafka spells it: "Stable", "Empty".
  std::string type;   // "classic" or "consumer"
  std::string assignor;
  NodeId coordinator;
  std::vector<MemberView> members;
  std::vector<GroupPosition> positions;  // By partition.

  // The sum of those that are known.
  std::int64_t lag() const;
};

// All that we may describe, by id. It fails if any live broker does.
Result<std::vector<GroupView>> describe_groups(Cluster& cluster);
// Fails with group_id_not_found if there is none.
Result<GroupView> describe_group(Cluster& cluster, const std::string& id);

// With its offsets. Fails with non_empty_group while it has members.
Result<void> delete_group(Cluster& cluster, const std::string& id);

Result<NodeId> find_coordinator(Cluster& cluster, const std::string& group);

}  // namespace reprise::admin
