#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct VoterListener {
  std::string name;
  std::string host;
  std::uint16_t port = 0;

  void fields(auto& f) {
    f(name);
    f(host);
    f(port);
  }
};

struct VoterChangeResponse {
  std::int32_t throttle_time_ms = 0;
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(error);
    f(error_message);
  }
};

struct AddRaftVoterRequest {
  static constexpr Api api{
      .key = 80, .name = "AddRaftVoter", .versions = {0, 1}, .flexible_from = 0};
  using Response = VoterChangeResponse;

  std::optional<std::string> cluster_id;
  std::int32_t timeout_ms = 0;
  NodeId voter;
  Uuid directory;
  std::vector<VoterListener> listeners;
  bool ack_when_committed = true;

  void fields(auto& f) {
    f(cluster_id);
    f(timeout_ms);
    f(voter);
    f(directory);
    f(listeners);
    f(ack_when_committed, since(1));
  }
};

struct RemoveRaftVoterRequest {
  static constexpr Api api{
      .key = 81, .name = "RemoveRaftVoter", .versions = {0, 0}, .flexible_from = 0};
  using Response = VoterChangeResponse;

  std::optional<std::string> cluster_id;
  NodeId voter;
  Uuid directory;

  void fields(auto& f) {
    f(cluster_id);
    f(voter);
    f(directory);
  }
};

}  // namespace reprise::wire
