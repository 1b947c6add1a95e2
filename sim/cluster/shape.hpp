#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/broker/broker_settings.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

// The nodes of a cluster. Brokers have the first ids, from 1, and mere controllers those after.
struct Shape {
  int brokers = 1;
  int controllers = 0;
  int voters = 1;  // The controllers; or if there are none, so many of the first brokers.
  int racks = 0;   // The brokers take turns in them.
  // If real clients are let in: what each broker advertises to them.
  std::vector<Address> outside_addresses;

  std::vector<NodeId> nodes() const;
  bool is_broker(NodeId id) const { return id.value <= brokers; }
  bool is_voter(NodeId id) const { return controllers > 0 ? !is_broker(id) : id.value <= voters; }

  // "broker 1", "controller 4"
  std::string name_of(NodeId id) const;
  Address kafka_address(NodeId id) const;
  // Where, within the world, it listens for real clients.
  Address gate_address(NodeId id) const;
};

Shape shape_of(const Plan& plan);

// What a node of a cluster is told. `given` may not name what is_set_by_simulator().
Result<LoadedSettings> load_node_settings(const Shape& shape, NodeId id,
                                          std::vector<SettingAssignment> given);
Result<LoadedSettings> load_node_settings(const Shape& shape, NodeId id,
                                          const SettingValues& config);
bool is_set_by_simulator(std::string_view broker_setting);

// The settings with which a simulated client logs in to that broker. None if it need not.
SettingValues client_login_at(const BrokerSettings& broker);

}  // namespace reprise::sim
