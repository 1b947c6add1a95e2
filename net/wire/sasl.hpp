#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct SaslHandshakeResponse {
  ErrorCode error = ErrorCode::none;
  std::vector<std::string> mechanisms;

  void fields(auto& f) {
    f(error);
    f(mechanisms);
  }
};

// After version 0 the tokens travel as bare frames, and after version 1 in SaslAuthenticate.
struct SaslHandshakeRequest {
  static constexpr Api api{
      .key = 17, .name = "SaslHandshake", .versions = {0, 1}, .flexible_from = 2};
  using Response = SaslHandshakeResponse;

  std::string mechanism;

  void fields(auto& f) { f(mechanism); }
};

struct SaslAuthenticateResponse {
  ErrorCode error = ErrorCode::none;
  std::optional<std::string> error_message;
  Bytes token;
  std::int64_t session_lifetime_ms = 0;  // 0: no limit.

  void fields(auto& f) {
    f(error);
    f(error_message);
    f(token);
    f(session_lifetime_ms, since(1));
  }
};

struct SaslAuthenticateRequest {
  static constexpr Api api{
      .key = 36, .name = "SaslAuthenticate", .versions = {0, 2}, .flexible_from = 2};
  using Response = SaslAuthenticateResponse;

  Bytes token;

  void fields(auto& f) { f(token); }
};

}  // namespace reprise::wire
