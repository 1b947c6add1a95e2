#pragma once

#include <functional>
#include <vector>

#include "tests/bench/client.hpp"

namespace reprise::bench {

// Reads every partition, and sees to it that each record comes once, in order and whole.
class Consumer {
 public:
  using BatchVisitor = std::function<void(int partition, std::int64_t batch)>;

  explicit Consumer(const Load& load);
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer();

  const Client& client() const { return client_; }

  void start();
  // Tells `visit` of each batch as soon as all of it has come. They count from 0 in each partition.
  void read(std::int64_t records, const BatchVisitor& visit = {});

 private:
  std::vector<rdkafka::Message> receive(std::int64_t wanted);
  void verify(const rd_kafka_message_t& message);

  const Load& load_;
  std::vector<std::int64_t> next_offsets_;
  int started_ = 0;
  Client client_;
  rdkafka::Queue queue_;
};

}  // namespace reprise::bench
