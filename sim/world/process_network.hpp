#pragma once

#include <memory>
#include <string>

#include "core/env/network.hpp"
#include "sim/world/fabric.hpp"

namespace reprise::sim {

// One process's way to the Fabric.
class ProcessNetwork final : public Network {
 public:
  ProcessNetwork(Timeline& timeline, Fabric& fabric, Host& host)
      : timeline_(timeline), fabric_(fabric), host_(host) {}

  Future<std::shared_ptr<Listener>> listen(Address address) override;
  Future<std::shared_ptr<Connection>> connect(Address address) override;
  std::string host_name() const override { return host_.name; }

  // The process is dead: its ports are shut, and its connections reset.
  void cut();

 private:
  struct Attempt {
    Address address;
    Host& server;
    Duration began;
    Promise<std::shared_ptr<Connection>> promise;

    Flow flow() const { return {.to_port = address.port}; }
  };

  void dial(const Attempt& attempt);
  void arrive(const Attempt& attempt);
  bool is_cut(const Attempt& attempt);
  void dial_later(const Attempt& attempt);
  Result<std::shared_ptr<Connection>> establish(const Attempt& attempt);
  std::uint16_t pick_port();

  Timeline& timeline_;
  Fabric& fabric_;
  Host& host_;
  bool dead_ = false;
};

}  // namespace reprise::sim
