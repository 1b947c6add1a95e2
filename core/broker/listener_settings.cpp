#include "core/broker/listener_settings.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace reprise {
namespace {

constexpr std::string_view listeners_key = "listeners";
constexpr std::string_view advertised_key = "advertised.listeners";
constexpr std::string_view protocols_key = "listener.security.protocol.map";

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

bool is_security_protocol(std::string_view name) {
  return name == "PLAINTEXT" || name == "SSL" || name == "SASL_PLAINTEXT" || name == "SASL_SSL";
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

Result<SettingValues> read_protocols(const GivenSettings& given) {
  SettingValues protocols;
  for (const std::string& item : given.items(protocols_key)) {
    const std::size_t colon = item.find(':');
    const std::string protocol = in_capitals(item.substr(colon + 1));
    if (colon == std::string::npos || !is_security_protocol(protocol)) {
      return given.refuse(protocols_key, "cannot hold {}: write NAME:PROTOCOL, such as {}",
                          quote(item), "INTERNAL:PLAINTEXT");
    }
    protocols[in_capitals(item.substr(0, colon))] = protocol;
  }
  return protocols;
}

Result<void> require_plaintext(const GivenSettings& given, const ListenerSettings& listener) {
  const SettingValues protocols = TRY(read_protocols(given));
  const auto mapped = protocols.find(listener.name);
  const bool is_mapped = mapped != protocols.end();
  const std::string& protocol = is_mapped ? mapped->second : listener.name;
  if (protocol == "PLAINTEXT") return {};
  if (is_security_protocol(protocol)) {
    return given.refuse(is_mapped && protocol != listener.name ? protocols_key : listeners_key,
                        "asks for {} on listener {}, but TLS and SASL are not built yet: remove "
                        "it from listeners, or use PLAINTEXT if the network is trusted",
                        protocol, listener.name);
  }
  if (listener.is_controller) return {};
  return given.refuse(listeners_key,
                      "gives {0} no security protocol: add {0}:PLAINTEXT to {1}, or if it is for "
                      "other nodes, add {0} to controller.listener.names",
                      listener.name, protocols_key);
}

bool is_controller_name(const GivenSettings& given, std::string_view name) {
  return std::ranges::count(given.items("controller.listener.names"), name, in_capitals) > 0;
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
    TRY(require_plaintext(given, listeners.back()));
  }
  TRY(apply_advertised(given, listeners));
  return listeners;
}

Result<std::optional<Address>> read_http_listener(const GivenSettings& given) {
  constexpr std::string_view key = "http.listener";
  if (given.text(key).empty()) return std::nullopt;
  if (std::optional<Address> address = parse_host_and_port(given.text(key))) return address;
  return given.refuse(key, "cannot be {}: write HOST:PORT, or nothing to turn HTTP off",
                      quote(given.text(key)));
}

bool is_advertised(const GivenSettings& given, const ListenerSettings& listener) {
  const auto name_of = [](const std::string& item) {
    return in_capitals(item.substr(0, item.find("://")));
  };
  return std::ranges::count(given.items(advertised_key), listener.name, name_of) > 0;
}

Result<std::string> read_inter_broker_listener(const GivenSettings& given,
                                               const std::vector<ListenerSettings>& listeners) {
  constexpr std::string_view key = "inter.broker.listener.name";
  std::vector<std::string> names;
  for (const ListenerSettings& listener : listeners) {
    if (!listener.is_controller) names.push_back(listener.name);
  }
  if (names.empty()) return std::string{};
  std::string chosen = in_capitals(given.text(key));
  if (chosen.empty()) return std::ranges::count(names, "PLAINTEXT") > 0 ? "PLAINTEXT" : names[0];
  if (std::ranges::count(names, chosen) > 0) return chosen;
  return given.refuse(key, "names {}, which is no listener for clients: use {}", quote(chosen),
                      fmt::join(names, " or "));
}

}  // namespace reprise
