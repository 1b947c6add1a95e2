#pragma once

#include <map>

#include "core/env/signal.hpp"
#include "net/client/partition_queue.hpp"

namespace reprise::client {

// What a producer's tasks share.
struct Accumulator {
  std::map<TopicPartition, PartitionQueue> queues;  // None is ever removed.
  Identity identity;
  int flushes = 0;  // Under way. No batch lingers meanwhile.
  bool metadata_wanted = false;

  Signal sendable;    // A batch may have become due, or found its leader.
  Signal progress;    // A batch was finished, or metadata arrived.
  Signal needs_care;  // Metadata or a producer id is wanted.

  void want_metadata() {
    metadata_wanted = true;
    needs_care.notify();
  }

  std::int64_t bytes() const {
    std::int64_t sum = 0;
    for (const auto& [partition, queue] : queues) sum += queue.bytes();
    return sum;
  }
};

}  // namespace reprise::client
