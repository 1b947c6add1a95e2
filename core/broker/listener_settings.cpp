#include "core/broker/listener_settings.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace reprise {
namespace {

constexpr std::string_view listeners_key = "listeners";
constexpr std::string_view advertised_key = "advertised.listeners";
constexpr std::string_view protocols_key = "listener.security.protocol.map";
constexpr std::string_view inter_broker_name_key = "inter.broker.listener.name";
constexpr std::string_view inter_broker_protocol_key = "security.inter.broker.protocol";

std::string in_capitals(std::string_view text) {
  std::string upper{trimmed(text)};
  for (char& letter : upper) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return upper;
}

bool is_made_of_letters_digits_and(std::string_view others, std::string_view text) {
  const std::string allowed = fmt::format("abcdefghijklmnopqrstuvwxyz0123456789{}", others);
  return lower_case(text).find_first_not_of(allowed) == std::string::npos;
}

struct NamedAddress {
  std::string name;
  Address address;
};

Result<std::vector<NamedAddress>> read_named_addresses(const GivenSettings& given,
                                                       std::string_view key) {
  std::vector<NamedAddress> all;
  for (const std::string& item : given.items(key)) {
    const std::size_t name_size = item.find("://");
    const std::string name = in_capitals(item.substr(0, name_size));
    const bool is_named = name_size != std::string::npos && !name.empty() &&
                          is_made_of_letters_digits_and("-_", name);
    const auto address = is_named ? parse_host_and_port(item.substr(name_size + 3)) : std::nullopt;
    if (!address) {
      return given.refuse(key, "cannot hold {}: write NAME://HOST:PORT, such as {}", quote(item),
                          "PLAINTEXT://127.0.0.1:9092");
    }
    if (std::ranges::count(all, name, &NamedAddress::name) > 0) {
      return given.refuse(key, "names {} twice: give each listener a name of its own", name);
    }
    all.push_back({name, *address});
  }
  return all;
}

bool is_controller_name(const GivenSettings& given, std::string_view name) {
  return std::ranges::count(controller_listener_names(given), name) > 0;
}

Result<SecurityProtocol> require_protocol(const GivenSettings& given,
                                          const ListenerSettings& listener) {
  if (const auto protocol = TRY(protocol_of(given, listener.name))) return *protocol;
  if (listener.is_controller) return SecurityProtocol::plaintext;
  return given.refuse(listeners_key,
                      "gives {0} no security protocol: add {0}:PLAINTEXT to {1}, or if it is for "
                      "other nodes, add {0} to controller.listener.names",
                      listener.name, protocols_key);
}

// The listeners for clients that have the protocol that security.inter.broker.protocol asks for.
Result<std::vector<std::string>> fit_for_brokers(const GivenSettings& given,
                                                 const std::vector<ListenerSettings>& listeners) {
  const std::string_view wanted = given.text(inter_broker_protocol_key);
  const std::optional<SecurityProtocol> protocol = parse_security_protocol(wanted);
  if (!wanted.empty() && !protocol) {
    return given.refuse(inter_broker_protocol_key,
                        "cannot be {}: use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL",
                        quote(wanted));
  }
  std::vector<std::string> names;
  for (const ListenerSettings& listener : listeners) {
    if (listener.is_controller || (protocol && listener.security.protocol != protocol)) continue;
    names.push_back(listener.name);
  }
  if (!names.empty() || std::ranges::all_of(listeners, &ListenerSettings::is_controller)) {
    return names;
  }
  return given.refuse(inter_broker_protocol_key,
                      "cannot be {}, as no listener for clients has it: add one to listeners",
                      wanted);
}

Result<void> apply_advertised(const GivenSettings& given, std::vector<ListenerSettings>& all) {
  for (const auto& [name, address] : TRY(read_named_addresses(given, advertised_key))) {
    if (!address.host.empty() && is_every_interface(address.host)) {
      return given.refuse(advertised_key, "sends clients of {} to {}: name a host they can reach",
                          name, address.host);
    }
    const auto listener = std::ranges::find(all, name, &ListenerSettings::name);
    if (listener != all.end()) {
      listener->advertised = address;
    } else if (!is_controller_name(given, name)) {
      return given.refuse(advertised_key, "names {}, which is not in listeners: add it there",
                          name);
    }
  }
  return {};
}

}  // namespace

std::optional<Address> parse_host_and_port(std::string_view text) {
  constexpr std::size_t longest_host = 255;
  const std::size_t colon = text.rfind(':');
  if (colon > longest_host) return std::nullopt;  // As it is when there is none.
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (!is_made_of_letters_digits_and(bracketed ? "-._%:" : "-._", host)) return std::nullopt;
  const std::int64_t port = parse_integer(text.substr(colon + 1)).value_or(-1);
  if (port < 0 || port > std::numeric_limits<std::uint16_t>::max()) return std::nullopt;
  return Address{std::string{host}, static_cast<std::uint16_t>(port)};
}

bool is_every_interface(std::string_view host) {
  return host.empty() || host == "0.0.0.0" || host == "::";
}

Result<std::vector<ListenerSettings>> read_listeners(const GivenSettings& given) {
  std::vector<ListenerSettings> listeners;
  for (const auto& [name, bind] : TRY(read_named_addresses(given, listeners_key))) {
    if (bind.port != 0 && std::ranges::count(listeners, bind, &ListenerSettings::bind) > 0) {
      return given.refuse(listeners_key, "uses {} twice: give each listener a port of its own",
                          to_string(bind));
    }
    const Address advertised{is_every_interface(bind.host) ? "" : bind.host, bind.port};
    listeners.push_back({name, bind, advertised, is_controller_name(given, name)});
    listeners.back().security.protocol = TRY(require_protocol(given, listeners.back()));
  }
  TRY(apply_advertised(given, listeners));
  return listeners;
}

Result<std::optional<SecurityProtocol>> protocol_of(const GivenSettings& given,
                                                    std::string_view listener) {
  std::optional<SecurityProtocol> found = parse_security_protocol(listener);
  for (const std::string& item : given.items(protocols_key)) {
    const std::size_t colon = item.find(':');
    const std::optional<SecurityProtocol> protocol =
        parse_security_protocol(item.substr(colon + 1));
    if (colon == std::string::npos || !protocol) {
      return given.refuse(protocols_key, "cannot hold {}: write NAME:PROTOCOL, such as {}",
                          quote(item), "INTERNAL:PLAINTEXT");
    }
    if (in_capitals(item.substr(0, colon)) == listener) found = protocol;
  }
  return found;
}

std::vector<std::string> controller_listener_names(const GivenSettings& given) {
  return list_items(in_capitals(given.text("controller.listener.names")));
}

Result<void> read_http_listener(const GivenSettings& given, BrokerSettings& settings) {
  constexpr std::string_view key = "http.listener";
  std::string_view text = given.text(key);
  if (text.empty()) return {};
  if (text.starts_with("https://")) settings.http_security.protocol = SecurityProtocol::ssl;
  if (text.starts_with("https://") || text.starts_with("http://")) {
    text.remove_prefix(text.find("//") + 2);
  }
  settings.http_listener = parse_host_and_port(text);
  if (settings.http_listener) return {};
  return given.refuse(key,
                      "cannot be {}: write HOST:PORT or https://HOST:PORT, or nothing to turn HTTP "
                      "off",
                      quote(given.text(key)));
}

bool is_advertised(const GivenSettings& given, const ListenerSettings& listener) {
  const auto name_of = [](const std::string& item) {
    return in_capitals(item.substr(0, item.find("://")));
  };
  return std::ranges::count(given.items(advertised_key), listener.name, name_of) > 0;
}

std::string wanted_inter_broker_listener(const GivenSettings& given) {
  const std::string_view name = given.text(inter_broker_name_key);
  return in_capitals(name.empty() ? given.text(inter_broker_protocol_key) : name);
}

Result<std::string> read_inter_broker_listener(const GivenSettings& given,
                                               const std::vector<ListenerSettings>& listeners) {
  const std::vector<std::string> names = TRY(fit_for_brokers(given, listeners));
  if (names.empty()) return std::string{};
  std::string chosen = wanted_inter_broker_listener(given);
  if (chosen.empty()) chosen = "PLAINTEXT";
  if (std::ranges::count(names, chosen) > 0) return chosen;
  if (given.text(inter_broker_name_key).empty()) return names[0];
  const bool is_narrowed = !given.text(inter_broker_protocol_key).empty();
  return given.refuse(inter_broker_name_key, "names {}, which is no listener for clients{}: use {}",
                      quote(chosen), is_narrowed ? " that has security.inter.broker.protocol" : "",
                      fmt::join(names, " or "));
}

}  // namespace reprise
