#pragma once

#include "core/controller/changes.hpp"
#include "core/env/random.hpp"
#include "core/metadata/image.hpp"

namespace reprise {

// What one request may add, as in Kafka, and what the cluster may hold.
constexpr std::int32_t most_partitions_at_once = 10'000;
constexpr std::size_t most_partitions_in_cluster = 100'000;

// All of the controller's judgement: the records that carry out a change to this image, or the
// reason for refusing it. Nothing waits, and nothing changes.
Result<Decision> decide(const Image& image, const Change& change, Random& random);

}  // namespace reprise
