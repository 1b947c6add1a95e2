#include "net/node/listeners.hpp"

#include "core/env/wait.hpp"

namespace reprise {
namespace {

Result<std::shared_ptr<Listener>> bind_listener(const Env& env, const Address& address,
                                                std::string_view setting) {
  auto listener = await(env, env.network.listen(address));
  if (listener) return listener;
  return fail(listener.code(), "{}; free that address, or change {}", listener.error().message,
              setting);
}

}  // namespace

Result<Listeners> bind_listeners(const Env& env, BrokerSettings& settings) {
  Listeners bound;
  for (ListenerSettings& wanted : settings.listeners) {
    const auto listener = TRY(bind_listener(env, wanted.bind, "listeners"));
    if (wanted.advertised.host.empty()) wanted.advertised.host = env.network.host_name();
    if (wanted.advertised.port == 0) wanted.advertised.port = listener->address().port;
    bound.kafka.push_back(listener);
    if (!wanted.is_controller) bound.addresses.kafka.push_back(wanted.advertised);
  }
  if (settings.http_listener) {
    bound.http = TRY(bind_listener(env, *settings.http_listener, "http.listener"));
    bound.addresses.http = bound.http->address();
  }
  return bound;
}

}  // namespace reprise
