#pragma once

#include <cstdint>
#include <memory>

#include "core/env/scope.hpp"
#include "real/bridge/outside_app.hpp"
#include "real/bridge/pacer.hpp"

namespace reprise::bridge {

// Joins each real connection to a simulated one, byte for byte. It belongs to real tasks.
class Relay {
 public:
  // It counts the clients that it accepts.
  Relay(const Env& env, Pacer& pacer, const OutsideApp& app, std::int64_t& connections)
      : env_(env), pacer_(pacer), app_(app), connections_(connections) {}

  // Until it is destroyed. While the broker is down, a client is accepted and then hung up on.
  void serve(Listener& door, Address broker);

 private:
  void join(Connection& client, const Address& broker);
  void carry_requests(Connection& client, Connection& broker);
  void carry_responses(Connection& broker, Connection& client);

  const Env& env_;
  Pacer& pacer_;
  const OutsideApp& app_;
  std::int64_t& connections_;
  Scope tasks_{env_};
};

}  // namespace reprise::bridge
