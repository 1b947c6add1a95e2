#pragma once

#include <map>
#include <set>

#include "core/env/signal.hpp"
#include "net/client/partition_queue.hpp"
#include "net/client/session.hpp"

namespace reprise::client {

// What a producer's tasks share.
struct Accumulator {
  std::map<TopicPartition, PartitionQueue> queues;  // None is ever removed.
  Identity identity;
  int flushes = 0;  // Under way. No batch lingers meanwhile.
  bool metadata_wanted = false;

  // A transaction's batches go only to partitions that it is known to include, or that they enlist.
  std::set<TopicPartition> admitted;
  Version newest_produce = any_version;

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

// While this lives, no batch lingers.
class Flushing {
 public:
  explicit Flushing(Accumulator& accumulator) : accumulator_(accumulator) {
    ++accumulator_.flushes;
    accumulator_.sendable.notify();
  }
  Flushing(const Flushing&) = delete;
  Flushing& operator=(const Flushing&) = delete;
  ~Flushing() { --accumulator_.flushes; }

 private:
  Accumulator& accumulator_;
};

}  // namespace reprise::client
