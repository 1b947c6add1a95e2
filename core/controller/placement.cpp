#include "core/controller/placement.hpp"

#include <algorithm>
#include <map>

namespace reprise {
namespace {

using BrokerRing = std::vector<const BrokerImage*>;

// The first broker of each rack, then the second of each, and so on.
BrokerRing ring_of(const Image& image, bool live) {
  std::map<std::optional<std::string>, std::size_t> taken;
  std::map<std::pair<std::size_t, std::optional<std::string>>, const BrokerImage*> by_turn;
  for (const auto& [id, broker] : image.brokers()) {
    if (broker.is_live() == live) by_turn[{taken[broker.rack]++, broker.rack}] = &broker;
  }
  BrokerRing ring;
  for (const auto& [turn, broker] : by_turn) ring.push_back(broker);
  return ring;
}

// Goes round from `start` until there are `wanted` brokers, or the ring is used up.
void choose_from(BrokerRing ring, std::size_t start, std::size_t wanted, BrokerRing& chosen) {
  if (ring.empty()) return;
  std::ranges::rotate(ring, ring.begin() + static_cast<std::ptrdiff_t>(start % ring.size()));
  const auto replicas_in_its_rack = [&](const BrokerImage* broker) {
    return std::ranges::count(chosen, broker->rack, &BrokerImage::rack);
  };
  while (chosen.size() < wanted && !ring.empty()) {
    const auto next = std::ranges::min_element(ring, {}, replicas_in_its_rack);
    chosen.push_back(*next);
    ring.erase(next);
  }
}

}  // namespace

std::int32_t usual_replica_count(const Image& image) {
  return static_cast<std::int32_t>(std::min<std::size_t>(3, image.brokers().size()));
}

Result<Placement> place(const Image& image, std::int32_t partitions, std::int32_t replicas) {
  if (replicas < 1 || replicas > std::ssize(image.brokers())) {
    return fail(ErrorCode::invalid_replication_factor,
                "the replication factor must be from 1 to the number of brokers, {}, and not {}",
                image.brokers().size(), replicas);
  }
  const BrokerRing live = ring_of(image, true);
  const BrokerRing away = ring_of(image, false);
  if (live.empty()) return fail(ErrorCode::invalid_replication_factor, "no broker is running");

  Placement placement(partitions);
  std::size_t start = image.partition_count();
  for (NodeList& nodes : placement) {
    BrokerRing chosen;
    choose_from(live, start, replicas, chosen);
    choose_from(away, start, replicas, chosen);
    for (const BrokerImage* broker : chosen) nodes.push_back(broker->id);
    ++start;
  }
  return placement;
}

Result<void> check_replicas(const Image& image, const NodeList& nodes) {
  constexpr ErrorCode invalid = ErrorCode::invalid_replica_assignment;
  if (nodes.empty()) return fail(invalid, "a partition needs at least one replica");
  for (const NodeId node : nodes) {
    if (image.broker(node) == nullptr) return fail(invalid, "there is no broker {}", node);
    if (std::ranges::count(nodes, node) > 1) {
      return fail(invalid, "broker {} is named twice for one partition", node);
    }
  }
  return {};
}

Result<void> check_placement(const Image& image, const Placement& placement, std::size_t replicas) {
  constexpr ErrorCode invalid = ErrorCode::invalid_replica_assignment;
  for (const NodeList& nodes : placement) {
    TRY(check_replicas(image, nodes));
    if (nodes.size() != replicas) {
      return fail(invalid, "one partition has {} replicas, and the others {}", nodes.size(),
                  replicas);
    }
    if (std::ranges::none_of(nodes, [&](NodeId node) { return image.broker(node)->is_live(); })) {
      return fail(invalid, "none of the brokers named for one partition is running");
    }
  }
  return {};
}

}  // namespace reprise
