#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "core/env/network.hpp"
#include "sim/world/socket.hpp"

namespace reprise::sim {

// A listening port. It is on its host's list until it is shut.
class Port final : public Listener {
 public:
  Port(Endpoint endpoint, std::string bound_to);
  ~Port() override { shut(); }

  Future<std::shared_ptr<Connection>> accept() override;
  Address address() const override { return {bound_to_, endpoint_.port}; }

  const Endpoint& endpoint() const { return endpoint_; }
  void admit(std::shared_ptr<Socket> socket);
  // Resets the connections that nobody has accepted.
  void shut();

 private:
  Error shut_error() const;

  Endpoint endpoint_;
  std::string bound_to_;
  std::deque<std::shared_ptr<Socket>> backlog_;
  std::optional<Promise<std::shared_ptr<Connection>>> accepting_;
  bool shut_ = false;
};

}  // namespace reprise::sim
