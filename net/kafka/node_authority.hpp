// Who may send the requests that nodes send each other.
//
// On a listener that authenticates, it is the principal that this node itself calls others as, or
// one with cluster authority. A controller listener that does not is trusted by its network. But a
// broker's is shared with clients, so there the caller shows a pass: the random id of some broker's
// present life, which is in the metadata log and in no answer to a client.
#pragma once

#include <string>
#include <string_view>

#include "net/kafka/context.hpp"

namespace reprise::kafka {

// How this node would log in to the same listener of another. Null if it is not for nodes.
const Login* own_login_at(const BrokerSettings& settings, const ListenerSettings& listener);

// Whether some listener would take this principal for a node, after a login with SASL.
bool could_log_in_as_node(const Broker& broker, std::string_view principal);

// For calls to the broker at that address.
std::string pass_for(const Broker& self, const Address& callee);

// Fails with cluster_authorization_failed. It may wait.
Result<void> require_node(const Context& context, const ListenerSettings& listener,
                          std::string_view pass);

}  // namespace reprise::kafka
