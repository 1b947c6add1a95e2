// What has to come to an end once a run has healed. Each waits until the deadline, and then says
// what has not.
#pragma once

#include "net/client/admin.hpp"
#include "sim/cluster/cluster.hpp"

namespace reprise::sim {

// No transaction is open in the partition. Returns where that ends. The first asks only once.
Result<Offset> stable_end(client::Admin& admin, const TopicPartition& partition);
Result<Offset> await_stable(const Env& env, client::Admin& admin, const TopicPartition& partition,
                            Instant deadline);
// Every group has committed all of its topic.
Result<void> await_groups(const Env& env, client::Admin& admin, Cluster& cluster, Instant deadline);

}  // namespace reprise::sim
