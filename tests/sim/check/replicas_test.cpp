#include <gmock/gmock.h>

#include "sim/check/checkers.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum Fact::Kind;

// Starts with broker 1 leading epoch 0, and offsets 0..2 synced and committed on all three brokers.
class ReplicaCheckers : public testing::Test {
 protected:
  ReplicaCheckers() {
    story.metadata_log = {Uuid{{9}}, 0};
    story.topic_names[partition.topic] = "orders";
    begin();
  }

  void begin() {
    for (int node = 1; node <= 3; ++node) {
      story.node_names[NodeId{node}] = fmt::format("broker {}", node);
      tell(node, created, 0);
    }
    tell(1, leads, 0, 0);
    for (int node = 1; node <= 3; ++node) {
      for (int offset = 0; offset < 3; ++offset) append(node, offset, 0);
      tell(node, synced, 3);
      tell(node, committed, 3, 0);
    }
  }

  void turn_to_metadata() {
    partition = story.metadata_log;
    begin();
  }

  void tell(int node, Fact::Kind kind, int offset, int epoch = -1) {
    story.testimonies.push_back(
        {now += 1s, NodeId{node}, {kind, partition, Offset{offset}, LeaderEpoch{epoch}}});
  }

  void append(int node, int offset, int epoch, std::uint32_t checksum = 7) {
    tell(node, appended, offset, epoch);
    story.testimonies.back().fact.end = Offset{offset + 1};
    story.testimonies.back().fact.checksum = checksum;
  }

  // With an epoch, the node crosses a gap as it copies.
  void compact(int node, int from, int until, int epoch = -1) {
    tell(node, compacted, from, epoch);
    story.testimonies.back().fact.end = Offset{until};
  }

  void call_roll() { story.roll_call = {now, {{partition, {NodeId{1}, NodeId{2}, NodeId{3}}}}}; }

  std::vector<std::string_view> found() const {
    std::vector<std::string_view> names;
    for (const Anomaly& anomaly : check(story)) names.push_back(name_of(anomaly.kind));
    return names;
  }

  History story;
  PartitionId partition{Uuid{{1}}, 0};
  Time now{};
};

TEST_F(ReplicaCheckers, ACopyOfACompactedLogMayHaveGapsAndThinnerBatches) {
  compact(1, 0, 2);
  tell(3, restarted, 0);
  compact(3, 0, 1, 0);
  append(3, 1, 0, 8);
  append(3, 2, 0);
  tell(3, committed, 3, 0);
  tell(3, leads, 3, 1);
  call_roll();
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(ReplicaCheckers, ButNoGapBeyondWhatWasCompacted) {
  compact(1, 0, 1);
  tell(3, restarted, 0);
  compact(3, 0, 2, 0);
  ASSERT_THAT(found(), ElementsAre("replica-divergence"));
  EXPECT_THAT(check(story)[0].detail, HasSubstr("leaves out offset 1"));
}

TEST_F(ReplicaCheckers, AndNoOtherBatchThere) {
  compact(1, 0, 2);
  tell(3, cut, 2);
  append(3, 2, 0, 8);
  tell(3, committed, 3, 0);
  EXPECT_THAT(found(), ElementsAre("replica-divergence"));
}

TEST_F(ReplicaCheckers, FindNothingInAFailoverThatCutsAnUncommittedTail) {
  append(1, 3, 0);
  tell(2, leads, 3, 1);
  tell(1, recovered, 4);
  tell(1, cut, 3);
  for (int node = 1; node <= 3; ++node) append(node, 3, 1);
  for (int node = 1; node <= 3; ++node) tell(node, committed, 4, 1);
  call_roll();
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(ReplicaCheckers, TwoLeaders) {
  tell(2, leads, 3, 0);
  ASSERT_THAT(found(), ElementsAre("two-leaders"));
  EXPECT_EQ(check(story)[0].detail, "epoch 0 of orders-0 is led by broker 1, and by broker 2");
}

TEST_F(ReplicaCheckers, TwoLeadersOfTheMetadataLog) {
  turn_to_metadata();
  tell(3, leads, 3, 0);
  EXPECT_THAT(found(), ElementsAre("two-leaders"));
}

TEST_F(ReplicaCheckers, ALeaderThatRestartsIsAnotherLeader) {
  tell(1, leads, 0, 0);
  EXPECT_THAT(found(), IsEmpty());
  tell(1, recovered, 3);
  tell(1, leads, 3, 0);
  EXPECT_THAT(found(), ElementsAre("two-leaders"));
}

TEST_F(ReplicaCheckers, ReplicasThatDifferBelowTheHighWatermark) {
  append(1, 3, 0);
  append(2, 3, 0, 8);
  tell(1, committed, 4, 0);
  EXPECT_THAT(found(), IsEmpty());
  tell(2, committed, 4, 0);
  EXPECT_THAT(found(), ElementsAre("replica-divergence"));
}

TEST_F(ReplicaCheckers, ACommittedBatchThatChanges) {
  tell(2, cut, 2);
  append(2, 2, 0, 8);
  tell(2, committed, 3, 0);
  EXPECT_THAT(found(), ElementsAre("replica-divergence"));
}

TEST_F(ReplicaCheckers, AHighWatermarkBeyondTheLog) {
  tell(2, committed, 4, 0);
  EXPECT_THAT(found(), ElementsAre("replica-divergence"));
}

TEST_F(ReplicaCheckers, AReplicaInSyncThatLacksRecordsAtTheEnd) {
  tell(3, cut, 2);
  EXPECT_THAT(found(), IsEmpty());
  call_roll();
  EXPECT_THAT(found(), ElementsAre("replica-divergence"));
}

TEST_F(ReplicaCheckers, ReplicasInSyncWhoseTailsDiffer) {
  append(1, 3, 0);
  append(3, 3, 0, 8);
  call_roll();
  EXPECT_THAT(found(), ElementsAre("replica-divergence"));
}

TEST_F(ReplicaCheckers, AnUncleanLeaderIsOneLossAndNoDivergence) {
  append(1, 3, 0);
  tell(1, committed, 4, 0);
  tell(3, leads, 3, 1);
  append(1, 4, 0);
  tell(1, committed, 5, 0);
  tell(1, cut, 3);
  for (int node = 1; node <= 3; ++node) append(node, 3, 1);
  for (int node = 1; node <= 3; ++node) tell(node, committed, 4, 1);
  call_roll();
  ASSERT_THAT(found(), ElementsAre("lost-write"));
  EXPECT_THAT(check(story)[0].detail, HasSubstr("broker 3 leads orders-0 without"));
}

TEST_F(ReplicaCheckers, ALossDoesNotExcuseAFollowerThatKeepsWhatWasLost) {
  append(1, 3, 0);
  tell(1, committed, 4, 0);
  tell(3, leads, 3, 1);
  append(3, 3, 1);
  tell(3, committed, 4, 1);
  tell(1, committed, 4, 1);
  EXPECT_THAT(found(), ElementsAre("lost-write", "replica-divergence"));
}

TEST_F(ReplicaCheckers, TheMetadataLogMayLoseNothing) {
  turn_to_metadata();
  append(1, 3, 0);
  tell(1, committed, 4, 0);
  tell(3, leads, 3, 1);
  EXPECT_THAT(found(), ElementsAre("replica-divergence"));
}

TEST_F(ReplicaCheckers, ALeaderThatHearsLateOfItsEpochLosesNothing) {
  tell(2, leads, 3, 2);
  append(2, 3, 2);
  tell(2, committed, 4, 2);
  tell(3, leads, 3, 1);
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(ReplicaCheckers, UnsyncedClaim) {
  append(2, 3, 0);
  tell(2, recovered, 3);
  EXPECT_THAT(found(), IsEmpty());
  tell(2, recovered, 2);
  EXPECT_THAT(found(), ElementsAre("unsynced-claim"));
}

TEST_F(ReplicaCheckers, RotExcusesALogOnlyIfItIsReportedDamaged) {
  story.disk_harms = {{now, NodeId{2}}};
  tell(2, damaged, 0);
  tell(2, cut, 1);
  tell(2, recovered, 1);
  EXPECT_THAT(found(), IsEmpty());
  story.disk_harms.push_back({now, NodeId{3}});
  tell(3, recovered, 2);
  EXPECT_THAT(found(), ElementsAre("unsynced-claim"));
}

TEST_F(ReplicaCheckers, ALogOnASoundDiskIsNeitherDamagedNorMissing) {
  tell(2, damaged, 0);
  tell(3, created, 0);
  ASSERT_THAT(found(), ElementsAre("unsynced-claim"));
  EXPECT_EQ(check(story)[0].count, 2);
}

TEST_F(ReplicaCheckers, AWipeEndsAllClaims) {
  story.disk_harms = {{now, NodeId{2}, true}};
  tell(2, created, 0);
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(ReplicaCheckers, ACrashMayUndoACutOrARestart) {
  tell(2, cut, 1);
  tell(2, recovered, 3);
  tell(3, restarted, 10);
  tell(3, recovered, 3);
  call_roll();
  EXPECT_THAT(found(), IsEmpty());
}

}  // namespace
}  // namespace reprise::sim
