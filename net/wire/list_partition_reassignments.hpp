#pragma once

#include "net/wire/api.hpp"
#include "net/wire/topics.hpp"

namespace reprise::wire {

struct ListPartitionReassignmentsResponse {
  struct Partition {
    std::int32_t index = 0;
    std::vector<NodeId> replicas;
    std::vector<NodeId> adding;
    std::vector<NodeId> removing;

    void fields(auto& f) {
      f(index);
      f(replicas);
      f(adding);
      f(removing);
    }
  };

  using Topic = NamedTopic<Partition>;

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(error_message);
    f(topics);
  }
};

struct ListPartitionReassignmentsRequest {
  static constexpr Api api{
      .key = 46, .name = "ListPartitionReassignments", .versions = {0, 0}, .flexible_from = 0};
  using Response = ListPartitionReassignmentsResponse;

  using Topic = NamedTopic<std::int32_t>;

  std::int32_t timeout_ms = 60'000;
  // Null asks about all of them.
  std::optional<std::vector<Topic>> topics;

  void fields(auto& f) {
    f(timeout_ms);
    f(topics);
  }
};

}  // namespace reprise::wire
