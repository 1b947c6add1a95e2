#pragma once

#include "net/wire/api.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct DeleteRecordsResponse {
  struct Partition {
    std::int32_t index = 0;
    Offset low_watermark;
    ErrorCode error = ErrorCode::none;

    void fields(auto& f) {
      f(index);
      f(low_watermark);
      f(error);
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

struct DeleteRecordsRequest {
  static constexpr Api api{
      .key = 21, .name = "DeleteRecords", .versions = {0, 2}, .flexible_from = 2};
  using Response = DeleteRecordsResponse;

  static constexpr Offset high_watermark{-1};

  struct Partition {
    std::int32_t index = 0;
    // The first offset to keep.
    Offset offset{0};

    void fields(auto& f) {
      f(index);
      f(offset);
    }
  };

  using Topic = NamedTopic<Partition>;

  std::vector<Topic> topics;
  std::int32_t timeout_ms = 0;

  void fields(auto& f) {
    f(topics);
    f(timeout_ms);
  }
};

}  // namespace reprise::wire
