#pragma once

#include "net/wire/api.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct AlterPartitionReassignmentsResponse {
  using Partition = PartitionOutcome;
  using Topic = NamedTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  bool may_change_replica_count = true;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(may_change_replica_count, since(1));
    f(error);
    f(error_message);
    f(topics);
  }
};

struct AlterPartitionReassignmentsRequest {
  static constexpr Api api{
      .key = 45, .name = "AlterPartitionReassignments", .versions = {0, 1}, .flexible_from = 0};
  using Response = AlterPartitionReassignmentsResponse;

  struct Partition {
    std::int32_t index = 0;
    // Null cancels the reassignment that is under way.
    std::optional<std::vector<NodeId>> replicas;

    void fields(auto& f) {
      f(index);
      f(replicas);
    }
  };

  using Topic = NamedTopic<Partition>;

  std::int32_t timeout_ms = 60'000;
  bool may_change_replica_count = true;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(timeout_ms);
    f(may_change_replica_count, since(1));
    f(topics);
  }
};

}  // namespace reprise::wire
