#include <gmock/gmock.h>

#include "tests/core/group/classic_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

Joined answer_to(Future<Joined> join) {
  return join.take().value();
}

MemberClaim claim_of(const Joined& joined, std::optional<std::string> instance_id = {}) {
  return {joined.member_id, std::move(instance_id), joined.generation};
}

std::string share_in(Future<Synced> sync) {
  const Result<Synced> synced = sync.take();
  return std::string{synced ? synced->assignment.view() : name_of(synced.code())};
}

// Ann leads. She is assigned "left", and Bob "right".
class AnnAndBob : public ClassicRig {
 public:
  explicit AnnAndBob(Join (*kind)(const std::string&) = dynamic, Safeguards safeguards = {})
      : ClassicRig({}, safeguards) {
    const std::string first = answer_to(join(kind("ann"))).member_id;
    Future<Joined> second = join(kind("bob"));
    ann = claim_of(answer_to(join(kind("ann"), first)), kind("ann").member.instance_id);
    bob = claim_of(answer_to(std::move(second)), kind("bob").member.instance_id);
    EXPECT_EQ(share_in(assign()), "left");
    EXPECT_EQ(share_in(sync(bob)), "right");
  }

  static Join dynamic(const std::string& name) { return newcomer(name); }

  Future<Synced> assign() {
    return sync(ann, {{ann.member_id, Bytes{"left"}}, {bob.member_id, Bytes{"right"}}});
  }

  // Ann asks for a rebalance, and both join. Neither has synced.
  void begin_next_generation() {
    Future<Joined> first = join(newcomer("ann"), ann.member_id);
    bob = claim_of(answer_to(join(newcomer("bob"), bob.member_id)));
    ann = claim_of(answer_to(std::move(first)));
  }

  void pass_with_heartbeats(std::chrono::seconds time, const std::vector<MemberClaim>& members) {
    for (; time > 0s; time -= 1s) {
      for (const MemberClaim& member : members) heartbeat(member);
      pass(1s);
    }
  }

  MemberClaim ann;
  MemberClaim bob;
};

Join offering(const std::string& name, const std::vector<std::string>& protocols) {
  Join join = ClassicRig::newcomer(name);
  join.member.protocols.clear();
  for (const std::string& protocol : protocols) join.member.protocols.push_back({protocol});
  return join;
}

TEST(ClassicGroup, WaitsAtFirstForAsLongAsMembersKeepComing) {
  ClassicRig rig{{{"group.initial.rebalance.delay.ms", "3000"}}};
  Future<Joined> ann = rig.join(ClassicRig::newcomer("ann"));
  rig.pass(2s);
  Future<Joined> bob = rig.join(ClassicRig::newcomer("bob"));
  rig.pass(3999ms);
  EXPECT_FALSE(ann.ready());
  rig.pass(1ms);

  const Joined leader = answer_to(std::move(ann));
  const Joined follower = answer_to(std::move(bob));
  EXPECT_EQ(leader.generation, 1);
  EXPECT_EQ(follower.leader, leader.member_id);
  EXPECT_EQ(leader.members.size(), 2U);
  EXPECT_TRUE(follower.members.empty());
}

TEST(ClassicGroup, WaitsAtFirstNoLongerThanARebalanceMayTake) {
  ClassicRig rig{{{"group.initial.rebalance.delay.ms", "4000"}}};
  const Future<Joined> first = rig.join(ClassicRig::newcomer("first"));
  for (int i = 0; i < 30; ++i) {
    EXPECT_FALSE(first.ready());
    std::ignore = rig.join(ClassicRig::newcomer("next"));
    rig.pass(1s);
  }
  EXPECT_TRUE(first.ready());
}

TEST(ClassicGroup, HoldsARebalanceForAPromisedIdUntilItsSessionEnds) {
  AnnAndBob rig;
  Join asks_first = ClassicRig::newcomer("cat");
  asks_first.can_be_told_its_id = true;
  const Joined told = answer_to(rig.join(asks_first));
  EXPECT_EQ(told.error, ErrorCode::member_id_required);
  EXPECT_EQ(rig.heartbeat(rig.ann), ErrorCode::none);

  rig.leave(rig.bob);
  const Future<Joined> ann = rig.join(ClassicRig::newcomer("ann"), rig.ann.member_id);
  EXPECT_FALSE(ann.ready());
  rig.pass(ClassicRig::session);
  EXPECT_TRUE(ann.ready());
  EXPECT_EQ(answer_to(rig.join(asks_first, told.member_id)).error, ErrorCode::unknown_member_id);
}

TEST(ClassicGroup, TakesTheProtocolThatMostPreferAmongThoseThatAllSupport) {
  ClassicRig rig{{{"group.initial.rebalance.delay.ms", "1"}}};
  Future<Joined> ann = rig.join(offering("ann", {"own", "range", "sticky"}));
  std::ignore = rig.join(offering("bob", {"sticky", "range"}));
  std::ignore = rig.join(offering("cat", {"own", "sticky", "range"}));
  EXPECT_EQ(answer_to(rig.join(offering("dan", {"own"}))).error,
            ErrorCode::inconsistent_group_protocol);
  rig.pass(1s);
  EXPECT_EQ(answer_to(std::move(ann)).protocol, "sticky");
}

TEST(ClassicGroup, RepeatsItsAnswerToAFollowerThatMissedIt) {
  AnnAndBob rig;
  const Joined again = answer_to(rig.join(ClassicRig::newcomer("bob"), rig.bob.member_id));
  EXPECT_EQ(again.generation, rig.bob.generation);
  EXPECT_EQ(rig.heartbeat(rig.ann), ErrorCode::none);
}

// That is how a cooperative member says that it has given up what must move.
TEST(ClassicGroup, RebalancesWhenAFollowerBringsNewMetadata) {
  AnnAndBob rig;
  const Future<Joined> bob = rig.join(ClassicRig::newcomer("bob", {"refunds"}), rig.bob.member_id);
  EXPECT_FALSE(bob.ready());
  EXPECT_EQ(rig.heartbeat(rig.ann), ErrorCode::rebalance_in_progress);
}

TEST(ClassicGroup, AnswersAJoinThatIsOvertakenByItsOwnRetry) {
  AnnAndBob rig;
  Future<Joined> first = rig.join(ClassicRig::newcomer("ann"), rig.ann.member_id);
  const Future<Joined> retry = rig.join(ClassicRig::newcomer("ann"), rig.ann.member_id);
  EXPECT_EQ(answer_to(std::move(first)).error, ErrorCode::rebalance_in_progress);
  EXPECT_FALSE(retry.ready());
}

TEST(ClassicGroup, FencesAMemberThatWasPausedForLongerThanItsSession) {
  AnnAndBob rig;
  rig.pass_with_heartbeats(ClassicRig::session, {rig.bob});
  EXPECT_EQ(rig.heartbeat(rig.bob), ErrorCode::rebalance_in_progress);
  const Joined alone = answer_to(rig.join(ClassicRig::newcomer("bob"), rig.bob.member_id));
  EXPECT_EQ(alone.leader, rig.bob.member_id);

  EXPECT_EQ(rig.commit(rig.ann), ErrorCode::unknown_member_id);
  EXPECT_EQ(rig.commit(rig.ann, true), ErrorCode::unknown_member_id);
  EXPECT_EQ(rig.commit(rig.bob, true), ErrorCode::illegal_generation);
}

TEST(ClassicGroup, CountsACommitAsASignOfLife) {
  AnnAndBob rig;
  rig.pass(6s);
  EXPECT_EQ(rig.commit(rig.ann), ErrorCode::none);
  rig.pass(6s);
  EXPECT_EQ(rig.heartbeat(rig.ann), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(rig.heartbeat(rig.bob), ErrorCode::unknown_member_id);
}

TEST(ClassicGroup, GoesOnWithoutAMemberThatSendsHeartbeatsButNeverJoins) {
  AnnAndBob rig;
  Future<Joined> ann = rig.join(ClassicRig::newcomer("ann"), rig.ann.member_id);
  rig.pass_with_heartbeats(ClassicRig::rebalance_timeout, {rig.bob});
  EXPECT_EQ(answer_to(std::move(ann)).members.size(), 1U);
  EXPECT_EQ(rig.heartbeat(rig.bob), ErrorCode::unknown_member_id);
}

TEST(ClassicGroup, GoesOnWithoutALeaderThatSendsHeartbeatsButNeverSyncs) {
  AnnAndBob rig;
  rig.begin_next_generation();
  Future<Synced> bob = rig.sync(rig.bob);
  rig.pass_with_heartbeats(ClassicRig::rebalance_timeout, {rig.ann});
  EXPECT_EQ(share_in(std::move(bob)), "REBALANCE_IN_PROGRESS");
  EXPECT_EQ(rig.heartbeat(rig.ann), ErrorCode::unknown_member_id);
}

TEST(ClassicGroup, IsStuckWithThatLeaderWithoutItsSafeguard) {
  AnnAndBob rig{AnnAndBob::dynamic, Safeguards{}.without(Safeguard::stuck_rebalance)};
  rig.begin_next_generation();
  const Future<Synced> bob = rig.sync(rig.bob);
  rig.pass_with_heartbeats(10 * ClassicRig::rebalance_timeout, {rig.ann});
  EXPECT_FALSE(bob.ready());
}

TEST(ClassicGroup, TakesBackTheShareOfAFollowerThatNeverAsksForIt) {
  AnnAndBob rig;
  rig.begin_next_generation();
  EXPECT_EQ(share_in(rig.assign()), "left");
  rig.pass_with_heartbeats(ClassicRig::rebalance_timeout, {rig.ann, rig.bob});
  EXPECT_EQ(rig.heartbeat(rig.bob), ErrorCode::unknown_member_id);
}

TEST(ClassicGroup, SurvivesItsCoordinatorWithoutARebalance) {
  AnnAndBob rig;
  rig.pass(9s);
  rig.fail_over();
  rig.pass(9s);
  EXPECT_EQ(rig.heartbeat(rig.ann), ErrorCode::none);
  EXPECT_EQ(rig.commit(rig.bob), ErrorCode::none);
  EXPECT_EQ(share_in(rig.sync(rig.bob)), "right");
  EXPECT_TRUE(rig.group().subscribes_to("orders"));
}

TEST(ClassicGroup, ForgetsWithItsCoordinatorAGenerationInWhichNobodyOwnedAnything) {
  AnnAndBob rig;
  rig.begin_next_generation();
  Future<Synced> bob = rig.sync(rig.bob);
  rig.fail_over();
  EXPECT_EQ(share_in(std::move(bob)), "NOT_COORDINATOR");
  EXPECT_EQ(share_in(rig.assign()), "ILLEGAL_GENERATION");
}

TEST(ClassicGroup, KeepsAStaticMembersPlaceThroughARebalanceThatItMisses) {
  AnnAndBob rig{ClassicRig::static_newcomer};
  Future<Joined> bob = rig.join(ClassicRig::newcomer("bob", {"refunds"}), rig.bob.member_id);
  rig.pass_with_heartbeats(ClassicRig::rebalance_timeout, {rig.ann});
  const Joined joined = answer_to(std::move(bob));
  EXPECT_EQ(joined.leader, rig.bob.member_id);
  EXPECT_EQ(joined.members.size(), 2U);
}

TEST(ClassicGroup, DoesNotTellAnOldRestartedLeaderThatItLeads) {
  AnnAndBob rig{ClassicRig::static_newcomer};
  Join old_client = ClassicRig::static_newcomer("ann");
  old_client.can_skip_assignment = false;
  const Joined joined = answer_to(rig.join(old_client));
  EXPECT_NE(joined.leader, joined.member_id);
  EXPECT_TRUE(joined.members.empty());
  EXPECT_EQ(share_in(rig.sync(claim_of(joined, "ann"))), "left");
}

TEST(ClassicGroup, DoesNotFenceAStaticMemberThatRestartedJustBeforeAFailover) {
  AnnAndBob rig{ClassicRig::static_newcomer};
  std::ignore = rig.join(ClassicRig::static_newcomer("ann"), rig.ann.member_id);
  const Joined restarted = answer_to(rig.join(ClassicRig::static_newcomer("bob")));
  rig.fail_over();
  EXPECT_EQ(rig.heartbeat(claim_of(restarted, "bob")), ErrorCode::illegal_generation);
  EXPECT_EQ(rig.heartbeat(rig.bob), ErrorCode::fenced_instance_id);
}

TEST(ClassicGroup, LetsAnOperatorRemoveAStaticMemberByItsInstanceId) {
  AnnAndBob rig{ClassicRig::static_newcomer};
  EXPECT_EQ(rig.leave({rig.ann.member_id, "bob"}), ErrorCode::fenced_instance_id);
  EXPECT_EQ(rig.leave({"", "cat"}), ErrorCode::unknown_member_id);
  EXPECT_EQ(rig.leave({"", "bob"}), ErrorCode::none);
  EXPECT_EQ(rig.heartbeat(rig.ann), ErrorCode::rebalance_in_progress);
}

TEST(ClassicGroup, RefusesAMemberTooManyButNotOneThatRestarts) {
  AnnAndBob rig{ClassicRig::static_newcomer};
  rig.settings().max_size = 2;
  EXPECT_EQ(answer_to(rig.join(ClassicRig::newcomer("cat"))).error,
            ErrorCode::group_max_size_reached);
  EXPECT_EQ(answer_to(rig.join(ClassicRig::static_newcomer("bob"))).error, ErrorCode::none);
}

TEST(ClassicGroup, ShrinksToALoweredLimit) {
  AnnAndBob rig;
  rig.settings().max_size = 1;
  rig.fail_over();
  Future<Joined> bob = rig.join(ClassicRig::newcomer("bob"), rig.bob.member_id);
  EXPECT_EQ(answer_to(rig.join(ClassicRig::newcomer("ann"), rig.ann.member_id)).error,
            ErrorCode::group_max_size_reached);
  EXPECT_EQ(answer_to(std::move(bob)).members.size(), 1U);
}

TEST(ClassicGroup, RefusesMoreBytesThanItsRecordMayHold) {
  AnnAndBob rig;
  const Bytes huge{std::string(ClassicGroup::most_bytes + 1, 'x')};
  Join heavy = ClassicRig::newcomer("cat");
  heavy.member.protocols.front().metadata = huge;
  EXPECT_EQ(answer_to(rig.join(heavy)).error, ErrorCode::group_max_size_reached);

  rig.begin_next_generation();
  EXPECT_EQ(share_in(rig.sync(rig.ann, {{rig.ann.member_id, huge}})), "UNKNOWN_SERVER_ERROR");
  EXPECT_EQ(share_in(rig.assign()), "left");
}

TEST(ClassicGroup, CountsRetentionFromWhenItNoLongerReadsATopic) {
  AnnAndBob rig;
  const Timestamp committed{5};
  EXPECT_EQ(rig.group().unused_since("orders", committed), std::nullopt);
  EXPECT_EQ(rig.group().unused_since("refunds", committed), committed);

  rig.pass(5s);
  rig.leave(rig.ann);
  EXPECT_EQ(rig.group().unused_since("refunds", committed), std::nullopt);
  rig.leave(rig.bob);
  rig.fail_over();
  EXPECT_EQ(rig.group().unused_since("orders", committed), rig.wall());
  EXPECT_EQ(rig.group().unused_since("orders", {9000}), Timestamp{9000});
}

TEST(ClassicGroup, KeepsAllOffsetsIfItCannotReadItsMembersMetadata) {
  ClassicRig rig;
  const Joined ann = answer_to(rig.join(offering("ann", {"range"})));
  EXPECT_EQ(share_in(rig.sync(claim_of(ann))), "");
  EXPECT_EQ(rig.group().unused_since("refunds", {5}), std::nullopt);
}

TEST(ClassicGroup, RefusesARecordFromALaterRelease) {
  ClassicRig rig;
  const Record record = group_record(ClassicGroupKey{"billing"}, ClassicGroupValue{}, 9);
  const Result<void> replayed = rig.group().replay(GroupRecord::parse(record).value());
  EXPECT_THAT(replayed.error().message, testing::HasSubstr("version 9 of group records of type 2"));
}

}  // namespace
}  // namespace reprise
