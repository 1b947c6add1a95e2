// The clients of a run. Each is an Actor's part, and writes what it does into the history.
#pragma once

#include "net/client/client_settings.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// Sends until it is asked to stop, and then waits for the answers.
Actor::Part producer_part(Cluster& cluster, const ProducerPlan& plan, int index);
// Reads every partition of its topic. After a crash it begins again, as a new consumer would.
Actor::Part consumer_part(Cluster& cluster, const ConsumerPlan& plan);
// Asks for the bounds of a partition, looks up a time in it, and reads at some offset.
Actor::Part auditor_part(Cluster& cluster, const AuditorPlan& plan);

// A plan's settings over those in which a workload differs from a Java client.
Result<client::ProducerSettings> producer_settings(SettingValues config);
Result<client::ConsumerSettings> consumer_settings(SettingValues config);

}  // namespace reprise::sim
