#include <gmock/gmock.h>

#include "tests/core/group/consumer_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

// A classic group in generation 1, whose only member, the veteran, leads it.
class MigratingGroup : public ConsumerRig {
 public:
  explicit MigratingGroup(const std::string& policy = "bidirectional")
      : ConsumerRig({{"group.consumer.migration.policy", policy},
                     {"group.initial.rebalance.delay.ms", "0"}}) {
    size_topic("a", 4);
  }

  void found(Join first, const Bytes& assignment) {
    Future<Joined> joined = send(std::move(first));
    pass(1ms);
    veteran = joined.take()->member_id;
    ASSERT_TRUE(send(Sync{.claim = claim(1), .assignments = {{veteran, assignment}}}).take());
  }

  void found() { found(classic_join(""), assignment("a0 a1 a2 a3")); }

  Bytes assignment(std::string_view text) const {
    return write_embedded_assignment(partitions(text), {}, image);
  }

  MemberClaim claim(std::int32_t generation) const {
    return {.member_id = veteran, .generation = generation};
  }

  // The veteran joins and syncs: "generation 2: a0 a1".
  std::string rejoin(std::string_view owned) {
    const std::int32_t generation =
        send(classic_join(veteran, partitions(owned))).take()->generation;
    return fmt::format("generation {}: {}", generation, spell(*sync({.claim = claim(generation)})));
  }

  // The veteran has a0 and a1, and the newcomer a2 and a3, both in epoch 2.
  void share_with_newcomer() {
    found();
    join("newcomer");
    rejoin("");
    ASSERT_EQ(beat("newcomer", 2), "epoch 2: a2 a3");
  }

  std::string veteran;
};

TEST(Migration, ACooperativeMemberKeepsConsumingThroughTheUpgrade) {
  MigratingGroup rig;
  rig.found();
  EXPECT_EQ(rig.join("newcomer"), "epoch 2: nothing");
  rig.fail_over();
  EXPECT_EQ(rig.commit(rig.veteran, 1, rig.partitions("a3")), ErrorCode::none);
  EXPECT_EQ(rig.classic_beat(rig.veteran, 1), ErrorCode::rebalance_in_progress);

  EXPECT_EQ(rig.rejoin("a0 a1 a2 a3"), "generation 1: a0 a1");
  EXPECT_EQ(rig.beat("newcomer", 2), "epoch 2");
  EXPECT_EQ(rig.rejoin("a0 a1"), "generation 2: a0 a1");
  EXPECT_EQ(rig.beat("newcomer", 2), "epoch 2: a2 a3");
  EXPECT_EQ(rig.classic_beat(rig.veteran, 2), ErrorCode::none);
  EXPECT_EQ(rig.commit(rig.veteran, 1, rig.partitions("a3")), ErrorCode::illegal_generation);
}

TEST(Migration, WhatAClassicMemberWasStillRevokingIsNotHandedOut) {
  MigratingGroup rig;
  rig.found(rig.classic_join("", rig.partitions("a0 a1 a2 a3")), rig.assignment("a0 a1"));
  EXPECT_EQ(rig.join("newcomer"), "epoch 2: nothing");
  EXPECT_EQ(rig.rejoin("a0 a1"), "generation 2: a0 a1");
  EXPECT_EQ(rig.beat("newcomer", 2), "epoch 2: a2 a3");
}

TEST(Migration, AJoinThatWaitsIsToldToTryAgain) {
  MigratingGroup rig;
  rig.found();
  Future<Joined> waiting = rig.send(rig.classic_join(""));
  rig.join("newcomer");
  EXPECT_EQ(waiting.take()->error, ErrorCode::rebalance_in_progress);
}

TEST(Migration, AClassicMemberIsCalledWhenItsPartitionsAreFree) {
  MigratingGroup rig;
  rig.join("newcomer");
  const Joined joined = rig.send(rig.classic_join("")).take().value();
  rig.veteran = joined.member_id;
  EXPECT_EQ(joined.leader, "");
  EXPECT_TRUE(rig.sync({.claim = rig.claim(3)})->empty());
  rig.beat("newcomer", 2);
  EXPECT_EQ(rig.classic_beat(rig.veteran, 3), ErrorCode::none);

  rig.beat("newcomer", 2, "a0 a1");
  EXPECT_EQ(rig.classic_beat(rig.veteran, 3), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(rig.rejoin(""), "generation 3: a2 a3");
}

TEST(Migration, AClassicMemberThatOnlyHeartbeatsIsRemoved) {
  MigratingGroup rig;
  rig.found();
  rig.join("newcomer");
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(rig.classic_beat(rig.veteran, 1), ErrorCode::rebalance_in_progress);
    rig.beat("newcomer", 2);
    rig.pass(ConsumerRig::rebalance_timeout / 2);
  }
  EXPECT_EQ(rig.beat("newcomer", 2), "epoch 3: a0 a1 a2 a3");
}

TEST(Migration, AClassicMemberThatWasPutOutHearsSoBeforeItGetsAGeneration) {
  MigratingGroup rig;
  rig.join("newcomer");
  const auto error_of = [&](const std::string& id, std::string_view owned) {
    Join join = rig.classic_join(id, rig.partitions(owned));
    join.can_be_told_its_id = true;
    return rig.send(std::move(join)).take()->error;
  };
  EXPECT_EQ(error_of("zombie", "a0 a1"), ErrorCode::unknown_member_id);
  EXPECT_EQ(error_of("", ""), ErrorCode::member_id_required);
  EXPECT_EQ(error_of("", "a0 a1"), ErrorCode::none) << "it would be refused again for ever";
}

TEST(Migration, TheGroupGoesBackWhenOnlyClassicMembersAreLeft) {
  MigratingGroup rig;
  rig.share_with_newcomer();
  rig.beat("newcomer", -1);
  EXPECT_EQ(rig.group->kind(), GroupKind::classic);
  EXPECT_EQ(rig.classic_beat(rig.veteran, 2), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(rig.commit(rig.veteran, 2, rig.partitions("a0")), ErrorCode::none);

  const Joined joined = rig.send(rig.classic_join(rig.veteran)).take().value();
  EXPECT_EQ(joined.generation, 3);
  EXPECT_EQ(joined.leader, rig.veteran);
  EXPECT_EQ(joined.members.size(), 1U);
  rig.compact(rig.log.size());
  EXPECT_EQ(rig.log.size(), 1U);
}

TEST(Migration, AFailoverWhileTheGroupGoesBackDoesNotLoseTheRebalance) {
  MigratingGroup rig;
  rig.share_with_newcomer();
  rig.beat("newcomer", -1);
  rig.fail_over();
  rig.pass(ConsumerRig::session_timeout / 2);
  rig.classic_beat(rig.veteran, 2);
  rig.pass(ConsumerRig::session_timeout / 2 + 1s);
  EXPECT_EQ(rig.classic_beat(rig.veteran, 2), ErrorCode::rebalance_in_progress);
}

TEST(Migration, AStaticMemberChangesProtocolsBothWaysWithoutARebalance) {
  MigratingGroup rig;
  Join classic = rig.classic_join("");
  classic.member.instance_id = "pod-1";
  rig.found(classic, rig.assignment("a0 a1 a2 a3"));

  ConsumerHeartbeat modern = ConsumerRig::first_heartbeat("newcomer");
  modern.instance_id = "pod-1";
  EXPECT_EQ(rig.tell(modern), "epoch 1: a0 a1 a2 a3");

  rig.veteran = rig.send(classic).take()->member_id;
  EXPECT_EQ(rig.group->kind(), GroupKind::classic);
  EXPECT_EQ(rig.spell(*rig.sync({.claim = rig.claim(1)})), "a0 a1 a2 a3");
  EXPECT_EQ(rig.classic_beat(rig.veteran, 1), ErrorCode::none);
}

TEST(Migration, WithoutADowngradeClassicMembersCarryOnAlone) {
  MigratingGroup rig{"upgrade"};
  rig.share_with_newcomer();
  rig.beat("newcomer", -1);
  EXPECT_EQ(rig.group->kind(), GroupKind::consumer);
  EXPECT_EQ(rig.classic_beat(rig.veteran, 2), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(rig.rejoin(""), "generation 3: a0 a1 a2 a3");
}

TEST(Migration, WhenDisabledOnlyAnEmptyGroupChangesProtocol) {
  MigratingGroup rig{"disabled"};
  rig.found();
  EXPECT_EQ(rig.join("newcomer"), "GROUP_ID_NOT_FOUND");
  rig.leave({rig.claim(1)});
  EXPECT_EQ(rig.join("newcomer"), "epoch 2: a0 a1 a2 a3");
  EXPECT_EQ(rig.send(rig.classic_join("")).take()->error, ErrorCode::inconsistent_group_protocol);
}

void expect_no_upgrade(MigratingGroup& rig) {
  const std::size_t written = rig.log.size();
  EXPECT_EQ(rig.join("newcomer"), "GROUP_ID_NOT_FOUND");
  EXPECT_EQ(rig.classic_beat(rig.veteran, 1), ErrorCode::none);
  EXPECT_EQ(rig.log.size(), written);
}

TEST(Migration, AGroupOfOtherThanConsumersIsLeftAlone) {
  MigratingGroup rig;
  Join worker = rig.classic_join("");
  worker.protocol_type = "connect";
  rig.found(worker, rig.assignment("a0"));
  expect_no_upgrade(rig);
}

TEST(Migration, AGroupWhoseAssignorAddsDataIsLeftAlone) {
  MigratingGroup rig;
  rig.found(rig.classic_join(""), Bytes{std::string{"\0\0\0\0\0\0\0\0\0\1x", 11}});
  expect_no_upgrade(rig);
}

TEST(Migration, AGroupWhoseAssignmentsMakeNoSenseIsLeftAlone) {
  MigratingGroup rig;
  rig.found(rig.classic_join(""), Bytes{std::string{"nonsense"}});
  expect_no_upgrade(rig);
}

TEST(Migration, AClassicMemberMustShareAProtocolWithTheOthers) {
  MigratingGroup rig;
  rig.share_with_newcomer();
  Join stranger = rig.classic_join("");
  stranger.member.protocols.front().name = "range";
  EXPECT_EQ(rig.send(stranger).take()->error, ErrorCode::inconsistent_group_protocol);
}

}  // namespace
}  // namespace reprise
