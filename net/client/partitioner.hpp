#pragma once

#include <cstdint>

#include "core/base/bytes.hpp"

namespace reprise::client {

// Austin Appleby's MurmurHash2, with the seed that Kafka gives it.
std::uint32_t murmur2(ByteView bytes);

// The partition that Kafka's Java producer picks for the key.
std::int32_t partition_of(ByteView key, std::int32_t partitions);

}  // namespace reprise::client
