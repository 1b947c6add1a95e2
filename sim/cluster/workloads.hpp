// The clients of a run. Each is an Actor's part, and writes what it does into the history.
#pragma once

#include "net/client/client_settings.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// Sends until it is asked to stop, and then waits for the answers.
Actor::Part producer_part(Cluster& cluster, const ProducerPlan& plan, int index);
// Reads every partition of its topic, and after a crash begins again; or it is a member of a group,
// which processes what it is given and commits.
Actor::Part consumer_part(Cluster& cluster, const ConsumerPlan& plan);
// Its records are sent under the number `index`, which follows those of the producers.
Actor::Part pipeline_part(Cluster& cluster, const PipelinePlan& plan, int index);
// Asks for the bounds of a partition, looks up a time in it, and reads at some offset. It also asks
// where the topic's groups are.
Actor::Part auditor_part(Cluster& cluster, const AuditorPlan& plan);

// A plan's settings over those in which a workload differs from a Java client.
Result<client::ProducerSettings> producer_settings(SettingValues config);
Result<client::ConsumerSettings> consumer_settings(SettingValues config,
                                                   const std::optional<std::string>& group = {});

// How long a transaction that its producer has left may stay open. Zero if the plan has none.
Time transaction_time(const Plan& plan);
// How long the group may wait for a member that is gone or hangs, and then for the others.
Time rebalance_time(const Plan& plan, const ConsumerPlan& member);

}  // namespace reprise::sim
