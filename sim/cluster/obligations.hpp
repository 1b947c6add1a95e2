#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/cluster/nemesis.hpp"

namespace reprise::sim {

// How long the nodes' timeouts may keep a partition from taking writes, once enough of them are
// healthy: an election, a lease, an ISR that shrinks, and a follower that gives up on a connection.
Time failover_time(const Plan& plan);

// Writes into the history when the cluster owes each producer its service, whatever faults are in
// force: while a majority of the voters and enough replicas of each partition of its topic are
// healthy, and can talk to each other and to the producer. A group is owed likewise, if one of
// its members is, its coordinator can be had too, and the other members are owed or gone.
class Obligations {
 public:
  Obligations(Cluster& cluster, const Nemesis& nemesis, Clients& clients, const Plan& plan);

  // Once the clients have been started.
  void enrol_members();
  void review(const std::vector<const Spell*>& in_force);
  // Each fault that begins or ends may set off a failover of its own.
  void end_all();

 private:
  // The nodes, as one producer finds them.
  struct Company {
    std::vector<NodeId> healthy;
    // Neither healthy nor gone. Nobody is bound to depose those, and they may hold everybody up.
    std::vector<NodeId> ailing;
  };

  struct Creditor {
    Time bound{};
    std::optional<Time> owed_since;
  };

  struct Member {
    Actor& actor;
    std::vector<std::string> topics;  // All that it needs, the internal ones too.
  };

  struct Collective {
    std::vector<Member> members;
    Creditor creditor;
  };

  void enrol(Actor& actor, const ConsumerPlan& plan, std::vector<std::string> topics);
  bool is_owed_to(const Collective& group, const std::vector<const Spell*>& in_force) const;
  std::vector<NodeId> healthy_for(const Actor& producer) const;
  Company company_of(const Actor& producer, const std::vector<const Spell*>& in_force) const;
  bool can_serve(const Company& company, const std::string& topic) const;
  bool can_elect(const PartitionId& partition, const PartitionState& state,
                 const std::vector<NodeId>& healthy) const;
  void end(std::size_t producer);
  void end(const std::string& group, Creditor& creditor);

  Cluster& cluster_;
  const Nemesis& nemesis_;
  Clients& clients_;
  const Plan& plan_;
  std::vector<Creditor> creditors_;
  std::map<std::string, Collective> groups_;
};

}  // namespace reprise::sim
