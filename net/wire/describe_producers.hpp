#pragma once

#include "net/wire/api.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct DescribeProducersResponse {
  struct Producer {
    ProducerId id;
    std::int32_t epoch = -1;
    std::int32_t last_sequence = -1;
    Timestamp last_timestamp;
    LeaderEpoch coordinator_epoch;
    Offset transaction_start;

    void fields(auto& f) {
      f(id);
      f(epoch);
      f(last_sequence);
      f(last_timestamp);
      f(coordinator_epoch);
      f(transaction_start);
    }
  };

  struct Partition {
    std::int32_t index = 0;
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;
    std::vector<Producer> producers;

    void fields(auto& f) {
      f(index);
      f(error);
      f(error_message);
      f(producers);
    }
  };

  using Topic = NamedTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(topics);
  }
};

struct DescribeProducersRequest {
  static constexpr Api api{
      .key = 61, .name = "DescribeProducers", .versions = {0, 0}, .flexible_from = 0};
  using Response = DescribeProducersResponse;

  using Topic = NamedTopic<std::int32_t>;

  std::vector<Topic> topics;

  void fields(auto& f) { f(topics); }
};

}  // namespace reprise::wire
