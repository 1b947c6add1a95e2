#include "tests/bench/consumer.hpp"

#include <algorithm>
#include <stdexcept>

namespace reprise::bench {
namespace {

rdkafka::Settings consumer_settings(const Load& load) {
  return {
      {"max.partition.fetch.bytes", std::to_string(load.fetch_bytes)},
      {"auto.offset.reset", "error"},
      {"enable.auto.commit", "false"},
      {"enable.auto.offset.store", "false"},
      // The largest allowed: librdkafka stops fetching for a whole second when its queue is full.
      {"queued.min.messages", "10000000"},
      {"queued.max.messages.kbytes", "2097151"},
  };
}

}  // namespace

Consumer::Consumer(const Load& load)
    : load_(load),
      next_offsets_(static_cast<std::size_t>(load.partitions)),
      client_(RD_KAFKA_CONSUMER, load, consumer_settings(load)),
      queue_(rd_kafka_queue_new(client_.handle())) {}

Consumer::~Consumer() {
  for (int partition = 0; partition < started_; ++partition) {
    rd_kafka_consume_stop(client_.topic(), partition);
  }
}

void Consumer::start() {
  for (; started_ < load_.partitions; ++started_) {
    if (rd_kafka_consume_start_queue(client_.topic(), started_, 0, queue_.get()) != 0) {
      check(rd_kafka_last_error(), "starting to consume");
    }
  }
}

void Consumer::read(std::int64_t records, const BatchVisitor& visit) {
  const std::int64_t batch_size = load_.records_per_batch;
  while (records > 0) {
    const auto messages = receive(std::min(records, batch_size));
    for (const rdkafka::Message& message : messages) {
      verify(*message);
      const bool ends_batch = (message->offset + 1) % batch_size == 0;
      if (visit && ends_batch) visit(message->partition, message->offset / batch_size);
    }
    records -= std::ssize(messages);
  }
}

std::vector<rdkafka::Message> Consumer::receive(std::int64_t wanted) {
  std::vector<rd_kafka_message_t*> messages(static_cast<std::size_t>(wanted));
  const auto received =
      rd_kafka_consume_batch_queue(queue_.get(), patience_ms, messages.data(), messages.size());
  if (received <= 0) throw std::runtime_error("no record came");
  return {messages.begin(), messages.begin() + received};
}

void Consumer::verify(const rd_kafka_message_t& message) {
  check(message.err, "consuming");
  std::int64_t& next_offset = next_offsets_.at(static_cast<std::size_t>(message.partition));
  expect_count("offset", message.offset, next_offset++);
  expect_count("bytes in a record", static_cast<std::int64_t>(message.len), load_.record_bytes);
}

void consume(const Load& load, const Timed& timed) {
  Consumer consumer(load);
  expect_count("records stored", consumer.client().stored_records(), load.records);
  timed([&] {
    consumer.start();
    consumer.read(load.records);
  });
}

}  // namespace reprise::bench
