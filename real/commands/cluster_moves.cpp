// `reprise cluster rebalance`, `decommission` and `moves`
#include <algorithm>

#include "net/admin/health.hpp"
#include "net/wire/unregister_broker.hpp"
#include "real/commands/commands.hpp"
#include "real/commands/mover.hpp"

namespace reprise::cli {
namespace {

void show_plan(const Call& call, const admin::Placement& now, const admin::Placement& plan) {
  Table table{{"topic", "partition", "old_replicas", "new_replicas"}};
  for (const auto& [name, replicas] : plan) {
    table.add({name.topic, name.partition, now.at(name), replicas});
  }
  call.output.table(table);
  remark("a dry run: nothing was moved");
}

Result<void> cluster_rebalance(Call& call) {
  Mover mover = TRY(Mover::for_call(call));
  const admin::Placement now = TRY(call.ask(admin::settled_placement));
  const admin::Racks racks = TRY(call.ask(admin::live_racks));
  const admin::Placement plan = TRY(admin::plan_rebalance(now, racks));
  if (call.arguments.has("--dry-run")) {
    show_plan(call, now, plan);
    return {};
  }
  TRY(mover.carry_out(plan));

  std::int64_t copies = 0;
  for (const auto& [name, replicas] : plan) {
    for (const NodeId replica : replicas) copies += is_among(replica, now.at(name)) ? 0 : 1;
  }
  call.output.outcome(
      fmt::format("the cluster is balanced: {} changed, {} copied",
                  count_of(std::ssize(plan), "partition"), count_of(copies, "replica")),
      {{"partitions_changed", plan.size()}, {"replicas_moved", copies}});
  return {};
}

Result<admin::BrokerView> find_broker(admin::Cluster& cluster, NodeId id) {
  const std::vector<admin::TopicView> topics = TRY(admin::list_topics(cluster));
  for (const admin::BrokerView& broker : TRY(admin::describe_brokers(cluster, topics))) {
    if (broker.id == id) return broker;
  }
  return fail(ErrorCode::broker_id_not_registered, "the cluster has no broker {}", id);
}

// The broker that we ask may hear of the last moves a moment after the controller.
Result<admin::BrokerView> find_emptied_broker(admin::Cluster& cluster, NodeId id) {
  admin::BrokerView broker = TRY(find_broker(cluster, id));
  if (broker.replicas == 0) return broker;
  return fail(ErrorCode::replica_not_available,
              "broker {} has been given {} meanwhile; run this again", id,
              count_of(broker.replicas, "replica"));
}

Result<void> finish_decommission(Call& call, NodeId id, std::int64_t moved) {
  const bool is_live = TRY(call.ask(find_emptied_broker, id)).is_live;
  const admin::QuorumView quorum = TRY(call.ask(admin::describe_quorum));
  const bool is_voter = std::ranges::count(quorum.voters, id, &admin::QuorumNode::id) > 0;
  if (!is_live) TRY(call.request(wire::UnregisterBrokerRequest{id}));

  call.output.outcome(
      fmt::format("broker {} is empty{}: {} moved", id, is_live ? "" : " and unregistered",
                  count_of(moved, "replica")),
      {{"broker", id}, {"replicas_moved", moved}, {"unregistered", !is_live}, {"voter", is_voter}});
  if (is_voter) remark(fmt::format("it is a voter: run `reprise cluster voters remove {}`", id));
  if (is_live) remark("stop it, and then run this again to unregister it");
  return {};
}

Result<void> cluster_decommission(Call& call) {
  const NodeId id{static_cast<std::int32_t>(TRY(call.arguments.number("id", 0)).value_or(0))};
  Mover mover = TRY(Mover::for_call(call));
  TRY(call.ask(find_broker, id));
  const admin::Placement now = TRY(call.ask(admin::settled_placement));
  const admin::Racks racks = TRY(call.ask(admin::live_racks));
  const admin::Placement plan = TRY(admin::plan_decommission(now, racks, id));
  if (call.arguments.has("--dry-run")) {
    show_plan(call, now, plan);
    return {};
  }
  TRY(mover.carry_out(plan));
  return finish_decommission(call, id, std::ssize(plan));
}

Result<void> cluster_moves(Call& call) {
  const admin::Moves moves = TRY(call.ask(admin::follow_moves));
  const bool cancels = call.arguments.has("--cancel");
  if (cancels) TRY(call.ask(admin::cancel_moves, moves));
  Table table{{"topic", "partition", "adding", "removing", "bytes_left", "waits_for"}};
  for (const auto& [name, move] : moves) {
    table.add(
        {name.topic, name.partition, move.adding, move.removing, move.bytes_left, move.waits_for});
  }
  call.output.table(table);
  if (cancels) remark("cancelled " + count_of(std::ssize(moves), "move"));
  return {};
}

}  // namespace

Command cluster_rebalance_command() {
  return calling_cluster(
      {"rebalance", "Even out replicas and leaders over the brokers",
       "reprise cluster rebalance --dry-run\nreprise cluster rebalance --batch 10",
       Mover::options()},
      cluster_rebalance);
}

Command cluster_decommission_command() {
  std::vector<Option> options = Mover::options();
  options.push_back({"id", "ID", "The broker's node.id", Occurs::once});
  return calling_cluster({"decommission", "Empty a broker, and unregister it once it is stopped",
                          "reprise cluster decommission 3", options},
                         cluster_decommission);
}

Command cluster_moves_command() {
  return calling_cluster({"moves",
                          "Show the reassignments under way",
                          "reprise cluster moves\nreprise cluster moves --cancel",
                          {{"--cancel", "", "Send them all back to where they were"}}},
                         cluster_moves);
}

}  // namespace reprise::cli
