// How a consumer group serves members that speak the classic protocol. None of them leads.
#include <algorithm>

#include "core/group/consumer_embedded.hpp"
#include "core/group/consumer_group.hpp"

namespace reprise {
namespace {

Error unfit_protocol(std::string why) {
  return {ErrorCode::inconsistent_group_protocol, std::move(why)};
}

Error rejoin_now() {
  return {ErrorCode::rebalance_in_progress, "the member has a new assignment to join for"};
}

}  // namespace

Future<Joined> ConsumerGroup::join(Join join, GroupStep& step) {
  Result<Joined> joined = admit_classic(std::move(join), step);
  if (!joined) return Result<Joined>{Joined{.error = joined.code()}};
  return joined;
}

Result<Joined> ConsumerGroup::admit_classic(Join join, GroupStep& step) {
  if (!host().settings.may_upgrade && !host().settings.may_downgrade) {
    return unfit_protocol("group.consumer.migration.policy keeps the two protocols apart");
  }
  ClassicMember& joiner = join.member;
  const bool is_first_join = joiner.id.empty();
  if (is_first_join) joiner.id = to_string(host().random.uuid());
  TRY(check_room(joiner.id, joiner.instance_id));
  TRY(check_protocols(join));
  const Result<EmbeddedSubscription> subscription =
      read_embedded_subscription(joiner.protocols.front().metadata, host().image);
  // Ids that are handed out are not remembered, so one who comes back with one must claim nothing.
  const bool claims_partitions = subscription && !subscription->owned.empty();
  if (is_first_join && !joiner.instance_id && join.can_be_told_its_id && !claims_partitions) {
    return Joined{.error = ErrorCode::member_id_required, .member_id = joiner.id};
  }
  if (!is_first_join && joiner.instance_id) TRY(identify(joiner.id, joiner.instance_id));

  if (!subscription) return unfit_protocol("the member's metadata is not a consumer's");
  const ConsumerMember* known = known_as(joiner.id, joiner.instance_id);
  // Under a new generation it could commit for what has been given to others since it was put out.
  if (known == nullptr && !is_first_join && claims_partitions) {
    host().probes.reached("a classic member comes back with partitions that it has lost");
    return Error{ErrorCode::unknown_member_id, "the member has lost the partitions that it claims"};
  }
  const bool replaces_other_kind = known != nullptr && !known->is_classic();
  if (known != nullptr && !joiner.instance_id) joiner.instance_id = known->profile.instance_id;
  TRY(admit(joiner.id, classic_profile(joiner, *subscription), step));
  catch_up(step);
  advance(joiner.id, subscription->owned, step);

  timers_.cancel_all(joiner.id);
  renew_session(joiner.id, step.now);
  expect(joiner.id, Duty::sync, step.now);
  if (replaces_other_kind && can_go_back()) go_back(is_stable(), step);
  return Joined{.member_id = joiner.id,
                .generation = roster_.member(joiner.id)->holdings.epoch,
                .protocol_type = std::string{consumer_protocol_type},
                .protocol = joiner.protocols.front().name};
}

// The classic members must have a protocol in common, for the day when they are alone again.
Result<void> ConsumerGroup::check_protocols(const Join& join) const {
  if (join.protocol_type != consumer_protocol_type) {
    return unfit_protocol("only consumers can join a consumer group");
  }
  std::set<std::string_view> common;
  for (const GroupProtocol& protocol : join.member.protocols) common.insert(protocol.name);
  for (const auto& [member_id, member] : roster_.members()) {
    if (!member.is_classic()) continue;
    std::set<std::string_view> still_common;
    for (const GroupProtocol& protocol : member.profile.classic->protocols) {
      if (common.contains(protocol.name)) still_common.insert(protocol.name);
    }
    common = std::move(still_common);
  }
  if (common.empty()) return unfit_protocol("the members would have no protocol in common");
  return {};
}

Future<Synced> ConsumerGroup::sync(const Sync& sync, GroupStep& step) {
  const ConsumerMember& member = *TRY(identify_classic(sync.claim));
  const std::string& member_id = sync.claim.member_id;
  const GroupProtocol& protocol = member.profile.classic->protocols.front();
  if ((sync.protocol_type && *sync.protocol_type != consumer_protocol_type) ||
      (sync.protocol && *sync.protocol != protocol.name)) {
    return unfit_protocol("the member did not join with this protocol");
  }

  timers_.cancel(member_id, Duty::sync);
  renew_session(member_id, step.now);
  // One that has to revoke stays behind until it has, and learns here what.
  const Holdings& holdings = member.holdings;
  if (holdings.epoch < roster_.contents().assignment_epoch && holdings.revoked.empty()) {
    expect(member_id, Duty::rebalance, step.now);
    return rejoin_now();
  }
  const PartitionSet assigned = partitions_of(holdings.assigned);
  return Result<Synced>{
      Synced{.protocol_type = sync.protocol_type,
             .protocol = sync.protocol,
             .assignment = write_embedded_assignment(assigned, protocol.metadata, host().image)}};
}

Result<void> ConsumerGroup::heartbeat(const MemberClaim& claim, GroupStep& step) {
  const ConsumerMember& member = *TRY(identify_classic(claim));
  renew_session(claim.member_id, step.now);
  catch_up(step);
  if (!should_rejoin(member)) return {};
  expect(claim.member_id, Duty::rebalance, step.now);
  return rejoin_now();
}

// A rebalance stops the member for a moment, so one that waits is called when all is free.
bool ConsumerGroup::should_rejoin(const ConsumerMember& member) const {
  const Holdings& holdings = member.holdings;
  if (holdings.epoch < roster_.contents().assignment_epoch) return true;
  if (holdings.state != Holdings::State::waiting) return holdings.state != Holdings::State::stable;
  return std::ranges::all_of(member.target, [&](const PartitionId& partition) {
    return holdings.assigned.contains(partition) || !roster_.owners().contains(partition);
  });
}

Result<const ConsumerMember*> ConsumerGroup::identify_classic(const MemberClaim& claim) const {
  const ConsumerMember* member = TRY(identify(claim.member_id, claim.instance_id));
  if (!member->is_classic()) {
    return Error{ErrorCode::unknown_member_id, "the member follows the consumer protocol"};
  }
  if (claim.generation != member->holdings.epoch) {
    return fail(ErrorCode::illegal_generation, "the member is in generation {}, not {}",
                member->holdings.epoch, claim.generation);
  }
  return member;
}

// An operator removes members of either protocol this way, perhaps by the instance id alone.
std::vector<ErrorCode> ConsumerGroup::leave(std::span<const MemberClaim> leavers, GroupStep& step) {
  std::vector<ErrorCode> outcomes;
  outcomes.reserve(leavers.size());
  std::set<std::string> leaving;
  for (const MemberClaim& leaver : leavers) {
    const std::string* holder = roster_.holder_of(leaver.instance_id);
    const std::string& member_id =
        leaver.member_id.empty() && holder != nullptr ? *holder : leaver.member_id;
    outcomes.push_back(identify(member_id, leaver.instance_id).code());
    if (outcomes.back() == ErrorCode::none) leaving.insert(member_id);
  }
  for (const std::string& member_id : leaving) expel(member_id, step);
  if (!leaving.empty()) after_departures(step);
  return outcomes;
}

}  // namespace reprise
