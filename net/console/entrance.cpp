#include "net/console/entrance.hpp"

#include <algorithm>
#include <utility>

#include "core/broker/broker_settings.hpp"

namespace reprise::console {
namespace {

Entrance closed_because(std::string reason) {
  return {.kind = Entrance::Kind::closed, .reason = std::move(reason)};
}

// The one between brokers comes first: a broker is sure to reach the addresses that it advertises.
std::vector<ListenerSettings> client_listeners(const BrokerSettings& node) {
  std::vector<ListenerSettings> listeners = node.listeners;
  std::erase_if(listeners, [](const ListenerSettings& one) { return one.is_controller; });
  const auto first =
      std::ranges::find(listeners, node.inter_broker_listener, &ListenerSettings::name);
  if (first != listeners.end()) std::rotate(listeners.begin(), first, first + 1);
  return listeners;
}

// Whom the node trusts, and nothing of who it is.
TlsSettings trust_of(const TlsSettings& tls) {
  return {.truststore_file = tls.truststore_file,
          .trusted_pem = tls.trusted_pem,
          .truststore_password = tls.truststore_password,
          .protocols = tls.protocols,
          .cipher_suites = tls.cipher_suites,
          .verifies_host_name = tls.verifies_host_name};
}

Entrance through(const ListenerSettings& listener) {
  const ListenerSecurity& security = listener.security;
  Entrance entrance = open_entrance({listener.advertised});
  entrance.client.login = {.protocol = security.protocol, .tls = trust_of(security.tls)};
  if (!uses_sasl(security.protocol)) return entrance;
  entrance.kind = Entrance::Kind::sign_in;
  for (const SaslMechanism mechanism :
       {SaslMechanism::scram_sha_512, SaslMechanism::scram_sha_256, SaslMechanism::plain}) {
    if (std::ranges::count(security.mechanisms, mechanism) > 0) {
      entrance.mechanisms.push_back(mechanism);
    }
  }
  return entrance;
}

bool takes_a_password(const ListenerSettings& listener) {
  const ListenerSecurity& security = listener.security;
  return uses_sasl(security.protocol) && !security.mechanisms.empty() &&
         security.client_auth != ClientAuth::required;
}

}  // namespace

Entrance open_entrance(std::vector<Address> servers) {
  // Somebody is waiting at a screen.
  const SettingValues values{{"bootstrap.servers", "localhost:9092"},
                             {"client.id", "reprise-console"},
                             {"allow.auto.create.topics", "false"},
                             {"request.timeout.ms", "5000"},
                             {"socket.connection.setup.timeout.ms", "3000"}};
  Entrance entrance{Entrance::Kind::open, client::load_admin_settings(values).value()};
  entrance.client.bootstrap_servers = std::move(servers);
  return entrance;
}

Entrance entrance_of(const BrokerSettings& node) {
  const std::vector<ListenerSettings> listeners = client_listeners(node);
  if (!node.is_broker || listeners.empty()) {
    return closed_because("This node is a controller only. Open the console on a broker.");
  }
  const auto with_password = std::ranges::find_if(listeners, takes_a_password);
  if (with_password != listeners.end()) return through(*with_password);

  const auto authenticates = [](const auto& one) { return one.security.authenticates(); };
  if (node.access.is_enforced || std::ranges::any_of(listeners, authenticates)) {
    return closed_because(
        "This cluster controls access, and this broker has no listener on which a name and a "
        "password are enough to sign in. Add a SASL listener to use the console.");
  }
  return through(listeners.front());
}

}  // namespace reprise::console
