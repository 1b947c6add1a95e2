#pragma once

#include "sim/cluster/cast.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// Runs the last client of a run that has healed. It waits for transactions to end, and for groups
// and consumers to catch up. It reads each partition of the plan's topics back into the history,
// and tries whether it still takes a write. If the cluster is whole, a partition with transactions
// or compaction is read from each of its replicas in turn.
void examine(Cluster& cluster, const Plan& plan, Clients& clients, bool is_whole);

}  // namespace reprise::sim
