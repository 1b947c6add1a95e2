#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/operator.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

struct Clients {
  std::deque<Actor> producers;
  std::deque<Actor> consumers;
  std::deque<Actor> auditors;
};

// Brings about a plan's faults, each at its time or on its event, and ends them.
class Nemesis {
 public:
  Nemesis(Cluster& cluster, Clients& clients, Operator& hands, const Plan& plan);

  // Ends the faults that are in force, and starts no more.
  void heal();
  // Writes the present calm into the history.
  void end_calm();

  std::int64_t faults_fired() const { return fired_; }

 private:
  void schedule(const Fault& fault);
  void strike(const Fault& fault);
  void take_down(const Fault& fault, Actor& actor);
  void disturb_links(const Fault& fault, Actor& actor, Duration length);
  void lift(std::int64_t serial);
  std::vector<Actor*> resolve(const Target& target);

  Cluster& cluster_;
  World& world_;
  Clients& clients_;
  Operator& operator_;
  const Duration duration_;
  std::map<std::int64_t, std::vector<Actor*>> in_force_;  // With those whom each holds down.
  std::int64_t fired_ = 0;
  Time calm_since_{};
  bool healed_ = false;
};

}  // namespace reprise::sim
