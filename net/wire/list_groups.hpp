#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct ListGroupsResponse {
  struct Group {
    std::string group_id;
    std::string protocol_type;
    std::string state;
    std::string type;

    void fields(auto& f) {
      f(group_id);
      f(protocol_type);
      f(state, since(4));
      f(type, since(5));
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::vector<Group> groups;

  void fields(auto& f) {
    f(throttle_time_ms, since(1));
    f(error);
    f(groups);
  }
};

struct ListGroupsRequest {
  static constexpr Api api{.key = 16, .name = "ListGroups", .versions = {0, 5}, .flexible_from = 3};
  using Response = ListGroupsResponse;

  // An empty list lets all through.
  std::vector<std::string> states;
  std::vector<std::string> types;

  void fields(auto& f) {
    f(states, since(4));
    f(types, since(5));
  }
};

}  // namespace reprise::wire
