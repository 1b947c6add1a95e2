#include "net/login/dial.hpp"

#include <fmt/format.h>

#include "core/access/sasl.hpp"
#include "core/base/text.hpp"
#include "core/env/wait.hpp"
#include "net/wire/channel.hpp"
#include "net/wire/sasl.hpp"

namespace reprise::login {
namespace {

// Of both messages. Every broker since Kafka 2.2 knows it, so there is no need to ask.
constexpr Version sasl_version = 1;

Result<std::shared_ptr<Connection>> connect_as(const Env& env, const Address& address,
                                               const Login& login, Instant deadline) {
  if (!uses_tls(login.protocol)) return await_until(env, env.network.connect(address), deadline);
  const std::shared_ptr<Tls> tls = TRY(await_until(env, env.network.tls(login.tls), deadline));
  std::shared_ptr<Connection> plain = TRY(await_until(env, env.network.connect(address), deadline));
  std::shared_ptr<Connection> secured = tls->call(std::move(plain), address);
  TRY(await_until(env, secured->peer_subject(), deadline));
  return secured;
}

Result<void> agree_on(SaslMechanism mechanism, wire::Channel& channel, Instant deadline) {
  const wire::SaslHandshakeRequest request{std::string{name_of(mechanism)}};
  const wire::SaslHandshakeResponse response = TRY(channel.call(request, sasl_version, deadline));
  if (response.error == ErrorCode::none) return {};
  if (response.error != ErrorCode::unsupported_sasl_mechanism) {
    return fail(response.error, "the listener expects no SASL: check security.protocol");
  }
  return fail(response.error, "the listener offers {}, and not {}: change sasl.mechanism",
              printable(fmt::to_string(fmt::join(response.mechanisms, " and "))),
              request.mechanism);
}

// Returns the login's lifetime.
Result<std::chrono::milliseconds> log_in_by_sasl(const Env& env, wire::Channel& channel,
                                                 const Login& login, Instant deadline) {
  if (login.user.empty()) return Error{ErrorCode::invalid_config, "sasl.jaas.config names no user"};
  TRY(agree_on(login.mechanism, channel, deadline));
  std::chrono::milliseconds lifetime{};
  const auto swap = [&](std::string token) -> Result<std::string> {
    const wire::SaslAuthenticateRequest request{Bytes{std::move(token)}};
    const auto response = TRY(channel.call(request, sasl_version, deadline));
    if (response.error != ErrorCode::none) {
      return Error{response.error, printable(response.error_message.value_or("it is refused"))};
    }
    lifetime = std::chrono::milliseconds{response.session_lifetime_ms};
    return std::string{response.token.view()};
  };
  TRY(access::prove_login(env, login, swap));
  return lifetime;
}

}  // namespace

Result<Dialled> dial(const Env& env, const Address& address, const Login& login,
                     const std::string& client_id, Instant deadline) {
  std::shared_ptr<Connection> connection = TRY(connect_as(env, address, login, deadline));
  if (!uses_sasl(login.protocol)) return Dialled{std::move(connection)};
  wire::Channel channel{env, connection, client_id};
  const auto lifetime = log_in_by_sasl(env, channel, login, deadline);
  if (lifetime) return Dialled{std::move(connection), *lifetime};
  return fail(lifetime.code(), "cannot log in to {} as {}: {}", to_string(address),
              quote(login.user), lifetime.error().message);
}

}  // namespace reprise::login
