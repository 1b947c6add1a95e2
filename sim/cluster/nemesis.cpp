#include "sim/cluster/nemesis.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace reprise::sim {

Nemesis::Nemesis(Cluster& cluster, Clients& clients, Operator& hands, const Plan& plan)
    : cluster_(cluster),
      world_(cluster.world()),
      clients_(clients),
      operator_(hands),
      duration_(plan.duration) {
  for (const Fault& fault : plan.faults) {
    if (fault.at == Duration::zero()) {
      schedule(fault);  // In time for the nodes' first start.
    } else {
      world_.after(fault.at, [this, &fault] { schedule(fault); });
    }
  }
}

void Nemesis::schedule(const Fault& fault) {
  const auto strike_soon = [this, &fault] {
    world_.after(fault.after, [this, &fault] { strike(fault); });
  };
  if (fault.on) {
    cluster_.triggers().arm(*fault.on, strike_soon);
  } else {
    strike_soon();
  }
}

void Nemesis::strike(const Fault& fault) {
  if (healed_) return;
  const std::int64_t serial = ++fired_;
  world_.record("fault", static_cast<int>(fault.kind));
  end_calm();
  if (is_operators(fault.kind)) return operator_.submit(fault);

  const Duration time_left = duration_ - world_.now();
  const Duration length = std::min(fault.length.value_or(time_left), time_left);
  std::vector<Actor*>& held = in_force_[serial];
  for (Actor* actor : resolve(fault.target)) {
    if (takes_down(fault.kind)) {
      take_down(fault, *actor);
      held.push_back(actor);
    } else {
      disturb_links(fault, *actor, length);
    }
  }
  world_.after(lasts(fault.kind) ? length : Duration{}, [this, serial] { lift(serial); });
}

void Nemesis::take_down(const Fault& fault, Actor& actor) {
  if (fault.kind == FaultKind::crash) {
    cluster_.note(actor.name() + " crashes");
    actor.crash();
  } else if (fault.kind == FaultKind::power_loss) {
    cluster_.note(actor.name() + " loses power");
    actor.power_loss();
  } else {
    cluster_.note(actor.name() + " is told to stop");
    actor.stop();
  }
}

void Nemesis::disturb_links(const Fault& fault, Actor& actor, Duration length) {
  const bool resets = fault.kind == FaultKind::reset;
  const std::string fate =
      resets ? "are reset"
             : fmt::format("stall for {:.3f}s", std::chrono::duration<double>{length}.count());
  const std::string& one = actor.machine().name();
  if (fault.with.empty()) {
    cluster_.note(fmt::format("the connections of {} {}", actor.name(), fate));
    return resets ? world_.network().reset(one) : world_.network().stall(one, length);
  }
  for (const Target& target : fault.with) {
    for (Actor* peer : resolve(target)) {
      cluster_.note(
          fmt::format("the connections of {} with {} {}", actor.name(), peer->name(), fate));
      const std::string& other = peer->machine().name();
      resets ? world_.network().reset(one, other) : world_.network().stall(one, other, length);
    }
  }
}

void Nemesis::lift(std::int64_t serial) {
  const auto fault = in_force_.extract(serial);
  if (fault.empty()) return;
  for (Actor* actor : fault.mapped()) actor->release();
  calm_since_ = world_.now();
}

void Nemesis::heal() {
  healed_ = true;
  while (!in_force_.empty()) lift(in_force_.begin()->first);
}

void Nemesis::end_calm() {
  if (in_force_.empty()) cluster_.history().calms.push_back({calm_since_, world_.now()});
  calm_since_ = world_.now();
}

std::vector<Actor*> Nemesis::resolve(const Target& target) {
  const auto index = static_cast<std::size_t>(target.number);
  switch (target.kind) {
    case Target::Kind::producer:
      return {&clients_.producers.at(index)};
    case Target::Kind::consumer:
      return {&clients_.consumers.at(index)};
    case Target::Kind::broker:
      return {&cluster_.node(NodeId{static_cast<std::int32_t>(target.number)})};
    case Target::Kind::leader:
    case Target::Kind::controller:
      invariant(cluster_.nodes().size() == 1, "the only node leads everything");
      return {&cluster_.nodes().front()};
    case Target::Kind::all:
      break;
  }
  std::vector<Actor*> all;
  for (Actor& node : cluster_.nodes()) all.push_back(&node);
  return all;
}

}  // namespace reprise::sim
