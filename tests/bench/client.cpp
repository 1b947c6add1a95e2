#include "tests/bench/client.hpp"

#include <stdexcept>
#include <utility>

namespace reprise::bench {
namespace {

rdkafka::Settings with_connection(const Load& load, rdkafka::Settings settings) {
  settings["bootstrap.servers"] = load.broker;
  settings.insert(load.client_settings.begin(), load.client_settings.end());
  settings["socket.nagle.disable"] = "true";
  return settings;
}

}  // namespace

void expect_count(const char* of_what, std::int64_t actual, std::int64_t expected) {
  if (actual == expected) return;
  throw std::runtime_error(std::string(of_what) + ": expected " + std::to_string(expected) +
                           ", found " + std::to_string(actual));
}

Client::Client(rd_kafka_type_t type, const Load& load, rdkafka::Settings settings)
    : Handle(type, with_connection(load, std::move(settings)), load.topic),
      partitions_(load.partitions) {}

std::int64_t Client::stored_records() const {
  std::int64_t total = 0;
  for (int partition = 0; partition < partitions_; ++partition) {
    std::int64_t start = 0;
    std::int64_t end = 0;
    check(rd_kafka_query_watermark_offsets(handle(), rd_kafka_topic_name(topic()), partition,
                                           &start, &end, patience_ms),
          "asking for offsets");
    total += end - start;
  }
  return total;
}

}  // namespace reprise::bench
