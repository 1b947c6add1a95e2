#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct UnregisterBrokerResponse {
  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(error_message);
  }
};

// Reprise refuses it, with invalid_request, while the broker is live or has a replica.
struct UnregisterBrokerRequest {
  static constexpr Api api{
      .key = 64, .name = "UnregisterBroker", .versions = {0, 0}, .flexible_from = 0};
  using Response = UnregisterBrokerResponse;

  NodeId broker;

  void fields(auto& f) { f(broker); }
};

}  // namespace reprise::wire
