// Several Quorums in a world. On each runs the simplest user there is: it keeps the entries in a
// list. The rig checks all along that the lists agree, and that no epoch has two leaders.
#pragma once

#include <map>
#include <set>

#include "core/env/scope.hpp"
#include "core/quorum/quorum.hpp"
#include "sim/world/world.hpp"

namespace reprise {

class Rig {
 public:
  using Job = std::function<void(const Env&, Quorum&)>;

  struct Node {
    sim::Machine* machine = nullptr;
    QuorumSettings settings;
    // These are of the running process.
    Quorum* quorum = nullptr;
    DataFolder* folder = nullptr;
    std::function<void(Job)> spawn;
    std::vector<Bytes> applied;
    // Why the latest process has ended by itself.
    Result<void> outcome;
  };

  // Nodes 1 to `voters` are the listed voters, and any others are brokers. Nothing is started.
  // QUORUM_LOG=1 prints what they log.
  explicit Rig(int voters, sim::WorldOptions options = {});
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() { world.stop(); }

  static Address address_of(int id) { return {fmt::format("node-{}", id), 9093}; }
  static FolderSettings folder_of(int id) { return {"data", {id}, 4096, std::chrono::seconds{5}}; }

  Node& node(int id);
  Quorum& quorum(int id) { return *node(id).quorum; }
  sim::Machine& machine(int id) { return *node(id).machine; }
  // A controller that is not among the listed voters.
  void make_spare(int id);

  void start(int id);
  void start(std::initializer_list<int> ids);
  void wipe(int id);
  sim::Remedy cut(const std::vector<int>& some, const std::vector<int>& others,
                  bool one_way = false);

  // The established leader of the latest epoch, or 0.
  int leader() const;
  bool votes(int id) { return node(id).quorum != nullptr && quorum(id).votes(); }
  // Whether it has applied all that any node has.
  bool is_level(int id) { return node(id).quorum != nullptr && node(id).applied == agreed; }

  // These advance the world.
  bool soon(const std::function<bool()>& holds, Duration limit = std::chrono::seconds{20});
  int await_leader(int other_than = 0);
  void run(int id, const Job& job);
  // Through whoever leads, until it is acknowledged.
  bool write(const std::string& entry);
  Result<QuorumDescription> describe(int through);
  Voter identity_of(int id);
  Result<void> add_voter(int through, const Voter& voter);
  Result<void> remove_voter(int through, const Voter& voter);

  // Does not wait.
  void propose(int id, const std::string& entry);

  std::vector<Bytes> agreed;
  std::vector<Bytes> acknowledged;
  Uuid cluster_id;
  std::vector<std::string> anomalies;
  // The machines whose logs the simulator takes to be damaged.
  std::set<std::string> damaged_machines;
  sim::World world;

 private:
  sim::WorldOptions with_eyes(sim::WorldOptions options);
  Result<void> live(const Env& env, int id);
  Result<void> apply_all(const Env& env, Node& node);
  void compare(const Node& node);

  int voters_;
  std::map<int, Node> nodes_;
  std::set<LeaderEpoch> led_;
};

}  // namespace reprise
