#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/broker/broker_settings.hpp"
#include "core/env/env.hpp"

namespace reprise {

struct NodeAddresses {
  std::vector<Address> kafka;  // As advertised.
  std::optional<Address> http;
};

// Runs one node, in either world: binds its listeners, opens and recovers its data folder, and
// serves while `serve` runs. When that returns, the node stops cleanly. An error says why it could
// not start, or why it could not leave its data synced.
Result<void> run_node(const Env& env, BrokerSettings settings,
                      const std::function<void(const NodeAddresses&)>& serve);

}  // namespace reprise
