#include "core/controller/membership.hpp"

#include <algorithm>

namespace reprise {

NodeList without(NodeList nodes, const NodeList& unwanted) {
  std::erase_if(nodes, [&](NodeId node) { return is_among(node, unwanted); });
  return nodes;
}

bool has_repeats(NodeList nodes) {
  std::ranges::sort(nodes);
  return std::ranges::adjacent_find(nodes) != nodes.end();
}

NodeList target_replicas(const PartitionState& state) {
  return without(state.replicas, state.removing);
}

bool is_keeper(const PartitionState& state, NodeId node) {
  return is_among(node, state.isr) || is_among(node, state.eligible) ||
         is_among(node, state.last_eligible);
}

void join_isr(PartitionState& state, NodeId node) {
  if (!is_among(node, state.isr)) state.isr.push_back(node);
  std::erase(state.eligible, node);
  std::erase(state.last_eligible, node);
}

void leave_isr(PartitionState& state, const NodeList& nodes, Safeguards safeguards) {
  const bool keeps_all = safeguards.guard_against(Safeguard::last_replica_standing);
  for (const NodeId node : nodes) {
    if (std::erase(state.isr, node) == 0) continue;
    if (keeps_all || state.isr.empty()) state.eligible.push_back(node);
    if (state.leader == node) state.leader = {};
  }
}

void cast_doubt_on(PartitionState& state, NodeId node, Safeguards safeguards) {
  leave_isr(state, {node}, safeguards);
  if (std::erase(state.eligible, node) > 0) state.last_eligible.push_back(node);
}

void forget_eligible_if_isr_is_full(PartitionState& state) {
  if (std::ssize(state.isr) < state.min_isr) return;
  state.eligible.clear();
  state.last_eligible.clear();
}

void drop_replicas(PartitionState& state, const NodeList& nodes) {
  for (NodeList* list : {&state.replicas, &state.isr, &state.eligible, &state.last_eligible,
                         &state.adding, &state.removing}) {
    *list = without(std::move(*list), nodes);
  }
  if (is_among(state.leader, nodes)) state.leader = {};
}

}  // namespace reprise
