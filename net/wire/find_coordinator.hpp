#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

// Up to version 3 a request asks for one coordinator; from version 4, for a list of them.
struct FindCoordinatorResponse {
  struct Coordinator {
    std::string key;
    NodeId node_id;
    std::string host;
    std::int32_t port = -1;
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> error_message;

    void fields(auto& f) {
      f(key);
      f(node_id);
      f(host);
      f(port);
      f(error);
      f(error_message);
    }
  };

  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  NodeId node_id;
  std::string host;
  std::int32_t port = -1;
  std::vector<Coordinator> coordinators;

  void fields(auto& f) {
    f(throttle_time_ms, since(1));
    f(error, until(3));
    f(error_message, between(1, 3));
    f(node_id, until(3));
    f(host, until(3));
    f(port, until(3));
    f(coordinators, since(4));
  }
};

struct FindCoordinatorRequest {
  static constexpr Api api{
      .key = 10, .name = "FindCoordinator", .versions = {0, 6}, .flexible_from = 3};
  using Response = FindCoordinatorResponse;

  enum class KeyType : std::int8_t { group = 0, transaction = 1, share = 2 };

  std::string key;
  KeyType key_type = KeyType::group;
  std::vector<std::string> keys;

  void fields(auto& f) {
    f(key, until(3));
    f(key_type, since(1));
    f(keys, since(4));
  }
};

}  // namespace reprise::wire
