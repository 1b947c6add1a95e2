// How a group with members changes its protocol, without taking any partition from any of them.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/group/classic_group.hpp"
#include "core/group/consumer_embedded.hpp"
#include "core/group/consumer_group.hpp"

namespace reprise {
namespace {

struct Migrant {
  std::string id;
  MemberProfile profile;
  PartitionSet assigned;
  // What it still consumed when it last joined.
  PartitionSet owned;
};

Error cannot_upgrade(std::string_view why) {
  return fail(ErrorCode::group_id_not_found,
              "the group follows the classic protocol, and cannot change while it has members: {}",
              why);
}

Result<Migrant> read_migrant(const ClassicMember& member, const ClassicRoster& roster,
                             const Image& image) {
  const Bytes* metadata = roster.protocol ? member.metadata(*roster.protocol) : nullptr;
  if (metadata == nullptr) metadata = &member.protocols.front().metadata;
  Result<EmbeddedSubscription> subscription = read_embedded_subscription(*metadata, image);
  Result<EmbeddedAssignment> assignment = read_embedded_assignment(member.assignment, image);
  if (!subscription || !assignment) return cannot_upgrade("their metadata is not a consumer's");
  if (assignment->has_user_data) return cannot_upgrade("their assignor adds data of its own");
  return Migrant{.id = member.id,
                 .profile = classic_profile(member, *subscription),
                 .assigned = std::move(assignment->partitions),
                 .owned = std::move(subscription->owned)};
}

Result<std::vector<Migrant>> read_migrants(const ClassicRoster& roster, const GroupHost& host) {
  if (!host.settings.may_upgrade) {
    return cannot_upgrade("group.consumer.migration.policy does not allow it");
  }
  if (roster.protocol_type != consumer_protocol_type) {
    return cannot_upgrade("they are no consumers");
  }
  if (std::ssize(roster.members) > host.settings.consumer_max_size) {
    return cannot_upgrade("they are more than group.consumer.max.size");
  }
  std::vector<Migrant> migrants;
  migrants.reserve(roster.members.size());
  for (const ClassicMember& member : roster.members) {
    migrants.push_back(TRY(read_migrant(member, roster, host.image)));
  }
  return migrants;
}

std::size_t partitions_in(const TopicNames& topics, const Image& image) {
  std::size_t count = 0;
  for (const std::string& name : topics) {
    if (const TopicImage* topic = image.topic(name)) count += topic->partitions.size();
  }
  return count;
}

ClassicMember as_classic(const std::string& id, const ConsumerMember& member, const Image& image) {
  const MemberProfile& profile = member.profile;
  const std::vector<GroupProtocol>& protocols = profile.classic->protocols;
  return {.id = id,
          .instance_id = profile.instance_id,
          .client_id = profile.client_id,
          .client_host = profile.client_host,
          .session_timeout = std::chrono::milliseconds{profile.classic->session_timeout_ms},
          .rebalance_timeout = std::chrono::milliseconds{profile.rebalance_timeout_ms},
          .protocols = protocols,
          .assignment = write_embedded_assignment(partitions_of(member.holdings.assigned),
                                                  protocols.front().metadata, image)};
}

}  // namespace

// The generation becomes all three epochs, and each member's assignment its target.
Result<void> ConsumerGroup::take_over(const ClassicGroup& classic, GroupStep& step) {
  const ClassicRoster old = classic.roster();
  std::vector<Migrant> migrants = TRY(read_migrants(old, host()));
  const std::int32_t epoch = std::max(old.generation, 0);

  PartitionSet taken;
  for (const Migrant& migrant : migrants) {
    for (const PartitionId& partition : migrant.assigned) {
      if (!taken.insert(partition).second) return cannot_upgrade("they share a partition");
    }
  }
  const std::size_t assigned = taken.size();

  for (Migrant& migrant : migrants) {
    Holdings holdings{.epoch = epoch, .previous_epoch = epoch};
    for (const PartitionId& partition : migrant.assigned) holdings.assigned[partition] = epoch;
    // A cooperative member has not given up what it was to revoke until it has joined without it.
    for (const PartitionId& partition : migrant.owned) {
      if (taken.insert(partition).second) holdings.revoked[partition] = epoch;
    }
    if (!holdings.revoked.empty()) holdings.state = Holdings::State::revoking;

    roster_.set_profile(migrant.id, std::move(migrant.profile), step);
    roster_.set_target(migrant.id, std::move(migrant.assigned), step);
    roster_.set_holdings(migrant.id, std::move(holdings), step);
    renew_session(migrant.id, step.now);
  }
  roster_.set_epoch(epoch, hash_of_topics(), step);
  roster_.set_assignment_epoch(epoch, step);
  // Whatever the classic group had yet to do, the assignor must.
  needs_epoch_ =
      !classic.is_stable() || assigned != partitions_in(roster_.subscribed_topics(), host().image);
  return {};
}

bool ConsumerGroup::can_go_back() const {
  const GroupSettings& settings = host().settings;
  if (!settings.may_downgrade || is_empty() || std::ssize(roster_.members()) > settings.max_size) {
    return false;
  }
  std::size_t bytes = 0;
  for (const auto& [member_id, member] : roster_.members()) {
    if (!member.is_classic()) return false;
    bytes += member.profile.size();
  }
  return bytes <= ClassicGroup::most_bytes;
}

// A classic group's record cannot say that it needs a rebalance: a new coordinator would take it as
// stable, and leave the partitions of whoever has gone unread. So the group is stored with a
// stand-in, who leaves at once. After a failover, the stand-in's session expires instead.
void ConsumerGroup::go_back(bool is_settled, GroupStep& step) {
  host().probes.reached("a consumer group goes back to the classic protocol");
  host().log.info("group {} goes back to the classic protocol", quote(id()));
  ClassicRoster classic{.protocol_type = std::string{consumer_protocol_type},
                        .generation = roster_.contents().assignment_epoch};
  for (const auto& [member_id, member] : roster_.members()) {
    classic.members.push_back(as_classic(member_id, member, host().image));
  }

  std::vector<MemberClaim> leavers;
  if (!is_settled) {
    const ClassicMember& model = classic.members.front();
    ClassicMember stand_in{.id = new_member_id(host().random, "departed"),
                           .session_timeout = model.session_timeout,
                           .rebalance_timeout = model.rebalance_timeout,
                           .protocols = model.protocols};
    leavers.push_back({.member_id = stand_in.id});
    classic.members.push_back(std::move(stand_in));
  }

  write_tombstones(step);
  step.successor = ClassicGroup::take_over(host(), id(), std::move(classic), step);
  if (!is_settled) step.successor->leave(leavers, step);
}

}  // namespace reprise
