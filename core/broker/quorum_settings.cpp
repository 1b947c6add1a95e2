#include "core/broker/quorum_settings.hpp"

#include <algorithm>
#include <limits>

#include "core/base/text.hpp"
#include "core/broker/listener_settings.hpp"

namespace reprise {
namespace {

constexpr std::string_view roles_key = "process.roles";
constexpr std::string_view voters_key = "controller.quorum.voters";
constexpr std::string_view bootstrap_key = "controller.quorum.bootstrap.servers";

// Null if it has none.
ListenerSettings* first_controller_listener(BrokerSettings& settings) {
  const auto found = std::ranges::find_if(settings.listeners, &ListenerSettings::is_controller);
  return found == settings.listeners.end() ? nullptr : &*found;
}

bool can_be_dialled(const Address& address) {
  return !is_every_interface(address.host) && address.port != 0;
}

bool is_loopback_host(std::string_view host) {
  return host == "localhost" || host == "::1" || host == "127.0.0.1";
}

bool surely_reaches(const Address& server, const ListenerSettings& listener) {
  if (server == listener.advertised || server == listener.bind) return true;
  const bool hears_loopback =
      is_every_interface(listener.bind.host) || is_loopback_host(listener.bind.host);
  return server.port == listener.bind.port && is_loopback_host(server.host) && hears_loopback;
}

Result<void> read_roles(const GivenSettings& given, BrokerSettings& settings) {
  const std::vector<std::string> roles = given.items(roles_key);
  if (roles.empty()) return given.refuse(roles_key, "is empty: use broker, controller or both");
  settings.is_broker = std::ranges::count(roles, "broker") > 0;
  settings.is_controller = std::ranges::count(roles, "controller") > 0;
  return {};
}

Result<void> require_listeners_to_fit_roles(const GivenSettings& given,
                                            const BrokerSettings& settings) {
  constexpr std::string_view key = "listeners";
  for (const ListenerSettings& listener : settings.listeners) {
    if (listener.is_controller ? settings.is_controller : settings.is_broker) continue;
    const std::string_view role = listener.is_controller ? "controller" : "broker";
    return given.refuse(key, "has {0}, which only a {1} serves: remove it, or add {1} to {2} ({3})",
                        listener.name, role, roles_key, given.origin_of(roles_key));
  }
  if (settings.is_broker &&
      std::ranges::all_of(settings.listeners, &ListenerSettings::is_controller)) {
    return given.refuse(key, "has none for clients: add PLAINTEXT://127.0.0.1:9092");
  }
  if (!settings.listeners.empty()) return {};
  return given.refuse(key, "has none for other nodes: add CONTROLLER://127.0.0.1:9093");
}

Error refuse_unreachable_controller(const GivenSettings& given, std::string_view address) {
  const std::vector<std::string> names = given.items("controller.listener.names");
  if (names.empty()) {
    return given.refuse("controller.listener.names",
                        "is empty, but a controller among others needs a listener: use CONTROLLER");
  }
  return given.refuse("listeners",
                      "has none for other nodes: add {}://{}, or if this node is no controller, "
                      "set {}=broker",
                      printable(names.front()), address, roles_key);
}

Result<std::vector<PeerAddress>> parse_voters(const GivenSettings& given) {
  const std::vector<std::string> items = given.items(voters_key);
  std::vector<PeerAddress> voters;
  for (const std::string& item : items) {
    const std::size_t at = item.find('@');
    const std::int64_t id = parse_integer(item.substr(0, at)).value_or(-1);
    const std::optional<Address> address = parse_host_and_port(item.substr(at + 1));
    if (id < 0 || id > std::numeric_limits<std::int32_t>::max() || !address) {
      return given.refuse(voters_key, "cannot hold {}: write ID@HOST:PORT", quote(item));
    }
    const PeerAddress voter{NodeId{static_cast<std::int32_t>(id)}, *address};
    if (std::ranges::count(voters, voter.node, &PeerAddress::node) > 0) {
      return given.refuse(voters_key, "names node {} twice: give each an id of its own", id);
    }
    if (std::ranges::count(voters, voter.address, &PeerAddress::address) > 0) {
      return given.refuse(voters_key, "names {} twice: give each an address of its own",
                          to_string(voter.address));
    }
    voters.push_back(voter);
  }
  return voters;
}

// Its entry says where others find a voter, unless advertised.listeners does.
Result<void> advertise_own_entry(const GivenSettings& given, BrokerSettings& settings,
                                 const Address& entry) {
  ListenerSettings* listener = first_controller_listener(settings);
  if (listener == nullptr) return refuse_unreachable_controller(given, to_string(entry));
  if (!is_advertised(given, *listener) && entry.port == listener->bind.port) {
    listener->advertised = entry;
  }
  if (entry.port == listener->bind.port || entry.port == listener->advertised.port) return {};
  return given.refuse(voters_key,
                      "has this node at {0}, but {1} listens on port {2}: make them agree, or if "
                      "the port is forwarded, add {1}://{0} to advertised.listeners",
                      to_string(entry), listener->name, listener->bind.port);
}

Result<void> read_voters(const GivenSettings& given, BrokerSettings& settings) {
  const std::vector<PeerAddress> voters = TRY(parse_voters(given));
  const auto own = std::ranges::find(voters, settings.node_id, &PeerAddress::node);
  const bool is_voter = own != voters.end();
  if (is_voter && !settings.is_controller) {
    return given.refuse(voters_key,
                        "names this node, {}, which is no controller: give it a node.id of its "
                        "own, or add controller to {}",
                        settings.node_id.value, roles_key);
  }
  if (!is_voter && settings.is_controller) {
    return given.refuse(voters_key,
                        "lacks this node, {}, which is a controller: add it, or set {}=broker, or "
                        "to join a running quorum, use {} instead",
                        settings.node_id.value, roles_key, bootstrap_key);
  }
  if (is_voter && voters.size() == 1) {
    // Nobody need reach a sole voter, so an entry that does not fit its listeners does no harm.
    const bool fits =
        can_be_dialled(own->address) && advertise_own_entry(given, settings, own->address);
    if (fits) settings.quorum_voters = voters;
    return {};
  }
  for (const auto& [node, address] : voters) {
    if (can_be_dialled(address)) continue;
    return given.refuse(voters_key, "has node {} at {}: name a host and port that others can reach",
                        node.value, to_string(address));
  }
  if (is_voter) TRY(advertise_own_entry(given, settings, own->address));
  settings.quorum_voters = voters;
  return {};
}

Result<std::vector<Address>> parse_bootstrap_servers(const GivenSettings& given) {
  std::vector<Address> servers;
  for (const std::string& item : given.items(bootstrap_key)) {
    const std::optional<Address> address = parse_host_and_port(item);
    if (!address || !can_be_dialled(*address)) {
      return given.refuse(bootstrap_key, "cannot hold {}: write HOST:PORT", quote(item));
    }
    servers.push_back(*address);
  }
  return servers;
}

// Kafka's stock file names the node itself, and is often started with other listeners.
Result<bool> is_this_controller(const GivenSettings& given, const Address& server,
                                const ListenerSettings* listener) {
  if (listener == nullptr) return given.has(roles_key) && is_loopback_host(server.host);
  if (surely_reaches(server, *listener)) return true;
  if (server.port != listener->bind.port || !listener->advertised.host.empty()) return false;
  return given.refuse(bootstrap_key,
                      "names only {}, which may or may not be this node: add {}://HOST:{} to "
                      "advertised.listeners, with this node's host",
                      to_string(server), listener->name, server.port);
}

Result<void> read_bootstrap_servers(const GivenSettings& given, BrokerSettings& settings) {
  const std::vector<Address> servers = TRY(parse_bootstrap_servers(given));
  if (settings.is_controller) {
    const ListenerSettings* listener = first_controller_listener(settings);
    if (servers.size() == 1 && TRY(is_this_controller(given, servers[0], listener))) return {};
    if (listener == nullptr) return refuse_unreachable_controller(given, "HOST:PORT");
  }
  settings.quorum_bootstrap_servers = servers;
  return {};
}

}  // namespace

Result<void> read_place_in_cluster(const GivenSettings& given, BrokerSettings& settings) {
  TRY(read_roles(given, settings));
  TRY(require_listeners_to_fit_roles(given, settings));
  if (!given.items(voters_key).empty()) return read_voters(given, settings);
  if (!given.items(bootstrap_key).empty()) return read_bootstrap_servers(given, settings);
  if (settings.is_controller) return {};
  return given.refuse(roles_key, "lacks controller, and no other is named: set {} or {}",
                      voters_key, bootstrap_key);
}

}  // namespace reprise
