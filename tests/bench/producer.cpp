#include "tests/bench/producer.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <random>
#include <stdexcept>
#include <thread>

namespace reprise::bench {
namespace {

rdkafka::Settings producer_settings(const Load& load, int number) {
  rdkafka::Settings settings{
      {"acks", "all"},
      {"enable.idempotence", "true"},
      // A batch leaves when it is full and never sooner, so every broker gets the same requests.
      {"batch.num.messages", std::to_string(load.records_per_batch)},
      {"linger.ms", "1000"},
      // A run at a fixed rate goes on sending while the broker pauses.
      {"queue.buffering.max.messages", "10000000"},
  };
  if (load.batches_per_transaction > 0) {
    settings["transactional.id"] = load.topic + "-" + std::to_string(number);
    // A transaction that follows another at once is told to retry, after 100 ms by default.
    settings["retry.backoff.ms"] = "1";
  }
  return settings;
}

// Text that compresses about as well as JSON does.
std::string plausible_text(std::size_t size) {
  constexpr std::array keys{"customer", "order", "price", "quantity", "warehouse", "status"};
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same text for every broker.
  std::minstd_rand random;
  std::string text;
  while (text.size() < size) {
    text.append("\"").append(keys.at(random() % keys.size())).append("\": ");
    text.append(std::to_string(random() % 10'000)).append(", ");
  }
  return text;
}

void check_transaction(rd_kafka_error_t* outcome, const char* doing) {
  const rdkafka::Owned<rd_kafka_error_t, rd_kafka_error_destroy> error{outcome};
  check(rd_kafka_error_code(error.get()), doing);
}

}  // namespace

Producer::Producer(const Load& load, int number)
    : load_(load),
      values_(plausible_text(static_cast<std::size_t>(load.record_bytes) * load.records_per_batch)),
      batch_(static_cast<std::size_t>(load.records_per_batch)),
      next_partition_(number % load.partitions),
      client_(RD_KAFKA_PRODUCER, load, producer_settings(load, number)),
      reports_(rd_kafka_queue_get_main(client_.handle())) {
  if (load.batches_per_transaction == 0) return;
  check_transaction(rd_kafka_init_transactions(client_.handle(), patience_ms), "starting");
}

Latencies Producer::send(std::int64_t batches) {
  Latencies latencies;
  if (load_.batches_per_transaction == 0) {
    send_in_window(batches, latencies);
    return latencies;
  }
  for (std::int64_t sent = 0; sent < batches; sent += load_.batches_per_transaction) {
    const auto count = std::min<std::int64_t>(load_.batches_per_transaction, batches - sent);
    check_transaction(rd_kafka_begin_transaction(client_.handle()), "beginning");
    send_in_window(count, latencies);
    check_transaction(rd_kafka_commit_transaction(client_.handle(), patience_ms), "committing");
    offsets_taken_ += std::min<std::int64_t>(count, load_.partitions);
  }
  return latencies;
}

void Producer::send_in_window(std::int64_t batches, Latencies& latencies) {
  std::int64_t sent = 0;
  for (std::int64_t answered = 0; answered < batches; ++answered) {
    for (; sent < std::min(batches, answered + load_.batches_in_flight); ++sent) send_batch();
    const rdkafka::Event report = await_report();
    const auto waited = rd_kafka_message_latency(rd_kafka_event_message_next(report.get()));
    latencies.emplace_back(std::chrono::microseconds{waited});
  }
}

Latencies Producer::send_on(const Schedule& schedule, std::int64_t batches) {
  std::future<void> sending = std::async(std::launch::async, [&] {
    for (std::int64_t batch = 1; batch <= batches; ++batch) {
      std::this_thread::sleep_until(schedule.due(batch));
      send_batch();
    }
  });
  Latencies latencies;
  while (std::ssize(latencies) < batches) {
    const rdkafka::Event report = await_report();
    const rd_kafka_message_t& first = *rd_kafka_event_message_next(report.get());
    const std::int64_t nth = first.offset / load_.records_per_batch;
    latencies.push_back(schedule.wait_of(load_, first.partition, nth));
  }
  sending.get();
  return latencies;
}

void Producer::send_batch() {
  const auto size = static_cast<std::size_t>(load_.record_bytes);
  for (std::size_t i = 0; i < batch_.size(); ++i) {
    batch_[i] = {.payload = &values_[i * size], .len = size};
  }
  const int without_copying = 0;
  const int queued = rd_kafka_produce_batch(client_.topic(), next_partition_, without_copying,
                                            batch_.data(), load_.records_per_batch);
  expect_count("records queued", queued, load_.records_per_batch);
  offsets_taken_ += queued;
  next_partition_ = (next_partition_ + 1) % load_.partitions;
}

// One report covers one batch, and its records share their fate.
rdkafka::Event Producer::await_report() {
  rdkafka::Event report{rd_kafka_queue_poll(reports_.get(), patience_ms)};
  if (!report) throw std::runtime_error("no acknowledgement came");
  check(rd_kafka_event_error(report.get()), "producing");
  const auto count = static_cast<std::int64_t>(rd_kafka_event_message_count(report.get()));
  expect_count("records in a batch", count, load_.records_per_batch);
  return report;
}

}  // namespace reprise::bench
