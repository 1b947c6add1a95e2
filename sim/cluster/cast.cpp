#include "sim/cluster/cast.hpp"

#include <algorithm>

#include "core/ledger/internal_topics.hpp"
#include "sim/cluster/cluster.hpp"

namespace reprise::sim {
namespace {

std::optional<NodeId> leader_for_key(Cluster& cluster, std::string_view internal_topic,
                                     std::string_view key) {
  const std::string name{internal_topic};
  const TopicImage* topic = cluster.image().topic(name);
  if (topic == nullptr) return std::nullopt;
  return cluster.current_leader({name, partition_for_key(key, topic->partitions.size())});
}

}  // namespace

Actors Cast::resolve(const Target& target) const {
  const auto node_if_any = [&](std::optional<NodeId> id) {
    return id ? Actors{&cluster.node(*id)} : Actors{};
  };
  const auto index = static_cast<std::size_t>(target.number);
  switch (target.kind) {
    case Target::Kind::producer:
      return {&clients.producers.at(index)};
    case Target::Kind::consumer:
      return {&clients.consumers.at(index)};
    case Target::Kind::pipeline:
      return {&clients.pipelines.at(index)};
    case Target::Kind::app:
      return {&clients.apps.at(index)};
    case Target::Kind::coordinator:
      return node_if_any(leader_for_key(cluster, offsets_topic, target.key));
    case Target::Kind::txn_coordinator:
      return node_if_any(leader_for_key(cluster, transactions_topic, target.key));
    case Target::Kind::broker:
      return node_if_any(NodeId{static_cast<std::int32_t>(target.number)});
    case Target::Kind::leader:
      return node_if_any(cluster.current_leader(target.partition));
    case Target::Kind::follower: {
      const std::vector<NodeId> followers = cluster.current_followers(target.partition);
      return followers.empty() ? Actors{} : node_if_any(followers.front());
    }
    case Target::Kind::controller:
      return node_if_any(cluster.current_controller());
    case Target::Kind::event:
      invariant(event_node != nullptr, "a fault that aims at its event has one");
      return {event_node};
    case Target::Kind::all:
      break;
  }
  Actors all;
  for (Actor& node : cluster.nodes()) all.push_back(&node);
  return all;
}

std::optional<Actors> Cast::resolve_all(std::span<const Target> targets) const {
  Actors all;
  for (const Target& target : targets) {
    const Actors some = resolve(target);
    if (some.empty()) return std::nullopt;
    std::ranges::copy(without(some, all), std::back_inserter(all));
  }
  return all;
}

Actors without(Actors actors, const Actors& unwanted) {
  std::erase_if(actors,
                [&](const Actor* actor) { return std::ranges::count(unwanted, actor) > 0; });
  return actors;
}

Machines machines_of(const Actors& actors) {
  Machines machines;
  for (const Actor* actor : actors) machines.names.insert(actor->machine().name());
  return machines;
}

}  // namespace reprise::sim
