#pragma once

#include <memory>
#include <vector>

#include "net/node/node.hpp"

namespace reprise {

struct Listeners {
  std::vector<std::shared_ptr<Listener>> kafka;  // One for each in the settings.
  std::shared_ptr<Listener> http;
  NodeAddresses addresses;
};

// Completes the advertised addresses in `settings`.
Result<Listeners> bind_listeners(const Env& env, BrokerSettings& settings);

}  // namespace reprise
