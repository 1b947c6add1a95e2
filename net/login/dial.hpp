#pragma once

#include <memory>
#include <string>

#include "core/access/security.hpp"
#include "core/env/env.hpp"

namespace reprise::login {

struct Dialled {
  std::shared_ptr<Connection> connection;
  std::chrono::milliseconds lifetime{};  // Of the login. 0: no limit.
};

// Connects, and goes through TLS and SASL as the login says. It fails as Network::connect does, or
// with request_timed_out; and for good with invalid_config, unsupported_sasl_mechanism,
// illegal_sasl_state or sasl_authentication_failed.
Result<Dialled> dial(const Env& env, const Address& address, const Login& login,
                     const std::string& client_id, Instant deadline);

}  // namespace reprise::login
