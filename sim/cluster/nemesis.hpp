#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/operator.hpp"
#include "sim/cluster/plan.hpp"
#include "sim/cluster/spell.hpp"

namespace reprise::sim {

// Brings about a plan's faults, each at its time or on its event, and ends them.
class Nemesis {
 public:
  // Before the world has advanced. The plan outlives it.
  Nemesis(Cluster& cluster, Clients& clients, Operator& hands, const Plan& plan);

  // One more, which may outlast the plan's duration.
  void add(Fault fault);
  // Ends the faults that are in force, and drops those that were still to come.
  void heal();
  // Writes the present calm into the history.
  void end_calm();

  // Not those that were skipped, that still wait for a target, or that have caught no request.
  std::vector<Strike> strikes() const;
  // In the order in which they began.
  const std::deque<Spell>& spells() const { return spells_; }
  // Whether it is down or stopping, or struck by anything but a fault that can_talk() tells of.
  bool is_impaired(const Actor& actor) const;
  // Whether the links between them are neither cut nor slowed, either way.
  bool can_talk(const Actor& one, const Actor& other) const;

  // Called after each spell has begun or ended.
  std::function<void()> on_change;

 private:
  // A fault is known by its place: among the plan's, and then among those that were added.
  const Fault& fault_at(std::size_t place) const;
  Time latest_end(std::size_t place) const;
  void schedule(std::size_t place);
  void strike(std::size_t place, Actor* event_node);
  std::optional<Spell> aim(std::size_t place, const Cast& cast);
  void begin(Spell spell);
  Remedy bring_about(std::size_t index);
  void start_late_broker(Actor& broker);
  void lift(std::size_t index);

  Cluster& cluster_;
  World& world_;
  Clients& clients_;
  Operator& operator_;
  const Plan& plan_;
  RandomStream random_;
  std::deque<Spell> spells_;
  std::map<std::size_t, Remedy> in_force_;  // By their places in `spells_`.
  Actors late_brokers_;
  Time calm_since_{};
  std::deque<Fault> added_;
  std::size_t dropped_ = 0;  // No fault before this place strikes any more.
};

}  // namespace reprise::sim
