#pragma once

#include <memory>

#include "net/kafka/context.hpp"
#include "net/kafka/request_budget.hpp"
#include "net/kafka/seating.hpp"

namespace reprise::kafka {

// Serves one client until its connection ends. Responses keep the order of the requests: Produce is
// pipelined, and any other request waits for those before it and holds up those behind it.
// If its first request after any login is another node's, all must be, and they are answered in any
// order.
void converse(const Env& env, Broker& broker, const ListenerSettings& listener, Seating& seating,
              RequestBudget& budget, std::shared_ptr<Connection> connection);

}  // namespace reprise::kafka
