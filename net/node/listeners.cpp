#include "net/node/listeners.hpp"

#include "core/env/wait.hpp"

namespace reprise {
namespace {

Result<std::shared_ptr<Tls>> load_tls(const Env& env, const TlsSettings& settings,
                                      std::string_view purpose) {
  auto tls = await(env, env.network.tls(settings));
  if (tls) return tls;
  return fail(tls.code(), "cannot use TLS for {}: {}", purpose, tls.error().message);
}

Result<std::shared_ptr<Listener>> bind_address(const Env& env, const Address& address,
                                               std::string_view setting) {
  auto listener = await(env, env.network.listen(address));
  if (listener) return listener;
  return fail(listener.code(), "{}; free that address, or change {}", listener.error().message,
              setting);
}

Result<std::shared_ptr<Listener>> bind_listener(const Env& env, const ListenerSettings& wanted,
                                                std::string_view setting) {
  const ListenerSecurity& security = wanted.security;
  if (!uses_tls(security.protocol)) return bind_address(env, wanted.bind, setting);
  const std::shared_ptr<Tls> tls = TRY(load_tls(env, security.tls, "listener " + wanted.name));
  return tls->serve(TRY(bind_address(env, wanted.bind, setting)), security.client_auth);
}

}  // namespace

Result<Listeners> bind_listeners(const Env& env, BrokerSettings& settings) {
  Listeners bound;
  for (ListenerSettings& wanted : settings.listeners) {
    const auto listener = TRY(bind_listener(env, wanted, "listeners"));
    if (wanted.advertised.host.empty()) wanted.advertised.host = env.network.host_name();
    if (wanted.advertised.port == 0) wanted.advertised.port = listener->address().port;
    bound.kafka.push_back(listener);
    if (!wanted.is_controller) bound.addresses.kafka.push_back(wanted.advertised);
  }
  if (settings.http_listener) {
    const ListenerSettings http{
        .name = "HTTP", .bind = *settings.http_listener, .security = settings.http_security};
    bound.http = TRY(bind_listener(env, http, "http.listener"));
    bound.addresses.http = bound.http->address();
  }
  // Better to hear of a bad file now than at the first call.
  for (const Login* login : {&settings.security.to_controllers, &settings.security.to_brokers}) {
    if (uses_tls(login->protocol)) TRY(load_tls(env, login->tls, "calls to other nodes"));
  }
  return bound;
}

}  // namespace reprise
