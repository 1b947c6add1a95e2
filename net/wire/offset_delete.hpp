#pragma once

#include "net/wire/api.hpp"
#include "net/wire/group_topics.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct OffsetDeleteResponse {
  using Partition = OffsetOutcome;
  using Topic = NamedTopic<Partition>;

  ErrorCode error = ErrorCode::none;
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(error);
    f(throttle_time_ms);
    f(topics);
  }
};

struct OffsetDeleteRequest {
  static constexpr Api api{
      .key = 47, .name = "OffsetDelete", .versions = {0, 0}, .flexible_from = 1};
  using Response = OffsetDeleteResponse;

  struct Partition {
    std::int32_t index = 0;

    void fields(auto& f) { f(index); }
  };

  using Topic = NamedTopic<Partition>;

  std::string group_id;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(group_id);
    f(topics);
  }
};

}  // namespace reprise::wire
