#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "sim/check/history.hpp"
#include "tests/rdkafka/handle.hpp"

namespace reprise::faults {

// Throws if two minutes are not enough. Does `meanwhile` between two looks.
void wait_until(
    std::string_view what, const std::function<bool()>& holds,
    const std::function<void()>& meanwhile = [] {});

// Reads every partition from its start.
class Reader {
 public:
  Reader(const std::string& servers, const std::string& topic, int partitions);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  // Null if nothing has come. Throws for an error that librdkafka does not get over.
  rdkafka::Message next();

 private:
  int partitions_;
  rdkafka::Handle consumer_;
  rdkafka::Queue queue_;
};

// An idempotent producer with acks=all and a consumer, both librdkafka's, that write down what they
// do and see as the simulator's clients do. They work while the test waits.
class Workload {
 public:
  Workload(std::string servers, std::string topic, int partitions);

  void run_until(std::string_view what, const std::function<bool()>& holds);
  // Until every partition has acknowledged records that are yet to be sent, and the consumer has
  // received them.
  void run_until_records_flow();

  // Sends no more, waits for what is on its way, and reads the topic back.
  const sim::History& finish();

 private:
  sim::Time now() const { return std::chrono::steady_clock::now() - began_; }
  sim::LogHistory& log(int partition) { return history_.log({topic_}, partition); }

  void send(int partition);
  void take_news();
  void take_report(const rd_kafka_message_t& report);
  // Whether every partition has acknowledged, and delivered, this record or a later one.
  bool has_flowed(sim::RecordId record);
  void read_back(sim::RecordId first_mark);

  std::string servers_;
  std::string topic_;
  int partitions_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  sim::History history_;
  std::int64_t unanswered_ = 0;
  rdkafka::Handle producer_;
  rdkafka::Queue reports_;
  Reader consumer_;
};

}  // namespace reprise::faults
