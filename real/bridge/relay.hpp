#pragma once

#include <functional>
#include <utility>

#include "core/env/scope.hpp"
#include "real/bridge/outside_app.hpp"
#include "real/bridge/pacer.hpp"

namespace reprise::bridge {

// Joins each real connection to a simulated one, byte for byte. It belongs to real tasks.
class Relay {
 public:
  Relay(const Env& env, Pacer& pacer, const OutsideApp& app, std::function<void()> on_accept)
      : env_(env), pacer_(pacer), app_(app), on_accept_(std::move(on_accept)) {}

  // Until it is destroyed. While the broker is down, a client is accepted and then hung up on.
  void serve(Listener& door, Address broker);

 private:
  void join(Connection& client, const Address& broker);
  void carry_requests(Connection& client, Connection& broker);
  void carry_responses(Connection& broker, Connection& client);

  const Env& env_;
  Pacer& pacer_;
  const OutsideApp& app_;
  const std::function<void()> on_accept_;
  Scope tasks_{env_};
};

}  // namespace reprise::bridge
