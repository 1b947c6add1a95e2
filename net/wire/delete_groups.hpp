#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct DeleteGroupsResponse {
  struct Group {
    std::string group_id;
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;

    void fields(auto& f) {
      f(group_id);
      f(error);
      f(error_message, since(3));
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Group> groups;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(groups);
  }
};

struct DeleteGroupsRequest {
  static constexpr Api api{
      .key = 42, .name = "DeleteGroups", .versions = {0, 3}, .flexible_from = 2};
  using Response = DeleteGroupsResponse;

  std::vector<std::string> groups;

  void fields(auto& f) { f(groups); }
};

}  // namespace reprise::wire
