#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/bench/client.hpp"

namespace reprise::bench {

// When each batch of a run at a fixed rate is to be sent. Batch 0 goes before the run.
struct Schedule {
  Clock::time_point start;
  int batches_per_second = 0;

  Clock::time_point due(std::int64_t batch) const {
    return start + Clock::duration{std::chrono::seconds{batch}} / batches_per_second;
  }
  // Of the nth batch in a partition, until now.
  Clock::duration wait_of(const Load& load, int partition, std::int64_t nth) const {
    return Clock::now() - due(nth * load.partitions + partition);
  }
};

// Sends full batches to the partitions in turn. Both ways return when all are acknowledged.
class Producer {
 public:
  Producer(const Load& load, int number);

  const Client& client() const { return client_; }
  // Its records, and the markers of its transactions.
  std::int64_t offsets_taken() const { return offsets_taken_; }

  // Keeps a fixed number in flight.
  Latencies send(std::int64_t batches);
  // Sends each when it is due, whether or not the earlier ones have been answered.
  Latencies send_on(const Schedule& schedule, std::int64_t batches);

 private:
  void send_in_window(std::int64_t batches, Latencies& latencies);
  void send_batch();
  rdkafka::Event await_report();

  const Load& load_;
  std::string values_;
  std::vector<rd_kafka_message_t> batch_;
  int next_partition_;
  std::int64_t offsets_taken_ = 0;
  Client client_;
  rdkafka::Queue reports_;
};

}  // namespace reprise::bench
