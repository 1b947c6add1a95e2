#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct AssignedTopic {
  TopicId id;
  std::vector<std::int32_t> partitions;

  void fields(auto& f) {
    f(id);
    f(partitions);
  }
  bool operator==(const AssignedTopic&) const = default;
};

struct ConsumerGroupHeartbeatResponse {
  struct Assignment {
    std::vector<AssignedTopic> topics;

    void fields(auto& f) { f(topics); }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  std::optional<std::string> member_id;
  std::int32_t member_epoch = 0;
  std::int32_t heartbeat_interval_ms = 0;
  // All that the member may consume from now on. Null if that has not changed.
  std::optional<Assignment> assignment;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(error_message);
    f(member_id);
    f(member_epoch);
    f(heartbeat_interval_ms);
    f(assignment);
  }
};

// What has not changed since the last heartbeat may be null, or -1.
struct ConsumerGroupHeartbeatRequest {
  static constexpr Api api{
      .key = 68, .name = "ConsumerGroupHeartbeat", .versions = {0, 1}, .flexible_from = 0};
  using Response = ConsumerGroupHeartbeatResponse;

  static constexpr std::int32_t join_epoch = 0;
  static constexpr std::int32_t leave_epoch = -1;
  // A static member that means to come back.
  static constexpr std::int32_t static_leave_epoch = -2;

  std::string group_id;
  // From version 1 the member makes up its own.
  std::string member_id;
  std::int32_t member_epoch = 0;
  std::optional<std::string> instance_id;
  std::optional<std::string> rack;
  std::int32_t rebalance_timeout_ms = -1;
  std::optional<std::vector<std::string>> topics;
  std::optional<std::string> pattern;
  std::optional<std::string> assignor;
  std::optional<std::vector<AssignedTopic>> owned;

  void fields(auto& f) {
    f(group_id);
    f(member_id);
    f(member_epoch);
    f(instance_id);
    f(rack);
    f(rebalance_timeout_ms);
    f(topics);
    f(pattern, since(1));
    f(assignor);
    f(owned);
  }
};

}  // namespace reprise::wire
