#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

// Up to version 2 one member leaves; from version 3, a list of them.
struct LeaveGroupResponse {
  struct Member {
    std::string member_id;
    std::optional<std::string> instance_id;
    ErrorCode error = ErrorCode::none;

    void fields(auto& f) {
      f(member_id);
      f(instance_id);
      f(error);
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::vector<Member> members;

  void fields(auto& f) {
    f(throttle_time_ms, since(1));
    f(error);
    f(members, since(3));
  }
};

struct LeaveGroupRequest {
  static constexpr Api api{.key = 13, .name = "LeaveGroup", .versions = {0, 5}, .flexible_from = 4};
  using Response = LeaveGroupResponse;

  struct Member {
    std::string member_id;
    std::optional<std::string> instance_id;
    std::optional<std::string> reason;

    void fields(auto& f) {
      f(member_id);
      f(instance_id);
      f(reason, since(5));
    }
  };

  std::string group_id;
  std::string member_id;
  std::vector<Member> members;

  void fields(auto& f) {
    f(group_id);
    f(member_id, until(2));
    f(members, since(3));
  }
};

}  // namespace reprise::wire
