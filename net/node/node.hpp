#pragma once

#include <functional>

#include "core/broker/broker_settings.hpp"
#include "core/env/env.hpp"

namespace reprise {

// Runs one node, in either world: binds its listeners, opens and recovers its data folder, and
// serves while `serve` runs. When that returns, the node stops cleanly. An error says why it could
// not start, or why it could not leave its data synced.
Result<void> run_node(const Env& env, const BrokerSettings& settings,
                      const std::function<void()>& serve);

}  // namespace reprise
