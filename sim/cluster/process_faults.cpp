#include <utility>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/spell.hpp"

namespace reprise::sim {
namespace {

void take_down(Cluster& cluster, const Fault& fault, Actor& actor) {
  switch (fault.kind) {
    case FaultKind::power_loss:
      cluster.note(actor.name() + " loses power");
      return actor.power_loss();
    case FaultKind::stop:
      cluster.note(actor.name() + " is told to stop");
      return actor.stop();
    case FaultKind::wipe:
      cluster.note(actor.name() + " crashes, and its disk is replaced by an empty one");
      actor.crash();
      return actor.machine().drive().wipe();
    default:
      cluster.note(actor.name() + " crashes");
      actor.crash();
      if (fault.kind == FaultKind::corrupt) harm_a_file(cluster, fault, actor);
  }
}

}  // namespace

Remedy strike_processes(Cluster& cluster, const Spell& spell) {
  std::vector<Remedy> remedies;
  for (Actor* actor : spell.struck) {
    if (spell.fault.kind == FaultKind::pause) {
      cluster.note(actor->name() + " is frozen");
      remedies.push_back(all_of(cluster, {actor->machine().pause()}, actor->name() + " thaws"));
    } else {
      take_down(cluster, spell.fault, *actor);
      remedies.emplace_back([actor] { actor->release(); });
    }
  }
  return all_of(cluster, std::move(remedies), "");
}

}  // namespace reprise::sim
