#include "tests/faults/workload.hpp"

#include <algorithm>
#include <stdexcept>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "core/base/crc32c.hpp"
#include "core/base/settings.hpp"

namespace reprise::faults {
namespace {

using namespace std::chrono_literals;

constexpr const char* reader_name = "consumer 0";
constexpr std::int64_t records_per_turn = 30;
constexpr std::int64_t records_to_flow = 1200;
constexpr std::int64_t most_unanswered = 12'000;

rdkafka::Settings client_settings(const std::string& servers, rdkafka::Settings own) {
  own.merge(rdkafka::quick_to_notice_failures());
  own["bootstrap.servers"] = servers;
  own["log_level"] = "0";
  return own;
}

std::string_view text_at(const void* bytes, std::size_t size) {
  return {static_cast<const char*>(bytes), size};
}

std::uint32_t digest_of(std::string_view key, std::string_view value) {
  return crc32c(value, crc32c(key));
}

sim::Entry entry_of(const rd_kafka_message_t& message) {
  const std::string_view key = text_at(message.key, message.key_len);
  return {.record = {parse_integer(key).value_or(-1)},
          .offset = {message.offset},
          .timestamp = {rd_kafka_message_timestamp(&message, nullptr)},
          .digest = digest_of(key, text_at(message.payload, message.len))};
}

}  // namespace

void wait_until(std::string_view what, const std::function<bool()>& holds,
                const std::function<void()>& meanwhile) {
  const auto deadline = std::chrono::steady_clock::now() + 2min;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error{fmt::format("waited in vain until {}", what)};
    }
    std::this_thread::sleep_for(5ms);
    meanwhile();
  }
}

Reader::Reader(const std::string& servers, const std::string& topic, int partitions)
    : partitions_(partitions),
      consumer_(RD_KAFKA_CONSUMER,
                client_settings(servers, {{"auto.offset.reset", "error"},
                                          {"check.crcs", "true"},
                                          {"enable.auto.commit", "false"},
                                          {"fetch.error.backoff.ms", "50"},
                                          {"fetch.wait.max.ms", "50"}}),
                topic),
      queue_(rd_kafka_queue_new(consumer_.handle())) {
  for (int partition = 0; partition < partitions_; ++partition) {
    if (rd_kafka_consume_start_queue(consumer_.topic(), partition, 0, queue_.get()) != 0) {
      rdkafka::check(rd_kafka_last_error(), "starting to consume");
    }
  }
}

Reader::~Reader() {
  for (int partition = 0; partition < partitions_; ++partition) {
    rd_kafka_consume_stop(consumer_.topic(), partition);
  }
}

rdkafka::Message Reader::next() {
  rdkafka::Message message{rd_kafka_consume_queue(queue_.get(), 0)};
  if (message) rdkafka::check(message->err, "consuming");
  return message;
}

Workload::Workload(std::string servers, std::string topic, int partitions)
    : servers_(std::move(servers)),
      topic_(std::move(topic)),
      partitions_(partitions),
      producer_(RD_KAFKA_PRODUCER,
                client_settings(servers_, {{"acks", "all"}, {"enable.idempotence", "true"}}),
                topic_),
      reports_(rd_kafka_queue_get_main(producer_.handle())),
      consumer_(servers_, topic_, partitions) {
  history_.subscriptions.push_back({reader_name, topic_});
  for (int partition = 0; partition < partitions_; ++partition) {
    log(partition).readings.push_back({.reader = reader_name, .from = Offset{0}});
  }
}

void Workload::run_until(std::string_view what, const std::function<bool()>& holds) {
  wait_until(what, holds, [&] {
    take_news();
    if (unanswered_ >= most_unanswered) return;
    for (int record = 0; record < records_per_turn; ++record) send(record % partitions_);
  });
}

void Workload::run_until_records_flow() {
  const sim::RecordId goal{std::ssize(history_.sends) + records_to_flow};
  run_until("records flow", [&] { return has_flowed(goal); });
}

// A new leader may show too low an end until its followers have fetched. So a last record marks the
// end of each partition, and a reader is done when it has that one.
const sim::History& Workload::finish() {
  const sim::RecordId first_mark{std::ssize(history_.sends)};
  for (int partition = 0; partition < partitions_; ++partition) send(partition);
  wait_until(
      "the last records have flowed", [&] { return has_flowed(first_mark); }, [&] { take_news(); });
  read_back(first_mark);
  return history_;
}

void Workload::send(int partition) {
  const std::size_t id = history_.sends.size();
  const std::string key = std::to_string(id);
  std::string value = fmt::format("{:.<{}}", key, id % 300);
  if (rd_kafka_produce(producer_.topic(), partition, RD_KAFKA_MSG_F_COPY, value.data(),
                       value.size(), key.data(), key.size(), nullptr) != 0) {
    rdkafka::check(rd_kafka_last_error(), "sending");
  }
  history_.sends.push_back({.topic = topic_,
                            .at = now(),
                            .bytes = key.size() + value.size(),
                            .digest = digest_of(key, value)});
  ++unanswered_;
}

void Workload::take_news() {
  while (const rdkafka::Event event{rd_kafka_queue_poll(reports_.get(), 0)}) {
    while (const auto* report = rd_kafka_event_message_next(event.get())) take_report(*report);
  }
  while (const rdkafka::Message message = consumer_.next()) {
    log(message->partition).readings.front().polls.push_back({now(), {entry_of(*message)}});
  }
}

// The producer retries for longer than a test waits, so no record may fail.
void Workload::take_report(const rd_kafka_message_t& report) {
  rdkafka::check(report.err, "producing");
  const sim::Entry entry = entry_of(report);
  sim::Send& sent = history_.sends.at(static_cast<std::size_t>(entry.record.value));
  sent.outcome = sim::Outcome::acknowledged;
  sent.answered_at = now();
  log(report.partition)
      .acknowledgements.push_back({entry.record, entry.offset, entry.timestamp, now()});
  --unanswered_;
}

bool Workload::has_flowed(sim::RecordId record) {
  for (int partition = 0; partition < partitions_; ++partition) {
    const auto& acknowledged = log(partition).acknowledgements;
    const auto& polls = log(partition).readings.front().polls;
    if (acknowledged.empty() || acknowledged.back().record < record) return false;
    if (polls.empty() || polls.back().entries.back().record < record) return false;
  }
  return true;
}

void Workload::read_back(sim::RecordId first_mark) {
  std::vector<std::vector<sim::Entry>> entries(static_cast<std::size_t>(partitions_));
  const auto is_marked = [&](const auto& read) {
    return !read.empty() && read.back().record >= first_mark;
  };
  Reader reader{servers_, topic_, partitions_};
  wait_until("the topic is read back", [&] {
    while (const rdkafka::Message message = reader.next()) {
      entries.at(static_cast<std::size_t>(message->partition)).push_back(entry_of(*message));
    }
    return std::ranges::all_of(entries, is_marked);
  });
  for (int partition = 0; partition < partitions_; ++partition) {
    log(partition).read_back = {now(), Offset{0}, entries.at(static_cast<std::size_t>(partition))};
  }
}

}  // namespace reprise::faults
