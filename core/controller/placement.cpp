#include "core/controller/placement.hpp"

#include <set>

namespace reprise {

Result<Placement> place(const Image& image, std::int32_t partitions, std::int32_t replicas) {
  std::vector<NodeId> brokers;
  brokers.reserve(image.brokers().size());
  for (const auto& [id, broker] : image.brokers()) brokers.push_back(id);
  if (replicas < 1 || replicas > std::ssize(brokers)) {
    return fail(ErrorCode::invalid_replication_factor,
                "the replication factor must be from 1 to the number of brokers, {}, and not {}",
                brokers.size(), replicas);
  }

  Placement placement(partitions);
  std::size_t first = image.partition_count();
  for (std::vector<NodeId>& nodes : placement) {
    for (std::int32_t j = 0; j < replicas; ++j) {
      nodes.push_back(brokers[(first + j) % brokers.size()]);
    }
    ++first;
  }
  return placement;
}

Result<void> check_placement(const Image& image, const Placement& placement, std::size_t replicas) {
  constexpr ErrorCode invalid = ErrorCode::invalid_replica_assignment;
  for (const std::vector<NodeId>& nodes : placement) {
    if (nodes.empty()) return fail(invalid, "a partition needs at least one replica");
    std::set<NodeId> seen;
    for (const NodeId node : nodes) {
      if (!image.brokers().contains(node)) return fail(invalid, "there is no broker {}", node);
      if (!seen.insert(node).second) {
        return fail(invalid, "broker {} is named twice for one partition", node);
      }
    }
    if (nodes.size() != replicas) {
      return fail(invalid, "one partition has {} replicas, and the others {}", nodes.size(),
                  replicas);
    }
  }
  return {};
}

}  // namespace reprise
