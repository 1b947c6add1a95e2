#pragma once

#include <memory>

#include "net/kafka/context.hpp"

namespace reprise::kafka {

// Serves one client until its connection ends. Responses keep the order of the requests: Produce is
// pipelined, and any other request waits for those before it and holds up those behind it.
void converse(const Env& env, Broker& broker, std::string_view listener,
              std::shared_ptr<Connection> connection);

}  // namespace reprise::kafka
