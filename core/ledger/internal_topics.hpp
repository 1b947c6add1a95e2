// The two topics in which coordinators keep their state. A group or a transactional id belongs to
// one partition, and that partition's leader is its coordinator.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/controller/topic_name.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

// The same partition as in Kafka, so that tools which work it out agree.
std::int32_t partition_for_key(std::string_view key, std::size_t partitions);

// The live broker that leads the key's partition, or coordinator_not_available.
Result<const BrokerImage*> coordinator_of(const Image& image, std::string_view topic,
                                          std::string_view key);

}  // namespace reprise
