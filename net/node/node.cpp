#include "net/node/node.hpp"

#include "core/broker/broker.hpp"
#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "net/kafka/server.hpp"
#include "net/node/health.hpp"

namespace reprise {
namespace {

struct NamedListener {
  std::string name;
  std::shared_ptr<Listener> listener;
};

struct Listeners {
  std::vector<NamedListener> kafka;
  std::shared_ptr<Listener> http;
  NodeAddresses addresses;
};

Result<std::shared_ptr<Listener>> bind_listener(const Env& env, const Address& address,
                                                std::string_view setting) {
  auto listener = await(env, env.network.listen(address));
  if (listener) return listener;
  return fail(listener.code(), "{}; free that address, or change {}", listener.error().message,
              setting);
}

// Completes the advertised addresses in `settings`.
Result<Listeners> bind_listeners(const Env& env, BrokerSettings& settings) {
  Listeners bound;
  for (ListenerSettings& wanted : settings.listeners) {
    if (wanted.is_controller) continue;
    const auto listener = TRY(bind_listener(env, wanted.bind, "listeners"));
    if (wanted.advertised.host.empty()) wanted.advertised.host = env.network.host_name();
    if (wanted.advertised.port == 0) wanted.advertised.port = listener->address().port;
    bound.kafka.push_back({wanted.name, listener});
    bound.addresses.kafka.push_back(wanted.advertised);
  }
  if (settings.http_listener) {
    bound.http = TRY(bind_listener(env, *settings.http_listener, "http.listener"));
    bound.addresses.http = bound.http->address();
  }
  return bound;
}

void announce(const Env& env, const Broker& broker, const Listeners& listeners) {
  for (std::size_t i = 0; i < listeners.kafka.size(); ++i) {
    env.log.info("Kafka listener {} on {}, advertised as {}", listeners.kafka[i].name,
                 to_string(listeners.kafka[i].listener->address()),
                 to_string(listeners.addresses.kafka[i]));
  }
  if (listeners.http) env.log.info("HTTP on {}", to_string(listeners.http->address()));
  env.log.info("ready: cluster {}, {} topic(s), {} partition(s), data in {}",
               to_string(broker.cluster_id()), broker.image().topics().size(),
               broker.image().partition_count(), broker.settings().log_dir);
}

}  // namespace

Result<void> run_node(const Env& env, BrokerSettings settings,
                      const std::function<void(const NodeAddresses&)>& serve) {
  // Before the data folder, so that a taken port leaves nothing behind.
  Listeners listeners = TRY(bind_listeners(env, settings));

  std::unique_ptr<Broker> broker;
  const http::Handler routes = [&](const http::Request& request) {
    return answer_health(request, broker.get());
  };
  Scope servers{env};
  if (listeners.http) servers.spawn([&] { http::serve(env, *listeners.http, routes); });

  broker = TRY(Broker::start(env, std::move(settings)));
  for (const NamedListener& kafka : listeners.kafka) {
    servers.spawn([&] { kafka::serve(env, *broker, *kafka.listener, kafka.name); });
  }
  announce(env, *broker, listeners);
  serve(listeners.addresses);

  servers.stop();
  listeners = {};
  TRY(broker->stop());
  env.log.info("stopped, with all data synced");
  return {};
}

}  // namespace reprise
