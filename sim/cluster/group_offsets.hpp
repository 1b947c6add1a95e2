#pragma once

#include "net/client/admin.hpp"
#include "sim/cluster/cluster.hpp"

namespace reprise::sim {

// Asks once for a group's stable offsets, and writes those of the topic into the history.
Result<void> note_group_offsets(client::Admin& admin, Cluster& cluster, const std::string& group,
                                const TopicKey& topic, std::int32_t partitions);

}  // namespace reprise::sim
