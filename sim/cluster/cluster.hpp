// Whole nodes in a simulated world, and the means to tell a story about them:
//
//   sim::Cluster cluster{{.seed = 1}};
//   cluster.create_topic("orders");
//   cluster.produce("orders", "a");
//   cluster.power_loss(cluster.leader_of("orders", 0));
//   EXPECT_THAT(cluster.read_all("orders"), ElementsAre("a"));
#pragma once

#include <chrono>
#include <deque>
#include <string>
#include <vector>

#include "core/broker/broker_settings.hpp"
#include "sim/check/history.hpp"
#include "sim/cluster/actor.hpp"
#include "sim/cluster/triggers.hpp"

namespace reprise::sim {

struct ClusterOptions {
  int brokers = 1;
  std::uint64_t seed = 1;
  SettingValues config;  // Of every broker.
  Safeguards safeguards;
  bool rare_turns = true;
  std::function<void(const LogLine&)> log;
};

class Cluster {
 public:
  // Throws std::runtime_error if the settings are wrong. The nodes start once the world advances.
  explicit Cluster(const ClusterOptions& options = {});
  ~Cluster() { world_.stop(); }

  // These advance the world until they are done, trying again while nodes are down. They throw
  // std::runtime_error if they are refused, if a node fails, or if two minutes do not suffice.
  void create_topic(const std::string& name, std::int32_t partitions = 1,
                    const SettingValues& config = {});
  Offset produce(const std::string& topic, std::string value, std::int32_t partition = 0);
  std::vector<std::string> read_all(const std::string& topic, std::int32_t partition = 0);
  NodeId leader_of(const std::string& topic, std::int32_t partition);
  // A program of the caller's own, on the machine "client".
  void run(Program program);

  // These take effect at once. The node starts again after `down_for`.
  void crash(NodeId id, Duration down_for = std::chrono::seconds{1});
  void power_loss(NodeId id, Duration down_for = std::chrono::seconds{1});
  void stop(NodeId id, Duration down_for = std::chrono::seconds{1});

  // The settings with bootstrap.servers added.
  SettingValues client_config(SettingValues config = {}) const;

  World& world() { return world_; }
  History& history() { return history_; }
  Triggers& triggers() { return triggers_; }
  std::deque<Actor>& nodes() { return nodes_; }
  Actor& node(NodeId id) { return nodes_.at(static_cast<std::size_t>(id.value - 1)); }

  // Adds a sentence to the story.
  void note(std::string text) { history_.events.push_back({world_.now(), std::move(text)}); }

 private:
  void run_broker(const Env& env, Actor& self, const BrokerSettings& settings);
  void release_after(Duration delay, NodeId id);

  History history_;
  Triggers triggers_;
  World world_;
  std::deque<Actor> nodes_;
};

// What a node of a cluster is told. `given` may not name what is_set_by_simulator().
Result<LoadedSettings> load_node_settings(NodeId id, std::vector<SettingAssignment> given);
bool is_set_by_simulator(std::string_view broker_setting);

}  // namespace reprise::sim
