#include "sim/cluster/obligations.hpp"

#include <algorithm>

#include "core/ledger/internal_topics.hpp"
#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

// It may wait for the old leader, and then for two more nodes that are gone as it asks around.
Time client_time(const client::ClientSettings& client) {
  return 3 * std::max(client.request_timeout, client.connection_setup_timeout) +
         std::max(client.retry_backoff, client.retry_backoff_max);
}

bool lets_something_through(const Spell* spell) {
  return spell->fault.kind == FaultKind::slow_network || spell->fault.one_way;
}

std::ptrdiff_t count_among(const std::vector<NodeId>& these, const std::vector<NodeId>& those) {
  return std::ranges::count_if(these, [&](NodeId id) { return is_among(id, those); });
}

}  // namespace

Time failover_time(const Plan& plan) {
  const BrokerSettings node = load_node_settings(shape_of(plan), NodeId{1}, plan.config)->settings;
  const Time election =
      node.quorum_fetch_timeout + 3 * node.quorum_election_timeout + node.quorum_request_timeout;
  const Time shrinking = node.replica_lag_max * 3 / 2;
  const Time redialling = node.replica_socket_timeout + node.replica_fetch_backoff;
  return election + node.session_timeout + shrinking + redialling + std::chrono::seconds{1};
}

Obligations::Obligations(Cluster& cluster, const Nemesis& nemesis, Clients& clients,
                         const Plan& plan)
    : cluster_(cluster), nemesis_(nemesis), clients_(clients), plan_(plan) {
  const Time failover = failover_time(plan);
  for (const ProducerPlan& producer : plan.producers) {
    const client::ProducerSettings settings = producer_settings(producer.config).value();
    creditors_.push_back({failover + client_time(settings.client) + settings.linger});
  }
}

void Obligations::enrol_members() {
  // A transaction that is left open holds up readers until its coordinator ends it.
  std::vector<std::string> internal{std::string{offsets_topic}};
  if (has_transactions(plan_)) internal.emplace_back(transactions_topic);
  for (std::size_t index = 0; index < plan_.consumers.size(); ++index) {
    if (!plan_.consumers[index].group) continue;
    enrol(clients_.consumers[index], plan_.consumers[index], internal);
  }
  for (std::size_t index = 0; index < plan_.pipelines.size(); ++index) {
    const auto& [input, output] = plan_.pipelines[index];
    std::vector<std::string> topics = internal;
    topics.push_back(output.topic);
    enrol(clients_.pipelines[index], input, std::move(topics));
    groups_[*input.group].creditor.bound += client_time(producer_settings(output.config)->client);
  }
}

void Obligations::enrol(Actor& actor, const ConsumerPlan& plan, std::vector<std::string> topics) {
  const client::ConsumerSettings settings = consumer_settings(plan.config, plan.group).value();
  // It needs its coordinator first, and then its leaders.
  const Time bound = failover_time(plan_) + 2 * client_time(settings.client) +
                     rebalance_time(plan_, plan) + transaction_time(plan_);
  topics.push_back(plan.topic);
  Collective& group = groups_[*plan.group];
  group.members.push_back({actor, std::move(topics)});
  group.creditor.bound = std::max(group.creditor.bound, bound);
}

bool Obligations::is_owed_to(const Collective& group,
                             const std::vector<const Spell*>& in_force) const {
  bool has_a_member = false;
  for (const Member& member : group.members) {
    if (!member.actor.running() || member.actor.machine().paused()) continue;
    if (nemesis_.is_impaired(member.actor)) return false;
    const Company company = company_of(member.actor, in_force);
    const auto is_served = [&](const std::string& topic) { return can_serve(company, topic); };
    if (!std::ranges::all_of(member.topics, is_served)) return false;
    has_a_member = true;
  }
  return has_a_member;
}

void Obligations::review(const std::vector<const Spell*>& in_force) {
  for (std::size_t index = 0; index < creditors_.size(); ++index) {
    if (plan_.producers[index].is_transactional()) continue;
    const Actor& producer = clients_.producers[index];
    const bool is_owed = !nemesis_.is_impaired(producer) &&
                         can_serve(company_of(producer, in_force), plan_.producers[index].topic);
    std::optional<Time>& since = creditors_[index].owed_since;
    if (!is_owed) end(index);
    if (is_owed && !since) since = cluster_.world().now();
  }
  for (auto& [name, group] : groups_) {
    if (!is_owed_to(group, in_force)) {
      end(name, group.creditor);
    } else if (!group.creditor.owed_since) {
      group.creditor.owed_since = cluster_.world().now();
    }
  }
}

void Obligations::end_all() {
  for (std::size_t index = 0; index < creditors_.size(); ++index) end(index);
  for (auto& [name, group] : groups_) end(name, group.creditor);
}

void Obligations::end(const std::string& group, Creditor& creditor) {
  auto& [bound, since] = creditor;
  const Time now = cluster_.world().now();
  if (since && now - *since > bound) {
    cluster_.history().group_obligations.push_back({group, *since, now, bound});
  }
  since.reset();
}

void Obligations::end(std::size_t producer) {
  auto& [bound, since] = creditors_[producer];
  const Time now = cluster_.world().now();
  if (since && now - *since > bound) {
    cluster_.history().obligations.push_back({static_cast<int>(producer), *since, now, bound});
  }
  since.reset();
}

// Drops the node with the most bad links, until there are none.
std::vector<NodeId> Obligations::healthy_for(const Actor& producer) const {
  std::vector<NodeId> healthy = cluster_.shape().nodes();
  std::erase_if(healthy, [&](NodeId id) {
    const Actor& node = cluster_.node(id);
    return nemesis_.is_impaired(node) ||
           (cluster_.shape().is_broker(id) && !nemesis_.can_talk(node, producer));
  });
  const auto bad_links = [&](NodeId id) {
    return std::ranges::count_if(healthy, [&](NodeId other) {
      return other != id && !nemesis_.can_talk(cluster_.node(id), cluster_.node(other));
    });
  };
  while (!healthy.empty()) {
    const auto worst = std::ranges::max_element(healthy, {}, bad_links);
    if (bad_links(*worst) == 0) break;
    healthy.erase(worst);
  }
  return healthy;
}

Obligations::Company Obligations::company_of(const Actor& producer,
                                             const std::vector<const Spell*>& in_force) const {
  Company company{healthy_for(producer)};
  const bool bad_links_are_cut = std::ranges::none_of(in_force, lets_something_through);
  for (const NodeId id : cluster_.shape().nodes()) {
    Actor& node = cluster_.node(id);
    if (is_among(id, company.healthy) || !node.running() || node.machine().paused()) continue;
    const auto is_in_touch = [&](NodeId other) {
      return nemesis_.can_talk(node, cluster_.node(other));
    };
    const bool is_cut_off = bad_links_are_cut && std::ranges::none_of(company.healthy, is_in_touch);
    if (!is_cut_off) company.ailing.push_back(id);
  }
  return company;
}

bool Obligations::can_serve(const Company& company, const std::string& topic) const {
  const Lookout& lookout = cluster_.lookout();
  const auto votes =
      std::ranges::count_if(company.healthy, [&](NodeId id) { return lookout.votes(id); });
  if (2 * votes <= cluster_.shape().voters) return false;
  if (is_among(lookout.controller().value_or(NodeId{}), company.ailing)) return false;

  // Answers come in order on a connection, so one partition can hold up the others.
  const TopicImage* image = lookout.image().topic(topic);
  if (image == nullptr) return false;
  for (std::int32_t index = 0; const PartitionState* state = image->partition(index); ++index) {
    const std::ptrdiff_t copies =
        count_among(state->replicas, company.healthy) - count_among(state->adding, company.healthy);
    if (copies < state->min_isr || count_among(state->isr, company.ailing) > 0) return false;
    if (!can_elect({image->id, index}, *state, company.healthy)) return false;
  }
  return true;
}

// With nobody certain to have every record, the controller must hear all who may. If those have
// nothing, any replica may.
bool Obligations::can_elect(const PartitionId& partition, const PartitionState& state,
                            const std::vector<NodeId>& healthy) const {
  if (!state.isr.empty() || !state.eligible.empty()) {
    return count_among(state.isr, healthy) + count_among(state.eligible, healthy) > 0;
  }
  const bool has_candidate = std::ranges::any_of(state.last_eligible, [&](NodeId id) {
    return cluster_.lookout().holds_records(id, partition);
  });
  const std::vector<NodeId>& needed = has_candidate ? state.last_eligible : state.replicas;
  return count_among(needed, healthy) == std::ssize(needed);
}

}  // namespace reprise::sim
