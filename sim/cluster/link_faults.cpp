#include <utility>

#include <fmt/core.h>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/spell.hpp"

namespace reprise::sim {
namespace {

// Followers fetch from where clients do. Controllers listen elsewhere.
constexpr std::uint16_t replication_port = 9092;

std::string links_of(const Spell& spell) {
  const std::string with = spell.others.empty() ? "" : " with " + names_of(spell.others);
  return fmt::format("the connections of {}{}", names_of(spell.struck), with);
}

std::string slowness_of(const Hindrance& hindrance) {
  std::string words;
  if (hindrance.delay > Duration{}) words = "delayed by " + in_words(hindrance.delay);
  if (!hindrance.bandwidth) return words.empty() ? "not slowed at all" : words;
  return fmt::format("{}{}limited to {} bytes a second", words, words.empty() ? "" : " and ",
                     *hindrance.bandwidth);
}

Remedy isolate(Cluster& cluster, const Spell& spell) {
  const std::string names = names_of(spell.struck);
  const char* verb = spell.struck.size() == 1 ? "is" : "are";
  cluster.note(fmt::format("{} {} {}", names, verb,
                           spell.fault.one_way ? "no longer heard by anybody else" : "cut off"));
  const Machines side = machines_of(spell.struck);
  Remedy remedy = cluster.world().network().hinder(
      {.from = side, .to = side.others(), .one_way = spell.fault.one_way, .cuts = true});
  return all_of(cluster, {std::move(remedy)}, fmt::format("{} {} back in touch", names, verb));
}

// Whoever is in both groups goes on talking to both.
Remedy separate(Cluster& cluster, const Actors& earlier, const Actors& later, bool one_way) {
  const Actors one = without(earlier, later);
  const Actors other = without(later, earlier);
  if (one.empty() || other.empty()) return [] {};
  cluster.note(one_way
                   ? fmt::format("nothing from {} reaches {}", names_of(one), names_of(other))
                   : fmt::format("the network splits {} from {}", names_of(one), names_of(other)));
  return cluster.world().network().hinder(
      {.from = machines_of(one), .to = machines_of(other), .one_way = one_way, .cuts = true});
}

Remedy split(Cluster& cluster, const Spell& spell) {
  std::vector<Remedy> remedies;
  for (auto earlier = spell.groups.begin(); earlier != spell.groups.end(); ++earlier) {
    for (auto later = earlier + 1; later != spell.groups.end(); ++later) {
      remedies.push_back(separate(cluster, *earlier, *later, spell.fault.one_way));
    }
  }
  return all_of(cluster, std::move(remedies), "the split in the network heals");
}

Remedy lag(Cluster& cluster, const Spell& spell) {
  const Fault& fault = spell.fault;
  std::vector<Remedy> remedies;
  for (Actor* follower : spell.struck) {
    const Machines from = machines_of({follower});
    const Hindrance hindrance{
        .from = from,
        .to = spell.others.empty() ? from.others() : machines_of(spell.others),
        .port = replication_port,
        .cuts = !fault.delay && !fault.bandwidth,
        .delay = fault.delay.value_or(Duration{}),
        .bandwidth = fault.bandwidth};
    cluster.note(fmt::format("{} falls behind: its fetches are {}", follower->name(),
                             hindrance.cuts ? "held back" : slowness_of(hindrance)));
    remedies.push_back(cluster.world().network().hinder(hindrance));
  }
  return all_of(cluster, std::move(remedies), names_of(spell.struck) + " may catch up");
}

Remedy slow_down(Cluster& cluster, const Spell& spell) {
  const Fault& fault = spell.fault;
  const Duration usual_delay = std::chrono::milliseconds{fault.bandwidth ? 0 : 200};
  const Hindrance hindrance{
      .from = machines_of(spell.struck),
      .to = spell.others.empty() ? Machines{.all_but = true} : machines_of(spell.others),
      .delay = fault.delay.value_or(usual_delay),
      .bandwidth = fault.bandwidth};
  cluster.note(fmt::format("{} are {}", links_of(spell), slowness_of(hindrance)));
  return all_of(cluster, {cluster.world().network().hinder(hindrance)},
                links_of(spell) + " are fast again");
}

Remedy reset_links(Cluster& cluster, const Spell& spell) {
  cluster.note(links_of(spell) + " are reset");
  Fabric& network = cluster.world().network();
  for (const Actor* one : spell.struck) {
    if (spell.others.empty()) network.reset(one->machine().name());
    for (const Actor* other : spell.others) {
      network.reset(one->machine().name(), other->machine().name());
    }
  }
  return [] {};
}

}  // namespace

Remedy strike_links(Cluster& cluster, const Spell& spell) {
  switch (spell.fault.kind) {
    case FaultKind::isolate:
      return isolate(cluster, spell);
    case FaultKind::partition:
      return split(cluster, spell);
    case FaultKind::lag:
      return lag(cluster, spell);
    case FaultKind::slow_network:
      return slow_down(cluster, spell);
    default:
      return reset_links(cluster, spell);
  }
}

}  // namespace reprise::sim
