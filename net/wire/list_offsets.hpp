#pragma once

#include "net/wire/api.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct ListOffsetsResponse {
  struct Partition {
    std::int32_t index = 0;
    ErrorCode error = ErrorCode::none;
    Timestamp timestamp;
    Offset offset;
    LeaderEpoch leader_epoch;

    void fields(auto& f) {
      f(index);
      f(error);
      f(timestamp);
      f(offset);
      f(leader_epoch, since(4));
    }
  };

  using Topic = NamedTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms, since(2));
    f(topics);
  }
};

struct ListOffsetsRequest {
  static constexpr Api api{
      .key = 2, .name = "ListOffsets", .versions = {1, 11}, .flexible_from = 6};
  using Response = ListOffsetsResponse;

  // Questions that are asked in place of a time.
  static constexpr Timestamp latest{-1};
  static constexpr Timestamp earliest{-2};
  static constexpr Timestamp max_timestamp{-3};
  static constexpr Timestamp earliest_local{-4};
  static constexpr Timestamp latest_tiered{-5};
  static constexpr Timestamp earliest_pending_upload{-6};

  struct Partition {
    std::int32_t index = 0;
    LeaderEpoch current_leader_epoch;
    Timestamp timestamp;

    void fields(auto& f) {
      f(index);
      f(current_leader_epoch, since(4));
      f(timestamp);
    }
  };

  using Topic = NamedTopic<Partition>;

  NodeId replica_id;
  Isolation isolation = Isolation::read_uncommitted;
  std::vector<Topic> topics;
  std::int32_t timeout_ms = 0;

  void fields(auto& f) {
    f(replica_id);
    f(isolation, since(2));
    f(topics);
    f(timeout_ms, since(10));
  }
};

}  // namespace reprise::wire
