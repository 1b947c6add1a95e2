// The settings that say who may use a listener, and how this node logs in to others. Most can be
// given for one listener, as listener.name.NAME.KEY.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/broker/broker_settings.hpp"
#include "core/broker/given_settings.hpp"

namespace reprise {

std::span<const Declared<NodeSecurity>> declared_security_settings();

// What listener.name.NAME.KEY overrides, if that is honoured.
std::optional<Setting> find_listener_override(std::string_view key);

// Of the listeners, which already have their protocols, and of the node. It comes last.
Result<void> read_security(const GivenSettings& given, BrokerSettings& settings);

void warn_of_security(const GivenSettings& given, const BrokerSettings& settings,
                      std::vector<std::string>& warnings);

}  // namespace reprise
