#include "tests/rdkafka/handle.hpp"

#include <array>
#include <stdexcept>
#include <tuple>

namespace reprise::rdkafka {

void check(rd_kafka_resp_err_t error, const char* doing) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw std::runtime_error(std::string(doing) + ": " + rd_kafka_err2str(error));
}

Handle::Handle(rd_kafka_type_t type, const Settings& settings, const std::string& topic) {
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

  topic_.reset(rd_kafka_topic_new(handle(), topic.c_str(), nullptr));
  if (!topic_) check(rd_kafka_last_error(), "naming the topic");
}

Settings quick_to_notice_failures() {
  return {
      {"socket.timeout.ms", "1000"},
      {"api.version.request.timeout.ms", "1000"},
      {"reconnect.backoff.ms", "50"},
      {"reconnect.backoff.max.ms", "200"},
      {"topic.metadata.refresh.interval.ms", "500"},
      {"topic.metadata.refresh.fast.interval.ms", "50"},
      // Else it follows the refresh interval, and known leaders are forgotten during an election.
      {"metadata.max.age.ms", "900000"},
  };
}

}  // namespace reprise::rdkafka
