#pragma once

#include "core/controller/changes.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

// Replica j of partition i goes to broker (start + i + j) mod n. The start moves with every
// partition in the cluster, so that small topics do not all begin on one broker.
Result<Placement> place(const Image& image, std::int32_t partitions, std::int32_t replicas);

// A placement that a user wrote: each partition on `replicas` different, registered brokers.
Result<void> check_placement(const Image& image, const Placement& placement, std::size_t replicas);

}  // namespace reprise
