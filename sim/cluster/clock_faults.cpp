#include <utility>

#include <fmt/core.h>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/spell.hpp"

namespace reprise::sim {
namespace {

Skew skew_of(const Fault& fault) {
  if (fault.kind == FaultKind::clock_skew) return {fault.rate, fault.offset.value_or(Duration{})};
  return {.offset = fault.offset.value_or(-std::chrono::minutes{10})};
}

void tell_skew(Cluster& cluster, const Skew& skew, const Actor& actor) {
  if (skew.rate != 1) {
    cluster.note(
        fmt::format("the clocks of {} run at {} times their speed", actor.name(), skew.rate));
  }
  if (skew.offset != Duration{}) {
    cluster.note(fmt::format("the wall clock of {} jumps {} by {}", actor.name(),
                             skew.offset < Duration{} ? "back" : "ahead",
                             in_words(std::chrono::abs(skew.offset))));
  }
}

}  // namespace

Remedy strike_clocks(Cluster& cluster, const Spell& spell) {
  const Skew skew = skew_of(spell.fault);
  std::vector<Remedy> remedies;
  for (Actor* actor : spell.struck) {
    tell_skew(cluster, skew, *actor);
    remedies.push_back(actor->machine().clock().skew(skew));
  }
  const char* subject = skew.rate == 1 ? "the wall clock" : "the pace of the clocks";
  return all_of(cluster, std::move(remedies),
                fmt::format("{} of {} is set right again", subject, names_of(spell.struck)));
}

}  // namespace reprise::sim
