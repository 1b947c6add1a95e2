// What is asked of a cluster that has healed, about the user's own program.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// Until the app's group has committed all its input and no transaction is open, or the apps have
// ended. To take longer than `settle` is a stall. An app with no group just gets that long.
void await_apps(Cluster& cluster, const Plan& plan, const std::function<bool()>& have_ended);

// Reads the topics, read_committed, into the history's contents.
void keep_contents(Cluster& cluster, std::span<const std::string> topics);

}  // namespace reprise::sim
