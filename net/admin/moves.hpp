// Reassignments: starting them, following them, and handing leadership over afterwards.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "net/admin/rebalance.hpp"
#include "net/admin/topics.hpp"
#include "net/wire/elect_leaders.hpp"

namespace reprise::admin {

struct Move {
  std::vector<NodeId> target;
  std::vector<NodeId> adding;
  std::vector<NodeId> removing;
  // These two only from follow_moves().
  std::int64_t bytes_left = 0;
  std::string waits_for;
};

using Moves = std::map<TopicPartition, Move>;

Result<Moves> list_moves(Cluster& cluster);
// The same, with how far each has come.
Result<Moves> follow_moves(Cluster& cluster);

// Where every replica will be when the moves under way are over.
Result<Placement> settled_placement(Cluster& cluster);
Result<Racks> live_racks(Cluster& cluster);

// Both return when the controller has the wish, and pass over a topic that is gone. The first
// changes no partition's number of replicas.
Result<void> start_moves(Cluster& cluster, const Placement& targets);
Result<void> cancel_moves(Cluster& cluster, const Moves& moves);

// What became of each of these topics' partitions that needed an election.
using Elections = std::map<TopicPartition, Result<void>>;
Result<Elections> elect_leaders(Cluster& cluster, std::span<const TopicView> topics,
                                wire::ElectionType type);

}  // namespace reprise::admin
