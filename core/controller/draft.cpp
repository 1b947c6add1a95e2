#include "core/controller/draft.hpp"

#include <algorithm>

namespace reprise {

void Draft::add(MetadataRecord record) {
  if (const auto* registered = std::get_if<BrokerRegistered>(&record)) {
    new_statuses_[registered->id] = BrokerStatus::live;
  } else if (const auto* changed = std::get_if<BrokerStatusChanged>(&record)) {
    new_statuses_[changed->id] = changed->status;
  }
  min_isr_.heed(record);
  records_.push_back(std::move(record));
}

// Nothing is committed yet, so those that are away start as if they had just left the ISR.
void Draft::add_partition(const PartitionId& id, const NodeList& replicas) {
  PartitionState state{.replicas = replicas, .isr = replicas};
  NodeList away = replicas;
  std::erase_if(away, [&](NodeId broker) { return is_live(broker); });
  leave_isr(state, away, grounds_.safeguards);
  settle(id.topic, state);
  records_.emplace_back(PartitionChanged{id.topic, id.index, std::move(state)});
}

void Draft::revise(const PartitionId& id, const Edit& edit) {
  if (const PartitionState* before = grounds_.image.partition(id)) revise(id, *before, edit);
}

void Draft::revise_topic(const TopicImage& topic) {
  std::int32_t index = 0;
  for (const PartitionState& state : topic.partitions) revise({topic.id, index++}, state, {});
}

void Draft::revise_all() {
  for (const auto& [name, topic] : grounds_.image.topics()) revise_topic(topic);
}

void Draft::revise_hosted_by(const NodeList& brokers, const Edit& edit) {
  for (const auto& [name, topic] : grounds_.image.topics()) {
    for (std::int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
      const PartitionState& state = topic.partitions[index];
      if (std::ranges::find_first_of(state.replicas, brokers) == state.replicas.end()) continue;
      revise({topic.id, index}, state, edit);
    }
  }
}

void Draft::revise(const PartitionId& id, const PartitionState& before, const Edit& edit) {
  PartitionState after = before;
  if (edit) edit(id, after);
  settle(id.topic, after);
  if (after == before) return;

  // A leader must not remember what a removed replica held, in case it is added again.
  const bool lost_replicas = !without(before.replicas, after.replicas).empty();
  if (after.leader != before.leader || lost_replicas) {
    after.leader_epoch = before.leader_epoch.next();
  }
  after.partition_epoch = before.partition_epoch.next();
  records_.emplace_back(PartitionChanged{id.topic, id.index, std::move(after)});
}

bool Draft::is_live(NodeId broker) const {
  const auto changed = new_statuses_.find(broker);
  if (changed != new_statuses_.end()) return changed->second == BrokerStatus::live;
  const BrokerImage* image = grounds_.image.broker(broker);
  return image != nullptr && image->is_live();
}

void Draft::settle(const TopicId& topic, PartitionState& state) {
  do {
    state.min_isr = min_isr_.for_partition(topic, state);
    if (!state.leader.known()) elect(state);
    forget_eligible_if_isr_is_full(state);
  } while (advance_reassignment(topic, state));
}

// Among equals, the order of the replicas decides.
void Draft::elect(PartitionState& state) const {
  for (const NodeList* candidates : {&state.isr, &state.eligible}) {
    const auto winner = std::ranges::find_if(state.replicas, [&](NodeId broker) {
      return is_among(broker, *candidates) && is_live(broker);
    });
    if (winner == state.replicas.end()) continue;
    if (candidates == &state.eligible) grounds_.probes.reached("controller-elects-eligible");
    state.leader = *winner;
    join_isr(state, *winner);
    return;
  }
}

// Returns whether the reassignment has just ended.
bool Draft::advance_reassignment(const TopicId& topic, PartitionState& state) {
  if (state.original.empty()) return false;

  // Added for a target that was given up since, and of no use to anyone.
  NodeList abandoned = without(state.removing, state.original);
  std::erase_if(abandoned, [&](NodeId broker) { return is_keeper(state, broker); });
  drop_replicas(state, abandoned);

  if (!without(state.adding, state.isr).empty()) return false;
  const std::int32_t needed = min_isr_.for_replicas(topic, target_replicas(state));
  const bool moves_nothing = state.adding.empty() && state.removing.empty();
  if (!moves_nothing && std::ssize(without(state.isr, state.removing)) < needed) return false;

  grounds_.probes.reached("controller-completes-reassignment");
  drop_replicas(state, NodeList{state.removing});
  state.adding.clear();
  state.original.clear();
  return true;
}

}  // namespace reprise
