#include <algorithm>
#include <future>
#include <stdexcept>

#include "tests/bench/client.hpp"

namespace reprise::bench {
namespace {

rdkafka::Settings producer_settings(const Load& load) {
  return {
      {"acks", "all"},
      {"enable.idempotence", "true"},
      // A batch leaves when it is full and never sooner, so every broker gets the same requests.
      {"batch.num.messages", std::to_string(load.records_per_batch)},
      {"linger.ms", "1000"},
  };
}

// Sends full batches to the partitions in turn, and keeps a fixed number of them in flight.
class Producer {
 public:
  Producer(const Load& load, int number)
      : load_(load),
        payload_(static_cast<std::size_t>(load.record_bytes), 'x'),
        batch_(static_cast<std::size_t>(load.records_per_batch)),
        next_partition_(number % load.partitions),
        client_(RD_KAFKA_PRODUCER, load, producer_settings(load)),
        reports_(rd_kafka_queue_get_main(client_.handle())) {}

  const Client& client() const { return client_; }

  // Returns when all are acknowledged.
  Latencies send(std::int64_t batches) {
    const std::int64_t window = std::int64_t{load_.batches_in_flight} * load_.records_per_batch;
    Latencies latencies;
    for (std::int64_t sent = 0; sent < batches; ++sent) {
      while (unacknowledged_ >= window) latencies.push_back(await_acknowledgement());
      send_batch();
    }
    while (unacknowledged_ > 0) latencies.push_back(await_acknowledgement());
    return latencies;
  }

 private:
  void send_batch() {
    std::ranges::fill(batch_,
                      rd_kafka_message_t{.payload = payload_.data(), .len = payload_.size()});
    const int without_copying = 0;
    const int queued = rd_kafka_produce_batch(client_.topic(), next_partition_, without_copying,
                                              batch_.data(), load_.records_per_batch);
    expect_count("records queued", queued, load_.records_per_batch);
    unacknowledged_ += queued;
    next_partition_ = (next_partition_ + 1) % load_.partitions;
  }

  // One report covers one batch, and its records share their fate.
  std::chrono::microseconds await_acknowledgement() {
    const rdkafka::Event report{rd_kafka_queue_poll(reports_.get(), patience_ms)};
    if (!report) throw std::runtime_error("no acknowledgement came");
    check(rd_kafka_event_error(report.get()), "producing");
    unacknowledged_ -= static_cast<std::int64_t>(rd_kafka_event_message_count(report.get()));
    const rd_kafka_message_t* first = rd_kafka_event_message_next(report.get());
    return std::chrono::microseconds{rd_kafka_message_latency(first)};
  }

  const Load& load_;
  std::string payload_;
  std::vector<rd_kafka_message_t> batch_;
  int next_partition_;
  std::int64_t unacknowledged_ = 0;
  Client client_;
  rdkafka::Queue reports_;
};

using Producers = std::vector<std::unique_ptr<Producer>>;

Latencies send_at_once(const Producers& producers, std::int64_t batches_each) {
  std::vector<std::future<Latencies>> threads;
  for (const auto& producer : producers) {
    threads.push_back(
        std::async(std::launch::async, &Producer::send, producer.get(), batches_each));
  }
  Latencies all;
  for (auto& thread : threads) {
    const Latencies latencies = thread.get();
    all.insert(all.end(), latencies.begin(), latencies.end());
  }
  return all;
}

}  // namespace

Latencies produce(const Load& load, const Timed& timed) {
  const std::int64_t records_per_turn = std::int64_t{load.producers} * load.records_per_batch;
  expect_count("records left over from whole batches", load.records % records_per_turn, 0);

  Producers producers;
  for (int number = 0; number < load.producers; ++number) {
    producers.push_back(std::make_unique<Producer>(load, number));
  }
  // After one batch each, all are connected and have their producer ids.
  send_at_once(producers, 1);
  const Client& witness = producers.front()->client();
  const std::int64_t stored_before = witness.stored_records();

  Latencies latencies;
  timed([&] { latencies = send_at_once(producers, load.records / records_per_turn); });

  expect_count("records stored", witness.stored_records() - stored_before, load.records);
  return latencies;
}

}  // namespace reprise::bench
