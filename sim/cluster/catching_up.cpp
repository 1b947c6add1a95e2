#include "sim/cluster/catching_up.hpp"

#include <map>
#include <set>

#include <fmt/core.h>

#include "net/client/persist.hpp"
#include "sim/cluster/group_offsets.hpp"

namespace reprise::sim {
namespace {

using LogEndsByName = std::map<TopicPartition, Offset>;

Error still(std::string what) {
  return {ErrorCode::request_timed_out, std::move(what)};
}

// Adds the ends that it has reached.
Result<void> confirm_caught_up(client::Admin& admin, Cluster& cluster, const Subscription& group,
                               LogEndsByName& ends) {
  const client::TopicLayout layout = TRY(admin.describe_topic(group.topic));
  const TopicKey topic{group.topic, layout.id};
  const Result<void> noted =
      note_group_offsets(admin, cluster, group.group, topic, layout.partitions());
  if (!noted) {
    return still(fmt::format("{} has no stable offsets: {}", group.party(), noted.error().message));
  }
  History& history = cluster.history();
  for (std::int32_t index = 0; index < layout.partitions(); ++index) {
    const TopicPartition partition{group.topic, index};
    const Offset end = ends[partition] = TRY(stable_end(admin, partition));
    const Offset reached = history.furthest_offset(history.log(topic, index).groups[group.group]);
    if (reached >= end) continue;
    return still(fmt::format("{} is stuck at offset {} of {}, which ends at {}", group.party(),
                             reached, to_string(partition), end));
  }
  return {};
}

}  // namespace

Result<Offset> stable_end(client::Admin& admin, const TopicPartition& partition) {
  const Offset stable = TRY(admin.latest_offset(partition, wire::Isolation::read_committed));
  const Offset end = TRY(admin.latest_offset(partition));
  if (stable == end) return end;
  return still(fmt::format("a transaction stays open at offset {} of {}, which ends at {}", stable,
                           to_string(partition), end));
}

Result<Offset> await_stable(const Env& env, client::Admin& admin, const TopicPartition& partition,
                            Instant deadline) {
  return client::persist(env, deadline, [&] { return stable_end(admin, partition); });
}

Result<void> await_groups(const Env& env, client::Admin& admin, Cluster& cluster,
                          Instant deadline) {
  return client::persist(env, deadline, [&]() -> Result<void> {
    LogEndsByName ends;
    std::set<std::pair<std::string, std::string>> asked;
    for (const Subscription& member : cluster.history().subscriptions) {
      if (member.group.empty() || !asked.emplace(member.group, member.topic).second) continue;
      TRY(confirm_caught_up(admin, cluster, member, ends));
    }
    // A pipeline may meanwhile have written to what another group reads.
    for (const auto& [partition, end] : ends) {
      if (TRY(admin.latest_offset(partition)) > end) return still(to_string(partition) + " grows");
    }
    return {};
  });
}

}  // namespace reprise::sim
