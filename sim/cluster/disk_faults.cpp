#include <utility>

#include <fmt/format.h>

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/spell.hpp"

namespace reprise::sim {
namespace {

struct Ailment {
  DiskTrouble trouble;
  std::string words;
};

Ailment errors_of(const Fault& fault) {
  using enum DiskOperation;
  DiskTrouble trouble{.one_in = static_cast<std::uint64_t>(fault.one_in)};
  std::vector<std::string_view> kinds;
  if (fault.failing.writes) {
    trouble.failing.insert({write, truncate, make_directory, rename, remove});
    kinds.emplace_back("writes");
  }
  if (fault.failing.syncs) {
    trouble.failing.insert({sync, sync_directory});
    kinds.emplace_back("syncs");
  }
  if (fault.failing.reads) {
    trouble.failing.insert(read);
    kinds.emplace_back("reads");
  }
  const std::string share = fault.one_in == 1 ? "all" : fmt::format("one in {}", fault.one_in);
  return {std::move(trouble), fmt::format("fails {} of its {}", share, fmt::join(kinds, " and "))};
}

Ailment ailment_of(const Fault& fault) {
  if (fault.kind == FaultKind::slow_disk) {
    const Duration delay = fault.delay.value_or(std::chrono::milliseconds{200});
    return {{.delay = delay}, fmt::format("takes about {} for a sync", in_words(delay))};
  }
  if (fault.kind == FaultKind::disk_full) {
    return {{.free_bytes = fault.free_bytes},
            fault.free_bytes == 0 ? "is full" : fmt::format("has {} bytes left", fault.free_bytes)};
  }
  return errors_of(fault);
}

}  // namespace

Remedy strike_disks(Cluster& cluster, const Spell& spell) {
  const Ailment ailment = ailment_of(spell.fault);
  std::vector<Remedy> remedies;
  for (Actor* node : spell.struck) {
    const std::string disk = "the disk of " + node->name();
    cluster.note(fmt::format("{} {}", disk, ailment.words));
    Remedy remedy = node->machine().drive().afflict(ailment.trouble);
    remedies.push_back(all_of(cluster, {std::move(remedy)}, disk + " recovers"));
  }
  return all_of(cluster, std::move(remedies), "");
}

}  // namespace reprise::sim
