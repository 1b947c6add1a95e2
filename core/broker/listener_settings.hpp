// The settings that say where a node listens, and who else is in its cluster.
#pragma once

#include <optional>
#include <vector>

#include "core/broker/broker_settings.hpp"
#include "core/broker/given_settings.hpp"

namespace reprise {

Result<std::vector<ListenerSettings>> read_listeners(const GivenSettings& given);
Result<std::optional<Address>> read_http_listener(const GivenSettings& given);

// Starting alone when the settings speak of other nodes would split their cluster in two.
Result<void> require_cluster_of_one(const GivenSettings& given, const BrokerSettings& settings);

}  // namespace reprise
