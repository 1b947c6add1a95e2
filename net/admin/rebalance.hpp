// Where replicas ought to be. These are pure functions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/result.hpp"
#include "core/metadata/records.hpp"

namespace reprise::admin {

// Each partition's replicas, with the preferred leader first.
using Placement = std::map<TopicPartition, std::vector<NodeId>>;
// The brokers that may be given replicas. Those with no rack count as one rack.
using Racks = std::map<NodeId, std::string>;

// Both return only the partitions that change, with as many replicas as before.
//
// Spreads each partition over the racks, then evens out the brokers' replicas as far as the racks
// allow, then their preferred leaders. Every replica must be on one of `brokers`.
Result<Placement> plan_rebalance(const Placement& now, const Racks& brokers);
// Moves the replicas of `leaving` and no others, each to the best rack's least loaded broker.
Result<Placement> plan_decommission(const Placement& now, Racks brokers, NodeId leaving);

}  // namespace reprise::admin
