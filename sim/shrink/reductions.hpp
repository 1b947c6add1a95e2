// The ways to make a plan smaller or plainer. Each returns the plans that are one step from the
// given one, the boldest first. They need not be valid, and no chain of steps is endless.
#pragma once

#include <vector>

#include "sim/cluster/plan.hpp"

namespace reprise::sim {

using Reduction = std::vector<Plan> (*)(const Plan&);

std::vector<Plan> end_sooner(const Plan& plan);
std::vector<Plan> drop_faults(const Plan& plan);
std::vector<Plan> drop_topics(const Plan& plan);
std::vector<Plan> drop_clients(const Plan& plan);
std::vector<Plan> drop_partitions(const Plan& plan);
// Only those that no topic needs for its replicas, nor the quorum for its majority.
std::vector<Plan> drop_spare_nodes(const Plan& plan);
std::vector<Plan> strike_sooner(const Plan& plan);
std::vector<Plan> simplify_clients(const Plan& plan);
std::vector<Plan> round_times(const Plan& plan);

// These two can take away what a guarantee rests on.
std::vector<Plan> drop_nodes(const Plan& plan);
std::vector<Plan> drop_settings(const Plan& plan);

}  // namespace reprise::sim
