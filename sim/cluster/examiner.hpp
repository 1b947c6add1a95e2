#pragma once

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// Runs the last client of a run that has healed. For each partition of the plan's topics it lets
// the consumers catch up, reads the log back into the history, and tries whether it still takes a
// write.
void examine(Cluster& cluster, const Plan& plan, std::deque<Actor>& consumers);

}  // namespace reprise::sim
