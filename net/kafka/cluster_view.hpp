// The cluster as the clients of one listener are told of it.
#pragma once

#include <vector>

#include "net/kafka/context.hpp"
#include "net/wire/leader_hint.hpp"

namespace reprise::kafka {

// Whether the broker is live, and has this listener.
bool is_live_for_client(const Context& context, NodeId broker);
std::vector<NodeId> offline_among(const Context& context, const std::vector<NodeId>& brokers);
// Of such a broker, and of them all.
wire::NodeEndpoint live_endpoint(const Context& context, NodeId broker);
std::vector<wire::NodeEndpoint> live_endpoints(const Context& context);

// Where clients are to send administrative requests. Every broker takes them, but clients need one
// that they can reach, which the quorum's leader may not be.
NodeId controller_for_clients(const Context& context);

}  // namespace reprise::kafka
