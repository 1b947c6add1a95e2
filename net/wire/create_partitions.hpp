#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct CreatePartitionsResponse {
  struct Topic {
    std::string name;
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;

    void fields(auto& f) {
      f(name);
      f(error);
      f(error_message);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(topics);
  }
};

struct CreatePartitionsRequest {
  static constexpr Api api{
      .key = 37, .name = "CreatePartitions", .versions = {0, 3}, .flexible_from = 2};
  using Response = CreatePartitionsResponse;

  struct Assignment {
    std::vector<NodeId> replicas;

    void fields(auto& f) { f(replicas); }
  };

  struct Topic {
    std::string name;
    // How many partitions the topic is to have in all.
    std::int32_t count = 0;
    // One for each new partition.
    std::optional<std::vector<Assignment>> assignments;

    void fields(auto& f) {
      f(name);
      f(count);
      f(assignments);
    }
  };

  std::vector<Topic> topics;
  std::int32_t timeout_ms = 0;
  bool validate_only = false;

  void fields(auto& f) {
    f(topics);
    f(timeout_ms);
    f(validate_only);
  }
};

}  // namespace reprise::wire
