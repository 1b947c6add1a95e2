#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace reprise::bench {

struct Load {
  std::string broker;
  std::string topic;  // For the floor, a folder.
  std::map<std::string, std::string> client_settings;
  int partitions = 0;
  int record_bytes = 0;
  std::int64_t records = 0;
  int producers = 0;
  int records_per_batch = 0;
  int batches_in_flight = 0;        // For each producer.
  int batches_per_second = 0;       // Of a single producer. 0: as fast as it is answered.
  int batches_per_transaction = 0;  // 0: no transactions.
  int tailers = 0;                  // Consumers that each read all that is written, meanwhile.
  int fetch_bytes = 0;              // For each partition.
};

using Clock = std::chrono::steady_clock;
using Latencies = std::vector<Clock::duration>;

// Calls the part of a run that counts. Connecting comes before it, and checking after.
using Timed = std::function<void(const std::function<void()>&)>;

// All throw if a record is refused, missing or doubled.

// Returns how long each batch waited for its acknowledgement. At a fixed rate that counts from when
// it was due to be sent, and if there are tailers, it lasts until they have it.
Latencies produce(const Load& load, const Timed& timed);

// Reads the topic from its start. It must hold `load.records` records.
void consume(const Load& load, const Timed& timed);

// Writes to an empty topic at a light, even pace before, during and after `strike`, which runs in
// a thread of its own. Returns the longest that any partition went without an acknowledgement.
std::chrono::duration<double> longest_gap(const Load& load, const std::function<void()>& strike);

// The least that any broker must do for the same bytes. Both return the CPU seconds of the loop.
double write_at_the_floor(const Load& load, const Timed& timed);
double send_at_the_floor(const Load& load, const Timed& timed);

}  // namespace reprise::bench
