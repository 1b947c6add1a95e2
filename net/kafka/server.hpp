#pragma once

#include <string>

#include "core/broker/broker.hpp"

namespace reprise::kafka {

// Accepts connections and serves Kafka's protocol on them, until the calling task is cancelled.
void serve(const Env& env, Broker& broker, Listener& listener, const std::string& listener_name);

}  // namespace reprise::kafka
