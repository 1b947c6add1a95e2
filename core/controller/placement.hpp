#pragma once

#include "core/controller/changes.hpp"
#include "core/controller/membership.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

// For a topic that names no count: 3, or as many as there are brokers, running or not.
std::int32_t usual_replica_count(const Image& image);

// Replica j of partition i goes to live broker (start + i + j) mod n, passing over racks that have
// more of the partition's replicas than others. The start moves with every partition in the
// cluster, so that small topics do not all begin on one broker. Brokers that are away take only
// the replicas that are left over.
Result<Placement> place(const Image& image, std::int32_t partitions, std::int32_t replicas);

// One or more different, registered brokers.
Result<void> check_replicas(const Image& image, const NodeList& nodes);
// A placement that a user wrote: each partition on `replicas` brokers, of which one is live.
Result<void> check_placement(const Image& image, const Placement& placement, std::size_t replicas);

}  // namespace reprise
