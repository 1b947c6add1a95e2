#pragma once

#include "core/access/security.hpp"
#include "core/peer/peers.hpp"

namespace reprise::peer {

// What a node shows to be let in by others.
struct Papers {
  Login to_controllers;
  Login to_brokers;
  // For a broker that does not authenticate. It is asked for with each new connection.
  std::function<std::string(const Address& broker)> pass_for;
};

// Its lines connect on demand, and again after any failure. A call that times out ends the
// connection, and so fails the other calls on it: a peer that lost power never closes anything.
Dialer dialer(const Env& env, Papers papers = {});

}  // namespace reprise::peer
