#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct HeartbeatResponse {
  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;

  void fields(auto& f) {
    f(throttle_time_ms, since(1));
    f(error);
  }
};

struct HeartbeatRequest {
  static constexpr Api api{.key = 12, .name = "Heartbeat", .versions = {0, 4}, .flexible_from = 4};
  using Response = HeartbeatResponse;

  std::string group_id;
  std::int32_t generation = 0;
  std::string member_id;
  std::optional<std::string> instance_id;

  void fields(auto& f) {
    f(group_id);
    f(generation);
    f(member_id);
    f(instance_id, since(3));
  }
};

}  // namespace reprise::wire
