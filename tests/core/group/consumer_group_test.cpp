#include <gmock/gmock.h>

#include "tests/core/group/consumer_rig.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;

class Consumers : public testing::Test {
 protected:
  Consumers() { rig.size_topic("a", 4); }

  // Ann has a0 and a1, and Bob a2 and a3, both in epoch 3.
  void settle_ann_and_bob() {
    rig.join("ann");
    rig.join("bob");
    rig.beat("ann", 2);
    rig.beat("ann", 2, "a0 a1");
    ASSERT_EQ(rig.beat("bob", 3), "epoch 3: a2 a3");
  }

  static ConsumerHeartbeat as_instance(const std::string& member, std::int32_t epoch = 0) {
    ConsumerHeartbeat heartbeat = ConsumerRig::first_heartbeat(member);
    heartbeat.instance_id = "pod-1";
    heartbeat.epoch = epoch;
    return heartbeat;
  }

  static ConsumerHeartbeat with_pattern(const std::string& member, const std::string& pattern) {
    ConsumerHeartbeat heartbeat = ConsumerRig::first_heartbeat(member, {});
    heartbeat.pattern = pattern;
    return heartbeat;
  }

  ErrorCode commit(const std::string& member, std::int32_t epoch, std::string_view partitions) {
    return rig.commit(member, epoch, rig.partitions(partitions));
  }

  ConsumerRig rig;
};

TEST_F(Consumers, APartitionMovesOnlyOnceItsOwnerHasLetGo) {
  EXPECT_EQ(rig.join("ann"), "epoch 2: a0 a1 a2 a3");
  EXPECT_EQ(rig.join("bob"), "epoch 3: nothing");
  EXPECT_EQ(rig.beat("ann", 2), "epoch 2: a0 a1");
  EXPECT_EQ(rig.beat("ann", 2, "a0 a1 a2"), "epoch 2");
  EXPECT_EQ(rig.beat("bob", 3), "epoch 3");
  EXPECT_EQ(rig.group->state_name(), "Reconciling");

  EXPECT_EQ(rig.beat("ann", 2, "a0 a1"), "epoch 3");
  EXPECT_EQ(rig.beat("bob", 3), "epoch 3: a2 a3");
  EXPECT_EQ(rig.group->state_name(), "Stable");
}

TEST_F(Consumers, HeartbeatsOfAStableGroupWriteNothing) {
  settle_ann_and_bob();
  const std::size_t written = rig.log.size();
  rig.size_topic("z", 1);
  EXPECT_EQ(rig.beat("ann", 3), "epoch 3");
  rig.fail_over();
  EXPECT_EQ(rig.beat("bob", 3, "a2 a3"), "epoch 3");
  EXPECT_EQ(rig.log.size(), written);
}

TEST_F(Consumers, TheRestTakeOverFromOneWhoLeaves) {
  settle_ann_and_bob();
  EXPECT_EQ(rig.beat("bob", -1), "epoch -1");
  EXPECT_EQ(rig.group->state_name(), "Assigning");
  EXPECT_EQ(rig.beat("ann", 3), "epoch 4: a0 a1 a2 a3");
  rig.beat("ann", -1);
  EXPECT_EQ(rig.group->state_name(), "Empty");
}

TEST_F(Consumers, ASilentMemberIsRemovedAndFenced) {
  settle_ann_and_bob();
  rig.pass(ConsumerRig::session_timeout - 1ms);
  EXPECT_EQ(rig.beat("ann", 3), "epoch 3");
  rig.pass(1ms);
  EXPECT_EQ(rig.beat("ann", 3), "epoch 4: a0 a1 a2 a3");
  EXPECT_EQ(rig.beat("bob", 3), "UNKNOWN_MEMBER_ID");
  EXPECT_EQ(commit("bob", 3, "a2"), ErrorCode::unknown_member_id);
}

TEST_F(Consumers, HeartbeatsDoNotExtendTheTimeToRevokeNorDoesAFailoverEndIt) {
  rig.join("ann");
  rig.join("bob");
  rig.beat("ann", 2);
  rig.fail_over();
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(rig.beat("ann", 2, "a0 a1 a2 a3"), "epoch 2");
    EXPECT_EQ(rig.beat("bob", 3), "epoch 3");
    rig.pass(ConsumerRig::rebalance_timeout / 2);
  }
  EXPECT_EQ(rig.beat("ann", 2), "UNKNOWN_MEMBER_ID");
  EXPECT_EQ(rig.beat("bob", 3), "epoch 4: a0 a1 a2 a3");
}

TEST_F(Consumers, AMemberThatMissedAnAnswerHearsItAgain) {
  settle_ann_and_bob();
  rig.beat("bob", -1);
  rig.beat("ann", 3);
  EXPECT_EQ(rig.beat("ann", 3, "a0 a1"), "epoch 4: a0 a1 a2 a3");
}

TEST_F(Consumers, AnyOtherEpochIsFenced) {
  settle_ann_and_bob();
  EXPECT_EQ(rig.beat("ann", 4, "a0"), "FENCED_MEMBER_EPOCH");
  EXPECT_EQ(rig.beat("ann", 1, "a0"), "FENCED_MEMBER_EPOCH");
  EXPECT_EQ(rig.beat("ann", 2, "a0 a2"), "FENCED_MEMBER_EPOCH");
  EXPECT_EQ(rig.beat("ann", 2), "FENCED_MEMBER_EPOCH");
  EXPECT_EQ(rig.join("ann"), "epoch 3: a0 a1");
}

TEST_F(Consumers, AStaticMemberComesBackToItsPartitionsWithoutARebalance) {
  rig.tell(as_instance("old"));
  EXPECT_EQ(rig.tell(as_instance("new")), "UNRELEASED_INSTANCE_ID");
  EXPECT_EQ(rig.tell(as_instance("old", -2)), "epoch -2");
  rig.fail_over();
  EXPECT_EQ(rig.tell(as_instance("new")), "epoch 2: a0 a1 a2 a3");
  EXPECT_EQ(rig.tell(as_instance("old", 2)), "FENCED_INSTANCE_ID");
  EXPECT_EQ(commit("old", 2, "a0"), ErrorCode::unknown_member_id);
}

TEST_F(Consumers, AStaticMemberMayRepeatItsFirstHeartbeat) {
  rig.tell(as_instance("ann"));
  EXPECT_EQ(rig.tell(as_instance("ann")), "epoch 2: a0 a1 a2 a3");
}

TEST_F(Consumers, AStaticMemberThatStaysAwayLosesItsPartitions) {
  rig.tell(as_instance("ann"));
  rig.tell(as_instance("ann", -2));
  rig.pass(1s);
  EXPECT_EQ(rig.join("bob"), "epoch 3: nothing");
  rig.pass(ConsumerRig::session_timeout - 1s);
  EXPECT_EQ(rig.beat("bob", 3), "epoch 4: a0 a1 a2 a3");
}

TEST_F(Consumers, FollowTopicsThatComeGrowAndGo) {
  rig.tell(ConsumerRig::first_heartbeat("ann", {"b"}));
  rig.size_topic("b", 1);
  EXPECT_EQ(rig.beat("ann", 2), "epoch 3: b0");
  rig.size_topic("b", 2);
  rig.fail_over();
  EXPECT_EQ(rig.beat("ann", 3), "epoch 4: b0 b1");

  rig.delete_topic("b");
  rig.size_topic("b", 2);
  EXPECT_EQ(rig.beat("ann", 4), "epoch 4: nothing");
  EXPECT_EQ(rig.beat("ann", 4, ""), "epoch 5: b0 b1");
}

TEST_F(Consumers, APatternMatchesWholeNamesNowAndLater) {
  rig.size_topic("ab", 1);
  EXPECT_EQ(rig.tell(with_pattern("ann", "[a-c]")), "epoch 2: a0 a1 a2 a3");
  rig.size_topic("c", 1);
  EXPECT_EQ(rig.beat("ann", 2), "epoch 3: a0 a1 a2 a3 c0");
  EXPECT_TRUE(rig.group->subscribes_to("c"));
  EXPECT_FALSE(rig.group->subscribes_to("ab"));

  EXPECT_EQ(rig.tell({.member_id = "ann", .epoch = 3, .pattern = ""}), "epoch 3: nothing");
  EXPECT_FALSE(rig.group->subscribes_to("c"));
}

TEST_F(Consumers, ACostlyPatternIsSearchedForInSteps) {
  for (int number = 0; number < 100; ++number) {
    rig.size_topic(std::string(200, 'x') + std::to_string(number), 1);
  }
  rig.size_topic("z", 1);
  EXPECT_EQ(rig.tell(with_pattern("ann", "z|y{1000}")), "epoch 1: nothing");
  EXPECT_TRUE(rig.group->subscribes_to("z"));
  rig.pass(1s);
  EXPECT_EQ(rig.beat("ann", 1), "epoch 2: z0");
}

TEST_F(Consumers, ARefusedMemberLeavesNoTrace) {
  const std::string too_long(PatternSearch::longest_pattern + 1, 'a');
  for (const std::string& pattern : {std::string{"(a"}, std::string{"(?=a)"}, too_long}) {
    EXPECT_EQ(rig.tell(with_pattern("ann", pattern)), "INVALID_REGULAR_EXPRESSION");
  }
  const std::string huge(ConsumerGroup::most_bytes_per_member + 1, 'a');
  EXPECT_EQ(rig.tell(ConsumerRig::first_heartbeat("ann", {huge})), "INVALID_REQUEST");
  EXPECT_EQ(rig.beat("ann", 1), "GROUP_ID_NOT_FOUND");
  EXPECT_TRUE(rig.log.empty());
}

TEST_F(Consumers, TheAssignorIsTheOneThatMostAskFor) {
  settle_ann_and_bob();
  EXPECT_EQ(rig.tell({.member_id = "ann", .epoch = 3, .assignor = "range"}), "epoch 4");
  EXPECT_EQ(rig.consumers().assignor(), "range");
  rig.tell({.member_id = "bob", .epoch = 3, .assignor = "uniform"});
  EXPECT_EQ(rig.consumers().assignor(), "uniform");
  EXPECT_EQ(rig.tell({.member_id = "ann", .epoch = 4, .assignor = "fair"}), "UNSUPPORTED_ASSIGNOR");
}

TEST(FullConsumerGroup, TakesOnlyThoseThatItHas) {
  ConsumerRig rig{{{"group.consumer.max.size", "1"}}};
  rig.join("ann");
  EXPECT_EQ(rig.join("bob"), "GROUP_MAX_SIZE_REACHED");
  EXPECT_EQ(rig.join("ann"), "epoch 2: nothing");
}

TEST_F(Consumers, AnOlderEpochMayCommitWhatTheMemberHasHadSince) {
  settle_ann_and_bob();
  EXPECT_EQ(commit("ann", 2, "a0 a1"), ErrorCode::none);
  EXPECT_EQ(commit("ann", 2, "a0 a2"), ErrorCode::stale_member_epoch);
  EXPECT_EQ(commit("ann", 1, "a0"), ErrorCode::stale_member_epoch);
  EXPECT_EQ(commit("ann", 4, "a0"), ErrorCode::stale_member_epoch);

  // It has a2 again, but Bob has had it in between.
  rig.beat("bob", -1);
  rig.beat("ann", 3);
  rig.fail_over();
  EXPECT_EQ(commit("ann", 2, "a2"), ErrorCode::stale_member_epoch);
  EXPECT_EQ(commit("ann", 2, "a0"), ErrorCode::none);
}

TEST_F(Consumers, AMemberThatRevokesTwiceInOneEpochCannotCommitWhatItFirstGaveUp) {
  rig.join("ann");
  rig.join("bob");
  rig.beat("ann", 2);
  EXPECT_EQ(commit("ann", 2, "a3"), ErrorCode::none);
  rig.join("cid");
  rig.join("dan");
  EXPECT_EQ(rig.beat("ann", 2, "a0 a1"), "epoch 2: a0");
  EXPECT_EQ(rig.beat("bob", 3), "epoch 5: a2");
  EXPECT_EQ(commit("ann", 2, "a2"), ErrorCode::stale_member_epoch);
  EXPECT_EQ(commit("ann", 2, "a1"), ErrorCode::none);
}

TEST_F(Consumers, OutsidersCommitOnlyToAnEmptyGroupOrInATransaction) {
  rig.join("ann");
  EXPECT_EQ(commit("", -1, "a0"), ErrorCode::unknown_member_id);
  EXPECT_TRUE(rig.group->check_commit({.is_transactional = true}, {}, {}));
  const CommitClaim too_old{.claim = {.member_id = "ann", .generation = 2}};
  EXPECT_EQ(rig.group->check_commit(too_old, {}, {}).code(), ErrorCode::unsupported_version);
  rig.beat("ann", -1);
  EXPECT_EQ(commit("", -1, "a0"), ErrorCode::none);
}

TEST_F(Consumers, AMemberFetchesOffsetsOnlyInItsEpoch) {
  rig.join("ann");
  EXPECT_TRUE(rig.group->check_fetch(std::nullopt, -1));
  EXPECT_TRUE(rig.group->check_fetch("ann", 2));
  EXPECT_EQ(rig.group->check_fetch("ann", 1).code(), ErrorCode::stale_member_epoch);
  EXPECT_EQ(rig.group->check_fetch("bob", 2).code(), ErrorCode::unknown_member_id);
}

TEST_F(Consumers, CompactionLeavesNothingOfADeletedGroup) {
  settle_ann_and_bob();
  rig.tell(with_pattern("cid", "a.*"));
  rig.pass(1h);
  rig.delete_group();
  rig.fail_over();
  EXPECT_EQ(rig.group, nullptr);
  rig.compact(rig.log.size());
  EXPECT_TRUE(rig.log.empty());
}

}  // namespace
}  // namespace reprise
