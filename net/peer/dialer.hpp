#pragma once

#include "core/peer/peers.hpp"

namespace reprise::peer {

// Its lines connect on demand, and again after any failure. A call that times out ends the
// connection, and so fails the other calls on it: a peer that lost power never closes anything.
Dialer dialer(const Env& env);

}  // namespace reprise::peer
