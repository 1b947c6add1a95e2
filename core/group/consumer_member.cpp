#include "core/group/consumer_member.hpp"

#include <algorithm>

namespace reprise {
namespace {

bool may_still_consume(const Grants& revoked, const std::optional<PartitionSet>& owned) {
  return std::ranges::any_of(
      revoked, [&](const auto& grant) { return !owned || owned->contains(grant.first); });
}

}  // namespace

void MemberProfile::subscribe(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  topics = std::move(names);
}

std::size_t MemberProfile::size() const {
  std::size_t bytes = 0;
  for (const std::string& topic : topics) bytes += topic.size();
  if (!classic) return bytes;
  for (const auto& [name, metadata] : classic->protocols) bytes += name.size() + metadata.size();
  return bytes;
}

PartitionSet partitions_of(const Grants& grants) {
  PartitionSet partitions;
  for (const auto& [partition, epoch] : grants) partitions.insert(partitions.end(), partition);
  return partitions;
}

std::optional<std::int32_t> Holdings::epoch_of(const PartitionId& partition) const {
  for (const Grants* grants : {&assigned, &revoked}) {
    if (const auto grant = grants->find(partition); grant != grants->end()) return grant->second;
  }
  return std::nullopt;
}

Holdings reconcile(const Holdings& holdings, const std::optional<PartitionSet>& owned,
                   const PartitionSet& target, std::int32_t target_epoch,
                   const PartitionOwners& owners) {
  if (may_still_consume(holdings.revoked, owned)) return holdings;

  Holdings next{.epoch = holdings.epoch, .previous_epoch = holdings.epoch};
  for (const auto& grant : holdings.assigned) {
    (target.contains(grant.first) ? next.assigned : next.revoked).insert(grant);
  }
  if (may_still_consume(next.revoked, owned)) {
    next.state = Holdings::State::revoking;
    return next;
  }

  next.revoked.clear();
  next.epoch = target_epoch;
  for (const PartitionId& partition : target) {
    if (owners.contains(partition) && !holdings.epoch_of(partition)) {
      next.state = Holdings::State::waiting;
    } else {
      next.assigned.emplace(partition, target_epoch);
    }
  }
  const bool has_moved = next.epoch != holdings.epoch || next.state != holdings.state ||
                         next.assigned != holdings.assigned;
  return has_moved ? next : holdings;
}

}  // namespace reprise
