// Three nodes, each with a real Quorum and Controller, and just enough of a broker to be
// controlled.
#pragma once

#include <map>

#include "core/controller/controller.hpp"
#include "core/controller/controller_client.hpp"
#include "core/controller/log_ends.hpp"
#include "core/metadata/image.hpp"
#include "sim/world/world.hpp"

namespace reprise {

class OfficeRig {
 public:
  // What the test sees of a running node.
  struct Node {
    const Env& env;
    Quorum& quorum;
    ControllerClient& client;
    Image image;
    Offset applied{0};
    BrokerEpoch epoch;  // Known once its image holds its registration.
    Scope* tasks = nullptr;
  };

  // Boots the nodes, and waits until all have registered.
  OfficeRig(int count, ControllerSettings settings = {}, std::uint64_t seed = 1);

  sim::Machine& machine(int id) { return world.machine(fmt::format("node-{}", id)); }
  Node& node(int id) { return *running_.at(id); }
  void boot(int id, const std::vector<PartitionId>& in_doubt = {});
  void wait_until_registered(int id);
  // As node `id` knows it.
  int controller_for(int id);

  // Waits until the node's image shows the outcome.
  Result<Decision> ask(int id, const Change& change, Effect effect = Effect::apply);
  // Runs the body as a task of the node's process, without waiting for it.
  void start(int id, std::function<void(Node&)> body);
  // Partition 0 of "orders", as node `id` knows it.
  const PartitionState& orders_at(int id) { return node(id).image.topic("orders")->partitions[0]; }

  // What each broker says of any log, once it has reached the epoch that it is asked about.
  std::map<int, LogEnd> logs;

 private:
  void run_node(const Env& env, int id, const std::vector<PartitionId>& in_doubt);

  const int count_;
  const ControllerSettings settings_;
  std::map<int, Node*> running_;

 public:
  sim::World world;  // Last, because its processes use all the rest.
};

}  // namespace reprise
