#include "tests/bench/client.hpp"

#include <array>
#include <stdexcept>
#include <tuple>

namespace reprise::bench {

void check(rd_kafka_resp_err_t error, const char* doing) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw std::runtime_error(std::string(doing) + ": " + rd_kafka_err2str(error));
}

void expect_count(const char* of_what, std::int64_t actual, std::int64_t expected) {
  if (actual == expected) return;
  throw std::runtime_error(std::string(of_what) + ": expected " + std::to_string(expected) +
                           ", found " + std::to_string(actual));
}

Client::Client(rd_kafka_type_t type, const Load& load, Settings settings)
    : partitions_(load.partitions) {
  settings["bootstrap.servers"] = load.broker;
  settings["socket.nagle.disable"] = "true";

  std::array<char, 512> why{};
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> config{rd_kafka_conf_new()};
  for (const auto& [key, value] : settings) {
    const auto outcome =
        rd_kafka_conf_set(config.get(), key.c_str(), value.c_str(), why.data(), why.size());
    if (outcome != RD_KAFKA_CONF_OK) throw std::runtime_error(why.data());
  }
  if (type == RD_KAFKA_PRODUCER) rd_kafka_conf_set_events(config.get(), RD_KAFKA_EVENT_DR);

  handle_.reset(rd_kafka_new(type, config.get(), why.data(), why.size()));
  if (!handle_) throw std::runtime_error(why.data());
  std::ignore = config.release();  // the handle has taken it over

  topic_.reset(rd_kafka_topic_new(handle(), load.topic.c_str(), nullptr));
  if (!topic_) check(rd_kafka_last_error(), "naming the topic");
}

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
