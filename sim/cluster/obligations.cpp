#include "sim/cluster/obligations.hpp"

#include <algorithm>

#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

// It may wait for the old leader, and then for two more nodes that are gone as it asks around.
Time client_time(const ProducerPlan& plan) {
  const client::ProducerSettings settings = producer_settings(plan.config).value();
  const client::ClientSettings& client = settings.client;
  return 3 * std::max(client.request_timeout, client.connection_setup_timeout) +
         std::max(client.retry_backoff, client.retry_backoff_max) + settings.linger;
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
    creditors_.push_back({failover + client_time(producer)});
  }
}

void Obligations::review(const std::vector<const Spell*>& in_force) {
  for (std::size_t index = 0; index < creditors_.size(); ++index) {
    const Actor& producer = clients_.producers[index];
    const bool is_owed = !nemesis_.is_impaired(producer) &&
                         can_serve(company_of(producer, in_force), plan_.producers[index].topic);
    std::optional<Time>& since = creditors_[index].owed_since;
    if (!is_owed) end(index);
    if (is_owed && !since) since = cluster_.world().now();
  }
}

void Obligations::end_all() {
  for (std::size_t index = 0; index < creditors_.size(); ++index) end(index);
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
