#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct DescribeGroupsResponse {
  struct Member {
    std::string member_id;
    std::optional<std::string> instance_id;
    std::string client_id;
    std::string client_host;
    Bytes metadata;
    Bytes assignment;

    void fields(auto& f) {
      f(member_id);
      f(instance_id, since(4));
      f(client_id);
      f(client_host);
      f(metadata);
      f(assignment);
    }
  };

  struct Group {
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;
    std::string group_id;
    std::string state;
    std::string protocol_type;
    std::string protocol_name;
    std::vector<Member> members;
    std::int32_t authorized_operations = operations_omitted;

    void fields(auto& f) {
      f(error);
      f(error_message, since(6));
      f(group_id);
      f(state);
      f(protocol_type);
      f(protocol_name);
      f(members);
      f(authorized_operations, since(3));
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;

  void fields(auto& f) {
    f(throttle_time_ms, since(1));
    f(groups);
  }
};

struct DescribeGroupsRequest {
  static constexpr Api api{
      .key = 15, .name = "DescribeGroups", .versions = {0, 6}, .flexible_from = 5};
  using Response = DescribeGroupsResponse;

  std::vector<std::string> groups;
  bool include_authorized_operations = false;

  void fields(auto& f) {
    f(groups);
    f(include_authorized_operations, since(3));
  }
};

}  // namespace reprise::wire
