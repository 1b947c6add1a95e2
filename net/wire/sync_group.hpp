#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct SyncGroupResponse {
  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  Bytes assignment;

  void fields(auto& f) {
    f(throttle_time_ms, since(1));
    f(error);
    f(protocol_type, since(5));
    f(protocol_name, since(5));
    f(assignment);
  }
};

struct SyncGroupRequest {
  static constexpr Api api{.key = 14, .name = "SyncGroup", .versions = {0, 5}, .flexible_from = 4};
  using Response = SyncGroupResponse;

  struct Assignment {
    std::string member_id;
    Bytes assignment;

    void fields(auto& f) {
      f(member_id);
      f(assignment);
    }
  };

  std::string group_id;
  std::int32_t generation = 0;
  std::string member_id;
  std::optional<std::string> instance_id;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  // Only the leader sends them.
  std::vector<Assignment> assignments;

  void fields(auto& f) {
    f(group_id);
    f(generation);
    f(member_id);
    f(instance_id, since(3));
    f(protocol_type, since(5));
    f(protocol_name, since(5));
    f(assignments);
  }
};

}  // namespace reprise::wire
