// The settings that say where a node listens.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/broker/broker_settings.hpp"
#include "core/broker/given_settings.hpp"

namespace reprise {

// "host:9092", "[::1]:9092", ":9092"
std::optional<Address> parse_host_and_port(std::string_view text);
bool is_every_interface(std::string_view host);

// Of their security, these two read only the protocol.
Result<std::vector<ListenerSettings>> read_listeners(const GivenSettings& given);
Result<void> read_http_listener(const GivenSettings& given, BrokerSettings& settings);

// By the map, or else by its name. The listener need not be one of this node's.
Result<std::optional<SecurityProtocol>> protocol_of(const GivenSettings& given,
                                                    std::string_view listener);
std::vector<std::string> controller_listener_names(const GivenSettings& given);

// Whether advertised.listeners has an entry for it.
bool is_advertised(const GivenSettings& given, const ListenerSettings& listener);

// Its name or else its protocol, as the settings have it. Empty if they have neither.
std::string wanted_inter_broker_listener(const GivenSettings& given);
// Empty for a node that has no listener for clients.
Result<std::string> read_inter_broker_listener(const GivenSettings& given,
                                               const std::vector<ListenerSettings>& listeners);

}  // namespace reprise
