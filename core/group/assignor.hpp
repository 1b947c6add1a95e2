// Who should consume what: the assignors that the broker runs for a consumer group.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "core/base/ids.hpp"

namespace reprise {

using PartitionSet = std::set<PartitionId>;

struct TopicToAssign {
  TopicId id;
  std::int32_t partitions = 0;
  // Positions in the list of members, rising. There is at least one.
  std::vector<std::size_t> subscribers;
};

// Each returns one set for each member, and gives every partition to one of its subscribers.

// Cuts each topic into runs, in the members' order. So if topics have the same size and the same
// subscribers, equal partition numbers go to the same member.
std::vector<PartitionSet> assign_ranges(std::span<const TopicToAssign> topics, std::size_t members);

// Leaves no member with a partition that another could take who has two fewer. Only that moves a
// partition from the member who had it before. With equal subscriptions, the fewest possible move.
std::vector<PartitionSet> assign_uniformly(std::span<const TopicToAssign> topics,
                                           std::span<const PartitionSet* const> before);

}  // namespace reprise
