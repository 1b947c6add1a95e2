#pragma once

#include "net/wire/api.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct OffsetForLeaderEpochResponse {
  struct Partition {
    ErrorCode error = ErrorCode::none;
    std::int32_t index = 0;
    LeaderEpoch leader_epoch;
    Offset end_offset;

    void fields(auto& f) {
      f(error);
      f(index);
      f(leader_epoch);
      f(end_offset);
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

struct OffsetForLeaderEpochRequest {
  static constexpr Api api{
      .key = 23, .name = "OffsetForLeaderEpoch", .versions = {2, 4}, .flexible_from = 4};
  using Response = OffsetForLeaderEpochResponse;

  struct Partition {
    std::int32_t index = 0;
    LeaderEpoch current_leader_epoch;
    // The epoch whose end is wanted.
    LeaderEpoch leader_epoch;

    void fields(auto& f) {
      f(index);
      f(current_leader_epoch);
      f(leader_epoch);
    }
  };

  using Topic = NamedTopic<Partition>;

  // A consumer sends -1. Version 2 does not say who asks, which is -2.
  NodeId replica_id{-2};
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(replica_id, since(3));
    f(topics);
  }
};

}  // namespace reprise::wire
