#include <gtest/gtest.h>

#include "tests/core/controller/desk.hpp"

namespace reprise {
namespace {

class Reassignment : public testing::Test, public Desk {
 protected:
  Reassignment() : Desk(6) {}
};

TEST_F(Reassignment, RemovesNothingUntilTheAddedReplicasAreInSync) {
  create("123");
  ASSERT_EQ(reassign("453"), "done");
  EXPECT_EQ(placement_of("orders"), "45312");
  set_isr("1234");
  EXPECT_EQ(standing(), "leader 1, isr 1234, adding 45, removing 12");
  EXPECT_EQ(state().leader_epoch.value, 0);
  set_isr("12345");
  EXPECT_EQ(standing(), "leader 4, isr 345");
  EXPECT_EQ(placement_of("orders"), "453");
  EXPECT_EQ(state().leader_epoch.value, 1);
}

TEST_F(Reassignment, GivesALeaderThatStaysANewEpoch) {
  create("123");
  ASSERT_EQ(reassign("21"), "done");
  EXPECT_EQ(standing(), "leader 1, isr 12");
  EXPECT_EQ(state().leader_epoch.value, 1);
  EXPECT_EQ(state().min_isr, 1);
}

TEST_F(Reassignment, ReordersAtOnceWhoeverIsAway) {
  create("123");
  silence("123");
  ASSERT_EQ(reassign("321"), "done");
  EXPECT_EQ(placement_of("orders"), "321");
  EXPECT_TRUE(state().original.empty());
}

TEST_F(Reassignment, DoesNotStopWritesWhileATopicGrows) {
  create("1");
  ASSERT_EQ(reassign("123"), "done");
  EXPECT_EQ(state().min_isr, 1);
  set_isr("123");
  EXPECT_EQ(state().min_isr, 2);
}

TEST_F(Reassignment, WaitsUntilEnoughOfThoseThatRemainAreInSync) {
  create("123");
  set_isr("1");
  ASSERT_EQ(reassign("423"), "done");
  set_isr("14");
  EXPECT_EQ(standing(), "leader 1, isr 14, adding 4, removing 1");
  set_isr("143");
  EXPECT_EQ(standing(), "leader 4, isr 34");
}

TEST_F(Reassignment, NeverDropsTheOnlyReplicaWithTheRecords) {
  create("12");
  set_isr("1");
  silence("1");
  ASSERT_EQ(reassign("2"), "done");
  EXPECT_EQ(standing(), "no leader, eligible 1, removing 1");
  bring_back(1);
  set_isr("12");
  EXPECT_EQ(standing(), "leader 2, isr 2");
}

TEST_F(Reassignment, CanBeReplacedAndStillGoesBackToTheStart) {
  create("213");
  ASSERT_EQ(reassign("456"), "done");
  set_isr("1234");
  ASSERT_EQ(reassign("126"), "done");
  EXPECT_EQ(standing(), "leader 2, isr 1234, adding 6, removing 34");
  ASSERT_EQ(cancel_reassignment(), "done");
  EXPECT_EQ(standing(), "leader 2, isr 123");
  EXPECT_EQ(placement_of("orders"), "213");
  EXPECT_EQ(cancel_reassignment(), "NO_REASSIGNMENT_IN_PROGRESS");
}

TEST_F(Reassignment, WhenCancelledKeepsAddedReplicasThatMakeUpTheMinimum) {
  create("123");
  ASSERT_EQ(reassign("456"), "done");
  set_isr("14");
  ASSERT_EQ(cancel_reassignment(), "done");
  EXPECT_EQ(standing(), "leader 1, isr 14, removing 4");
  set_isr("142");
  EXPECT_EQ(standing(), "leader 1, isr 12");
}

TEST_F(Reassignment, CannotBeCancelledWhileOnlyAddedReplicasHoldTheRecords) {
  create("1");
  ASSERT_EQ(reassign("23"), "done");
  set_isr("12");
  silence("1");
  EXPECT_EQ(cancel_reassignment(), "INVALID_REPLICA_ASSIGNMENT");
}

TEST_F(Reassignment, IsRefusedAsInKafka) {
  create("123");
  for (const char* replicas : {"", "119", "129"}) {
    EXPECT_EQ(reassign(replicas), "INVALID_REPLICA_ASSIGNMENT") << replicas;
  }
  EXPECT_EQ(ask(Reassign{{"orders", 7}, brokers("1")}), "UNKNOWN_TOPIC_OR_PARTITION");
  EXPECT_EQ(ask(Reassign{{"orders", 0}, brokers("12"), false}), "INVALID_REPLICATION_FACTOR");
  EXPECT_EQ(ask(Reassign{{"orders", 0}, brokers("124"), false}), "done");
}

TEST_F(Reassignment, DoesNotWidenNewPartitions) {
  create("12");
  ASSERT_EQ(reassign("34"), "done");
  ASSERT_EQ(ask(AddPartitions{"orders", 2}), "done");
  EXPECT_EQ(image.topic("orders")->partitions[1].replicas.size(), 2U);
}

}  // namespace
}  // namespace reprise
