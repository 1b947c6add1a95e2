#pragma once

#include <string_view>

#include "core/env/env.hpp"
#include "sim/cluster/actor.hpp"
#include "sim/cluster/triggers.hpp"

namespace reprise::sim {

// Stands between a node and its Env, and announces the requests that it receives, the responses
// that it sends and the branches that it reaches. It draws no number, and adds no delay unless one
// of the node's snares springs.
class Wiretap final : private Network, private Probes {
 public:
  Wiretap(const Env& env, Triggers& triggers, Actor& node);

  const Env& env() const { return tapped_; }

 private:
  Future<std::shared_ptr<Listener>> listen(Address address) override;
  Future<std::shared_ptr<Connection>> connect(Address address) override;
  std::string host_name() const override { return env_.network.host_name(); }
  void reached(std::string_view branch) override;
  bool takes(std::string_view turn) override { return env_.probes.takes(turn); }
  void witness(const Fact& fact) override { env_.probes.witness(fact); }

  const Env& env_;
  Triggers& triggers_;
  Actor& node_;
  const Env tapped_;
};

}  // namespace reprise::sim
