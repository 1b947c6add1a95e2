#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct JoinGroupResponse {
  struct Member {
    std::string member_id;
    std::optional<std::string> instance_id;
    Bytes metadata;

    void fields(auto& f) {
      f(member_id);
      f(instance_id, since(5));
      f(metadata);
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::int32_t generation = -1;
  std::optional<std::string> protocol_type;
  std::optional<std::string> protocol_name;
  std::string leader;
  bool skip_assignment = false;
  std::string member_id;
  // Only the leader gets them.
  std::vector<Member> members;

  void fields(auto& f) {
    f(throttle_time_ms, since(2));
    f(error);
    f(generation);
    f(protocol_type, since(7));
    f(protocol_name, always().nullable_from(7));
    f(leader);
    f(skip_assignment, since(9));
    f(member_id);
    f(members);
  }
};

struct JoinGroupRequest {
  static constexpr Api api{.key = 11, .name = "JoinGroup", .versions = {0, 9}, .flexible_from = 6};
  using Response = JoinGroupResponse;

  struct Protocol {
    std::string name;
    Bytes metadata;

    void fields(auto& f) {
      f(name);
      f(metadata);
    }
  };

  std::string group_id;
  std::int32_t session_timeout_ms = 0;
  std::int32_t rebalance_timeout_ms = -1;
  std::string member_id;
  std::optional<std::string> instance_id;
  std::string protocol_type;
  // The most wanted first.
  std::vector<Protocol> protocols;
  std::optional<std::string> reason;

  void fields(auto& f) {
    f(group_id);
    f(session_timeout_ms);
    f(rebalance_timeout_ms, since(1));
    f(member_id);
    f(instance_id, since(5));
    f(protocol_type);
    f(protocols);
    f(reason, since(8));
  }
};

}  // namespace reprise::wire
