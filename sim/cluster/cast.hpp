#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/cluster/actor.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

class Cluster;

struct Clients {
  std::deque<Actor> producers;
  std::deque<Actor> consumers;
  std::deque<Actor> pipelines;
  std::deque<Actor> auditors;
  std::deque<Actor> apps;
};

using Actors = std::vector<Actor*>;

// Who is who at this moment.
struct Cast {
  Cluster& cluster;
  Clients& clients;
  Actor* event_node = nullptr;

  // Nobody, if no node has that role at present.
  Actors resolve(const Target& target) const;
  // Each actor once. Nothing, if one of the targets is nobody.
  std::optional<Actors> resolve_all(std::span<const Target> targets) const;
};

Actors without(Actors actors, const Actors& unwanted);
Machines machines_of(const Actors& actors);

}  // namespace reprise::sim
