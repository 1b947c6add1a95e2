#include "net/admin/moves.hpp"

#include "core/base/text.hpp"
#include "net/admin/by_topic.hpp"
#include "net/wire/alter_partition_reassignments.hpp"
#include "net/wire/describe_log_dirs.hpp"
#include "net/wire/list_partition_reassignments.hpp"

namespace reprise::admin {
namespace {

// What the live brokers say of their disks.
struct Disks {
  std::map<std::pair<TopicPartition, NodeId>, std::int64_t> bytes;
  std::map<NodeId, std::string> troubles;
  std::vector<NodeId> live;
};

Result<Disks> survey_disks(Cluster& cluster, const Moves& moves) {
  wire::DescribeLogDirsRequest request;
  auto& topics = request.topics.emplace();
  for (const auto& [name, move] : moves) {
    partitions_of(topics, name.topic).push_back(name.partition);
  }

  Disks disks{.live = TRY(cluster.live_brokers())};
  const auto survey = [&](NodeId broker) -> Result<void> {
    const auto response = cluster.ask(broker, request);
    if (!response) {
      disks.troubles[broker] = "does not describe its disk: " + response.error().message;
      return {};
    }
    for (const auto& directory : response->directories) {
      if (directory.error != ErrorCode::none) disks.troubles[broker] = "has a failing disk";
      for (const auto& [name, partitions] : directory.topics) {
        for (const auto& one : partitions) disks.bytes[{{name, one.index}, broker}] = one.bytes;
      }
    }
    return {};
  };
  TRY(cluster.for_each(disks.live, survey));
  return disks;
}

void explain(const TopicPartition& name, const PartitionView& partition, Disks& disks, Move& move) {
  if (partition.is_offline()) {
    move.waits_for = "it has no leader to copy from";
    return;
  }
  std::vector<std::string> reasons;
  for (const NodeId broker : move.target) {
    if (is_among(broker, partition.isr)) continue;
    const std::int64_t behind = std::max<std::int64_t>(
        disks.bytes[{name, partition.leader}] - disks.bytes[{name, broker}], 0);
    move.bytes_left += behind;
    if (!is_among(broker, disks.live)) {
      reasons.push_back(fmt::format("broker {} is down", broker));
    } else if (disks.troubles.contains(broker)) {
      reasons.push_back(fmt::format("broker {} {}", broker, disks.troubles.at(broker)));
    } else {
      reasons.push_back(fmt::format("broker {} is {} bytes behind", broker, behind));
    }
  }
  if (reasons.empty()) reasons.emplace_back("the controller has yet to end it");
  move.waits_for = fmt::to_string(fmt::join(reasons, "; "));
}

Result<void> alter_moves(Cluster& cluster, wire::AlterPartitionReassignmentsRequest request) {
  if (request.topics.empty()) return {};
  request.timeout_ms = cluster.timeout_ms();
  for (const auto& [name, partitions] : TRY(cluster.ask_any(request)).topics) {
    for (const wire::PartitionOutcome& one : partitions) {
      const Result<void> outcome = client::check_answer(one);
      const bool is_moot = one.error == ErrorCode::unknown_topic_or_partition ||
                           one.error == ErrorCode::no_reassignment_in_progress;
      if (outcome || is_moot) continue;
      return fail(one.error, "{}: {}", quote(to_string(TopicPartition{name, one.index})),
                  outcome.error().message);
    }
  }
  return {};
}

}  // namespace

Result<Moves> list_moves(Cluster& cluster) {
  const wire::ListPartitionReassignmentsRequest request{.timeout_ms = cluster.timeout_ms()};
  Moves moves;
  for (const auto& [name, partitions] : TRY(cluster.ask_any(request)).topics) {
    for (const auto& one : partitions) {
      Move& move = moves[{name, one.index}] = {one.replicas, one.adding, one.removing};
      std::erase_if(move.target, [&](NodeId replica) { return is_among(replica, one.removing); });
    }
  }
  return moves;
}

Result<Moves> follow_moves(Cluster& cluster) {
  Moves moves = TRY(list_moves(cluster));
  if (moves.empty()) return moves;
  Disks disks = TRY(survey_disks(cluster, moves));
  for (const TopicView& topic : TRY(list_topics(cluster))) {
    for (const PartitionView& partition : topic.partitions) {
      const auto move = moves.find({topic.name, partition.index});
      if (move != moves.end()) explain(move->first, partition, disks, move->second);
    }
  }
  return moves;
}

// The moves come first. One that ended between the two questions would otherwise leave its old and
// its new replicas to be taken for the partition's own.
Result<Placement> settled_placement(Cluster& cluster) {
  const Moves moves = TRY(list_moves(cluster));
  Placement placement;
  for (const TopicView& topic : TRY(list_topics(cluster))) {
    for (const PartitionView& partition : topic.partitions) {
      const TopicPartition name{topic.name, partition.index};
      placement[name] = moves.contains(name) ? moves.at(name).target : partition.replicas;
    }
  }
  return placement;
}

Result<Racks> live_racks(Cluster& cluster) {
  Racks racks;
  for (const auto& broker : TRY(cluster.metadata(std::vector<std::string>{})).brokers) {
    racks[broker.id] = broker.rack.value_or("");
  }
  return racks;
}

Result<void> start_moves(Cluster& cluster, const Placement& targets) {
  wire::AlterPartitionReassignmentsRequest request{.may_change_replica_count = false};
  for (const auto& [name, replicas] : targets) {
    partitions_of(request.topics, name.topic).push_back({name.partition, replicas});
  }
  return alter_moves(cluster, std::move(request));
}

Result<void> cancel_moves(Cluster& cluster, const Moves& moves) {
  wire::AlterPartitionReassignmentsRequest request;
  for (const auto& [name, move] : moves) {
    partitions_of(request.topics, name.topic).push_back({name.partition, std::nullopt});
  }
  return alter_moves(cluster, std::move(request));
}

Result<Elections> elect_leaders(Cluster& cluster, std::span<const TopicView> topics,
                                wire::ElectionType type) {
  wire::ElectLeadersRequest request{.election = type, .timeout_ms = cluster.timeout_ms()};
  auto& asked = request.topics.emplace();
  for (const TopicView& topic : topics) {
    for (const PartitionView& one : topic.partitions) {
      partitions_of(asked, topic.name).push_back(one.index);
    }
  }
  Elections elections;
  for (const auto& [name, partitions] : TRY(cluster.ask_any(request)).topics) {
    for (const wire::PartitionOutcome& one : partitions) {
      if (one.error == ErrorCode::election_not_needed) continue;
      elections[{name, one.index}] = client::check_answer(one);
    }
  }
  return elections;
}

}  // namespace reprise::admin
