#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/broker/broker_settings.hpp"
#include "core/env/env.hpp"
#include "net/http/server.hpp"

namespace reprise {

class Broker;

struct NodeAddresses {
  std::vector<Address> kafka;  // As advertised.
  std::optional<Address> http;
};

// What a node and whoever runs it know of each other. Only the first is required.
struct NodeHooks {
  // Runs in a task of its own, from the start. When it returns, the node stops cleanly.
  std::function<void()> await_stop;
  // The node has joined its cluster and serves; or serves again, after its disk had failed.
  std::function<void(const NodeAddresses&)> on_ready;
  // With a broker whose folder has been recovered, and with null before that one is destroyed,
  // which may be while a crash unwinds. It must not wait.
  std::function<void(const Broker*)> on_broker;
  // The data folder is locked, and is this node's. From now on it outlives a failing disk.
  std::function<void()> on_claim;
  // Makes what answers all HTTP but probes and /metrics, once the listeners are bound.
  std::function<http::Handler(const BrokerSettings&)> open_console;
};

// Runs one node, in either world: binds its listeners, recovers its data folder, joins its cluster
// and serves. If the disk fails, it hands over, waits for the disk, and recovers again. An error
// says why it could not start or go on, or why it could not leave its data synced.
Result<void> run_node(const Env& env, BrokerSettings settings, const NodeHooks& hooks);

}  // namespace reprise
