#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace reprise::bench {

struct Load {
  std::string broker;
  std::string topic;
  int partitions = 0;
  int record_bytes = 0;
  std::int64_t records = 0;
  int producers = 0;
  int records_per_batch = 0;
  int batches_in_flight = 0;  // for each producer
  int fetch_bytes = 0;        // for each partition
};

using Latencies = std::vector<std::chrono::microseconds>;

// Calls the part of a run that counts. Connecting comes before it, and checking after.
using Timed = std::function<void(const std::function<void()>&)>;

// All throw if a record is refused, missing or doubled.

// Returns how long each batch waited for its acknowledgement.
Latencies produce(const Load& load, const Timed& timed);

// Reads the topic from its start. It must hold `load.records` records.
void consume(const Load& load, const Timed& timed);

// Writes to an empty topic at a light, even pace before, during and after `strike`, which runs in
// a thread of its own. Returns the longest that any partition went without an acknowledgement.
std::chrono::duration<double> longest_gap(const Load& load, const std::function<void()>& strike);

}  // namespace reprise::bench
