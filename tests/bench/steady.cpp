#include <algorithm>
#include <future>
#include <stdexcept>
#include <utility>

#include "tests/bench/client.hpp"

namespace reprise::bench {
namespace {

using namespace std::chrono_literals;

constexpr auto pace = 5ms;

rdkafka::Settings steady_settings() {
  rdkafka::Settings settings = rdkafka::quick_to_notice_failures();
  settings["acks"] = "all";
  settings["enable.idempotence"] = "true";
  settings["log_level"] = "0";
  return settings;
}

// Sends a record to every partition at a fixed pace, whether or not it is answered.
class SteadyProducer {
 public:
  explicit SteadyProducer(const Load& load)
      : payload_(static_cast<std::size_t>(load.record_bytes), 'x'),
        partitions_(static_cast<std::size_t>(load.partitions)),
        client_(RD_KAFKA_PRODUCER, load, steady_settings()),
        reports_(rd_kafka_queue_get_main(client_.handle())) {}

  void take_turn() {
    for (int partition = 0; partition < std::ssize(partitions_); ++partition) send(partition);
    ++sent_to_each_;
    next_turn_ += pace;
    do {
      take_report();
    } while (Clock::now() < next_turn_);
  }

  // Goes on until every partition has acknowledged a second's worth of further records.
  void run_for_a_while() {
    const std::int64_t goal = sent_to_each_ + 1s / pace;
    while (std::ranges::min(partitions_, {}, &Partition::acknowledged).acknowledged < goal) {
      take_turn();
    }
  }

  Clock::duration take_longest_gap() { return std::exchange(longest_gap_, {}); }

 private:
  struct Partition {
    std::int64_t acknowledged = 0;
    Clock::time_point last_heard = Clock::now();
  };

  void send(int partition) {
    const int without_copying = 0;
    if (rd_kafka_produce(client_.topic(), partition, without_copying, payload_.data(),
                         payload_.size(), nullptr, 0, nullptr) != 0) {
      check(rd_kafka_last_error(), "sending");
    }
    const Partition& state = partitions_.at(static_cast<std::size_t>(partition));
    if (Clock::now() - state.last_heard > std::chrono::milliseconds{patience_ms}) {
      throw std::runtime_error("no acknowledgement came");
    }
  }

  void take_report() {
    const rdkafka::Event report{rd_kafka_queue_poll(reports_.get(), 1)};
    if (rd_kafka_event_type(report.get()) != RD_KAFKA_EVENT_DR) return;
    const auto now = Clock::now();
    while (const rd_kafka_message_t* message = rd_kafka_event_message_next(report.get())) {
      check(message->err, "producing");
      Partition& partition = partitions_.at(static_cast<std::size_t>(message->partition));
      // A record that was lost or doubled would shift all after it.
      expect_count("offset", message->offset, partition.acknowledged++);
      longest_gap_ = std::max(longest_gap_, now - std::exchange(partition.last_heard, now));
    }
  }

  std::string payload_;
  std::vector<Partition> partitions_;
  std::int64_t sent_to_each_ = 0;
  Clock::time_point next_turn_ = Clock::now();
  Clock::duration longest_gap_{};
  Client client_;
  rdkafka::Queue reports_;
};

}  // namespace

std::chrono::duration<double> longest_gap(const Load& load, const std::function<void()>& strike) {
  SteadyProducer producer(load);
  producer.run_for_a_while();
  producer.take_longest_gap();

  std::future<void> struck = std::async(std::launch::async, strike);
  while (struck.wait_for(0s) != std::future_status::ready) producer.take_turn();
  producer.run_for_a_while();
  return producer.take_longest_gap();
}

}  // namespace reprise::bench
