// Who may commit and fetch a consumer group's offsets.
#include "core/group/consumer_group.hpp"

namespace reprise {
namespace {

Error wrong_epoch(const ConsumerMember& member, std::int32_t claimed) {
  return fail(member.is_classic() ? ErrorCode::illegal_generation : ErrorCode::stale_member_epoch,
              "the member is in epoch {}, not {}", member.holdings.epoch, claimed);
}

// A producer may send offsets to its transaction with the group's id alone.
bool names_no_member(const CommitClaim& committer) {
  const MemberClaim& claim = committer.claim;
  return claim.generation == -1 && claim.member_id.empty() && !claim.instance_id;
}

}  // namespace

// A heartbeat can raise the epoch while a commit is on its way. So an older epoch will do for a
// partition that the member has had ever since.
//
// In its current epoch a member may commit for any partition, but for one that a later epoch has
// given to another. A member that has to revoke twice in a row is that far behind.
Result<void> ConsumerGroup::check_commit(const CommitClaim& committer,
                                         std::span<const PartitionId> partitions, Instant /*now*/) {
  const std::int32_t claimed = committer.claim.generation;
  if (claimed < 0 && is_empty()) return {};
  if (committer.is_transactional && names_no_member(committer)) return {};

  const ConsumerMember& member = *TRY(identify(committer.claim.member_id, std::nullopt));
  if (!committer.is_transactional && !member.is_classic() && !committer.knows_epochs) {
    return Error{ErrorCode::unsupported_version,
                 "members of the consumer protocol commit with version 9 or later"};
  }
  if (claimed > member.holdings.epoch) return wrong_epoch(member, claimed);

  for (const PartitionId& partition : partitions) {
    const auto owner = roster_.owners().find(partition);
    const bool is_owned = owner != roster_.owners().end();
    if (is_owned && owner->second.epoch > claimed) return wrong_epoch(member, claimed);
    if (claimed < member.holdings.epoch && !member.holdings.epoch_of(partition)) {
      return wrong_epoch(member, claimed);
    }
  }
  if (claimed < member.holdings.epoch) {
    host().probes.reached("a commit from an older epoch is good");
  }
  return {};
}

Result<void> ConsumerGroup::check_fetch(const std::optional<std::string>& member_id,
                                        std::int32_t epoch) const {
  if (!member_id && epoch < 0) return {};
  const ConsumerMember& member = *TRY(identify(member_id.value_or(""), std::nullopt));
  if (epoch != member.holdings.epoch) return wrong_epoch(member, epoch);
  return {};
}

}  // namespace reprise
