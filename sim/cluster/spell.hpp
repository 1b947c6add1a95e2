// A fault as it came to pass, and the means to bring about each family of them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/check/history.hpp"
#include "sim/cluster/cast.hpp"
#include "sim/cluster/plan.hpp"

namespace reprise::sim {

struct Spell {
  Fault fault;
  Actors struck;               // Its target; for isolate and partition, the whole first side.
  Actors others;               // The other ends of its links. Empty: everybody.
  std::vector<Actors> groups;  // Of a partition.
  Time from{};
  std::optional<Time> until;     // Empty while it is in force.
  std::size_t place = 0;         // Among the plan's faults.
  std::optional<Time> fired_at;  // One of requests fires with its first catch.
};

// Each of these brings a spell about and tells the story of it, as does the Remedy of its end.
Remedy strike_processes(Cluster& cluster, const Spell& spell);
Remedy strike_links(Cluster& cluster, const Spell& spell);
Remedy strike_disks(Cluster& cluster, const Spell& spell);
Remedy strike_clocks(Cluster& cluster, const Spell& spell);

// A fault of requests lies in wait, and may be over before its time.
struct Ambush {
  Time latest_release{};
  std::function<void()> on_first_catch;
  std::function<void()> on_spent;
};
Remedy strike_requests(Cluster& cluster, const Spell& spell, Ambush ambush);

// Narrows a `corrupt` fault down to one log that the node holds. False if it holds no such records.
bool choose_log(Fault& fault, Actor& node, Random& random);
void harm_a_file(Cluster& cluster, const Fault& fault, Actor& node);

// Applies the remedies, and adds the sentence to the story.
Remedy all_of(Cluster& cluster, std::vector<Remedy> remedies, std::string sentence);
// "broker 1, broker 2 and producer 0"
std::string names_of(const Actors& actors);
// "200ms", "1.5s"
std::string in_words(Duration duration);

}  // namespace reprise::sim
