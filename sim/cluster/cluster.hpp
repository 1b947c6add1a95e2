// Whole nodes in a simulated world, and the means to tell a story about them:
//
//   sim::Cluster cluster{{.brokers = 3, .seed = 1}};
//   cluster.create_topic("orders");
//   cluster.produce("orders", "a");
//   cluster.power_loss(cluster.leader_of("orders", 0));
//   EXPECT_THAT(cluster.read_all("orders"), ElementsAre("a"));
#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/check/history.hpp"
#include "sim/cluster/actor.hpp"
#include "sim/cluster/lookout.hpp"
#include "sim/cluster/shape.hpp"
#include "sim/cluster/triggers.hpp"
#include "sim/cluster/wounds.hpp"

namespace reprise::sim {

// The shape is as in a Plan.
struct ClusterOptions {
  int brokers = 1;
  int controllers = 0;
  std::optional<int> voters;
  int racks = 0;
  int late = 0;  // The last so many brokers wait for start().
  std::uint64_t seed = 1;
  SettingValues config;  // Of every node.
  Safeguards safeguards;
  bool rare_turns = true;
  std::function<void(const LogLine&)> log;
  std::vector<Address> outside_addresses;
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
  // Until every node has joined, every ISR is whole, and every voter votes.
  void await_whole();
  // A program of the caller's own, on the machine "client".
  void run(Program program);

  // Like await_whole(), but returns what is still amiss after `limit`.
  std::optional<std::string> wait_until_whole(Duration limit);

  // These take effect at once. The node starts again after `down_for`.
  void crash(NodeId id, Duration down_for = std::chrono::seconds{1});
  void power_loss(NodeId id, Duration down_for = std::chrono::seconds{1});
  void stop(NodeId id, Duration down_for = std::chrono::seconds{1});
  // A broker that is late.
  void start(NodeId id) { node(id).release(); }

  // The newest metadata that any node has had, and what it says. These ask nobody.
  const Image& image();
  std::vector<TopicPlan> present_topics();
  std::optional<NodeId> current_leader(const TopicPartition& partition);
  std::vector<NodeId> current_followers(const TopicPartition& partition);  // Ascending.
  std::optional<NodeId> current_controller() const { return lookout_.controller(); }
  // Whether the name means this topic to every broker that serves.
  bool all_know(const TopicKey& topic);

  // Whether the settings promise to survive this, after what has happened so far.
  bool may_strike(const Fault& fault, const std::vector<Actor*>& victims);
  void on_fault_begun(const Fault& fault, const std::vector<Actor*>& victims);
  void on_fault_ended(const Fault& fault, const std::vector<Actor*>& victims);
  // Catches up with what the nodes know by now.
  void look();

  // The settings with bootstrap.servers added, and a login if one is needed.
  SettingValues client_config(SettingValues config = {}) const;

  World& world() { return world_; }
  History& history() { return history_; }
  Triggers& triggers() { return triggers_; }
  const Shape& shape() const { return shape_; }
  const Lookout& lookout() const { return lookout_; }
  std::deque<Actor>& nodes() { return nodes_; }
  Actor& node(NodeId id) { return nodes_.at(static_cast<std::size_t>(id.value - 1)); }
  // Those of the actors that are nodes.
  std::vector<NodeId> ids_of(const std::vector<Actor*>& actors);

  // Adds a sentence to the story.
  void note(std::string text, Event::Role role = Event::Role::fault) {
    history_.events.push_back({world_.now(), std::move(text), "", role});
  }

 private:
  struct DiskFaults {
    int in_force = 0;
    int slowing = 0;
    Time slow_until{};  // What was begun on a slow disk may take this long.
    bool met = false;   // Since the node last began to open its folder.
  };

  void add_node(NodeId id, const ClusterOptions& options);
  void keep_node(const Env& env, Actor& self, const BrokerSettings& settings);
  bool play_node(const Env& env, Actor& self, const BrokerSettings& settings);
  void hear(std::string_view machine, const Fact& fact);
  bool would_notice_rot(NodeId id, const Fault& fault);
  void release_after(Duration delay, NodeId id);

  const Shape shape_;
  History history_;
  Triggers triggers_;
  Lookout lookout_{shape_, history_};
  Wounds wounds_{shape_, lookout_};
  std::map<std::string, NodeId, std::less<>> ids_by_machine_;
  std::map<NodeId, DiskFaults> disk_faults_;
  std::set<NodeId> started_;
  SettingValues client_login_;
  World world_;
  std::deque<Actor> nodes_;
};

}  // namespace reprise::sim
