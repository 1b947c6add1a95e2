// How the console gets into its cluster. It is an ordinary client with no identity of its own, so
// the brokers judge each of its requests as they would anyone's.
#pragma once

#include <string>
#include <vector>

#include "net/client/client_settings.hpp"

namespace reprise {
struct BrokerSettings;
}

namespace reprise::console {

struct Entrance {
  enum class Kind { open, sign_in, closed };

  Kind kind = Kind::closed;
  client::ClientSettings client;          // With no name, no password and no key.
  std::vector<SaslMechanism> mechanisms;  // To sign in by, strongest first.
  std::string reason;                     // Why it is closed.
};

// To a cluster that asks nobody who they are.
Entrance open_entrance(std::vector<Address> servers);

// Through one of the node's own listeners, whose advertised addresses are complete. It is open only
// if no listener authenticates and no ACLs are enforced.
Entrance entrance_of(const BrokerSettings& node);

}  // namespace reprise::console
