#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct DeleteTopicsResponse {
  struct Topic {
    std::optional<std::string> name;
    TopicId id;
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;

    void fields(auto& f) {
      f(name, always().nullable_from(6));
      f(id, since(6));
      f(error);
      f(error_message, since(5));
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(topics);
  }
};

struct DeleteTopicsRequest {
  static constexpr Api api{
      .key = 20, .name = "DeleteTopics", .versions = {1, 6}, .flexible_from = 4};
  using Response = DeleteTopicsResponse;

  // By name or by id, not both.
  struct Topic {
    std::optional<std::string> name;
    TopicId id;

    void fields(auto& f) {
      f(name);
      f(id);
    }
  };

  std::vector<Topic> topics;
  std::vector<std::string> names;
  std::int32_t timeout_ms = 0;

  void fields(auto& f) {
    f(topics, since(6));
    f(names, until(5));
    f(timeout_ms);
  }
};

}  // namespace reprise::wire
