#include "sim/cluster/lookout.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "core/broker/broker.hpp"
#include "core/quorum/quorum.hpp"
#include "sim/check/shadow_log.hpp"
#include "sim/cluster/narration.hpp"

namespace reprise::sim {
namespace {

// The name of the first partition of which that is true.
std::optional<std::string> find_partition(const Image& image,
                                          std::predicate<const PartitionState&> auto holds) {
  for (const auto& [name, topic] : image.topics()) {
    const auto found = std::ranges::find_if(topic.partitions, holds);
    if (found == topic.partitions.end()) continue;
    return fmt::format("{}-{}", name, found - topic.partitions.begin());
  }
  return std::nullopt;
}

}  // namespace

Lookout::Lookout(const Shape& shape, History& history) : shape_(shape), history_(history) {
  history.metadata_log = {Quorum::log_topic, 0};
  for (const NodeId id : shape.nodes()) {
    nodes_[id] = {};
    history.node_names[id] = shape.name_of(id);
  }
}

void Lookout::on_broker(NodeId id, const Broker* broker) {
  nodes_.at(id).broker = broker;
}

void Lookout::hear(Time now, NodeId id, const Fact& fact) {
  history_.testimonies.push_back({now, id, fact});
  if (fact.kind == Fact::Kind::synced || fact.kind == Fact::Kind::recovered) {
    nodes_.at(id).last_syncs[fact.partition] = now;
  }
  if (crosses_gap(fact)) nodes_.at(id).log_ends[fact.partition] = fact.end;
  if (fact.kind == Fact::Kind::synced || fact.kind == Fact::Kind::compacted) return;
  if (fact.kind != Fact::Kind::appended) look(now);
  if (fact.kind != Fact::Kind::leads && fact.kind != Fact::Kind::committed) {
    return follow_log(now, id, fact);
  }
  const bool is_election =
      fact.kind == Fact::Kind::leads && fact.partition == history_.metadata_log;
  if (!is_election || fact.epoch <= controller_epoch_) return;
  controller_ = id;
  controller_epoch_ = fact.epoch;
  if (nodes_.size() == 1) return;
  history_.events.push_back(
      {now, fmt::format("the quorum elects {}, epoch {}", shape_.name_of(id), fact.epoch),
       history_.name_of(fact.partition), Event::Role::election});
}

void Lookout::follow_log(Time now, NodeId id, const Fact& fact) {
  Node& node = nodes_.at(id);
  Offset& end = node.log_ends[fact.partition];
  if (fact.kind == Fact::Kind::appended) {
    end = fact.end;
    return;
  }
  const std::string log = history_.name_of(fact.partition);
  if (const auto sentence = narrate_fact(shape_.name_of(id), log, fact, end)) {
    history_.events.push_back({now, *sentence, log, Event::Role::loss});
  }
  const bool is_blow = fact.kind == Fact::Kind::damaged || fact.kind == Fact::Kind::created;
  if (is_blow && fact.partition == history_.metadata_log && !votes(id)) {
    node.awaits_readmission = node.has_ever_voted;
  }
  if (fact.kind != Fact::Kind::damaged) {
    end = fact.offset;
    node.damaged.erase(fact.partition);
  } else if (node.damaged.insert(fact.partition).second) {
    ++node.damage_reports;
  }
}

void Lookout::look(Time now) {
  for (const auto& [id, node] : nodes_) {
    if (node.broker == nullptr) continue;
    follow_seat(now, id);
    // A quorum that has lost all its disks founds another cluster.
    const Uuid& cluster = node.broker->cluster_id();
    if (cluster.known() && clusters_.insert(cluster).second) {
      cluster_id_ = cluster;
      image_end_ = {};
    }
    if (cluster == cluster_id_ && node.broker->image_end() > image_end_) adopt(now, *node.broker);
  }
}

void Lookout::adopt(Time now, const Broker& broker) {
  if (nodes_.size() > 1) {
    std::ranges::move(narrate_changes(now, image_, broker.image()),
                      std::back_inserter(history_.events));
  }
  for (const auto& [name, topic] : broker.image().topics()) {
    const TopicImage* known = image_.topic(topic.id);
    note_appointments(now, known, topic);
    if (known != nullptr && known->settings == topic.settings) continue;
    history_.topic_names[topic.id] = name;
    const TopicSettings settings = resolve_topic_settings(broker.layers_under(topic.settings));
    has_seen_caching_ = has_seen_caching_ || settings.caches_writes();
  }
  image_ = broker.image();
  image_end_ = broker.image_end();
}

void Lookout::note_appointments(Time now, const TopicImage* before, const TopicImage& after) {
  for (std::int32_t index = 0; const PartitionState* state = after.partition(index); ++index) {
    const PartitionState* old = before == nullptr ? nullptr : before->partition(index);
    if (old != nullptr && *old == *state) continue;
    history_.appointments.push_back(
        {now, {after.id, index}, state->leader, state->leader_epoch, state->replicas, state->isr});
  }
}

void Lookout::follow_seat(Time now, NodeId id) {
  Node& node = nodes_.at(id);
  node.has_seat = votes(id);
  if (!node.has_seat) return;
  node.has_ever_voted = true;
  if (!std::exchange(node.awaits_readmission, false)) return;
  history_.events.push_back({now, shape_.name_of(id) + " is readmitted to the quorum"});
}

std::optional<Time> Lookout::last_sync(NodeId id, const PartitionId& partition) const {
  const Node& node = nodes_.at(id);
  if (node.broker == nullptr || !node.broker->health()) return std::nullopt;
  const auto found = node.last_syncs.find(partition);
  return found == node.last_syncs.end() ? Time{} : found->second;
}

bool Lookout::holds_records(NodeId id, const PartitionId& partition) const {
  const Node& node = nodes_.at(id);
  const auto end = node.log_ends.find(partition);
  return end != node.log_ends.end() && end->second > Offset{0} && !node.damaged.contains(partition);
}

bool Lookout::votes(NodeId id) const {
  const Broker* broker = nodes_.at(id).broker;
  return shape_.is_voter(id) && broker != nullptr && broker->quorum().votes();
}

const PartitionState* Lookout::state_of(const TopicPartition& partition) const {
  const TopicImage* topic = image_.topic(partition.topic);
  return topic == nullptr ? nullptr : topic->partition(partition.partition);
}

bool Lookout::all_know(const TopicKey& topic) const {
  const auto knows = [&](const Image& image) {
    const TopicImage* known = image.topic(topic.name);
    return known != nullptr && known->id == topic.id;
  };
  return knows(image_) && std::ranges::all_of(nodes_, [&](const auto& entry) {
           const Broker* broker = entry.second.broker;
           return broker == nullptr || !broker->has_joined() || knows(broker->image());
         });
}

// By the node's own image, which holds its registration and so what that has cost it.
std::optional<std::string> Lookout::what_ails(NodeId id) const {
  const Node& node = nodes_.at(id);
  const std::string name = shape_.name_of(id);
  if (node.broker == nullptr || !node.broker->has_joined()) return name + " has not joined";
  if (const Result<void> health = node.broker->health(); !health) {
    return fmt::format("{} is unwell: {}", name, health.error().message);
  }
  if (shape_.is_voter(id) && !votes(id)) return name + " has no vote";
  const Image& image = node.broker->image();
  for (const PartitionId& partition : node.damaged) {
    const PartitionState* state = image.partition(partition);
    const bool is_its_own = state != nullptr && is_among(id, state->replicas);
    if (!is_its_own && partition != history_.metadata_log) continue;
    return fmt::format("{} has not repaired {}", name, history_.name_of(partition));
  }
  if (shape_.is_broker(id) && (image.broker(id) == nullptr || !image.broker(id)->is_live())) {
    return name + " is not live";
  }
  const auto missed = find_partition(image, [&](const PartitionState& state) {
    return is_among(id, state.replicas) && !is_among(id, state.isr);
  });
  if (missed) return fmt::format("{} is not in the ISR of {}", name, *missed);
  return std::nullopt;
}

std::optional<std::string> Lookout::what_is_amiss() const {
  for (const auto& [id, node] : nodes_) {
    if (auto ailment = what_ails(id)) return ailment;
    if (node.broker->image_end() < image_end_) return shape_.name_of(id) + " has old metadata";
  }
  const auto moving = find_partition(image_, [](const PartitionState& state) {
    return !state.adding.empty() || !state.removing.empty();
  });
  if (moving) return fmt::format("the reassignment of {} does not finish", *moving);
  const auto offline =
      find_partition(image_, [](const PartitionState& state) { return !state.leader.known(); });
  if (offline) return *offline + " has no leader";
  return std::nullopt;
}

RollCall Lookout::call_roll(Time now) const {
  RollCall roll{now};
  for (const auto& [name, topic] : image_.topics()) {
    for (std::int32_t index = 0; const PartitionState* state = topic.partition(index); ++index) {
      roll.in_sync[{topic.id, index}] = state->isr;
    }
  }
  return roll;
}

}  // namespace reprise::sim
