#include <gtest/gtest.h>

#include "tests/core/controller/desk.hpp"

namespace reprise {
namespace {

class Topics : public testing::Test, public Desk {};
class MinIsr : public testing::Test, public Desk {};

SettingEdits min_isr_of(const char* value) {
  return {{{"min.insync.replicas", value}}};
}

TEST_F(Topics, SpreadReplicasFromAStartThatMoves) {
  ASSERT_EQ(ask(CreateTopic{"a", 2, 2}), "done");
  ASSERT_EQ(ask(CreateTopic{"b"}), "done");
  ASSERT_EQ(ask(AddPartitions{"a", 3}), "done");
  EXPECT_EQ(placement_of("a"), "12 23 12");
  EXPECT_EQ(placement_of("b"), "312");
}

TEST_F(Topics, RefuseNamesThatAreTakenOrUnsafe) {
  ASSERT_EQ(ask(CreateTopic{"a.b"}), "done");
  EXPECT_EQ(ask(CreateTopic{"a.b"}), "TOPIC_ALREADY_EXISTS");
  EXPECT_EQ(ask(CreateTopic{"__cluster_metadata"}), "INVALID_REQUEST");
  for (const char* name : {"a_b", "__consumer_offsets", "", "..", "../x", "a b", "é"}) {
    EXPECT_EQ(ask(CreateTopic{name}), "INVALID_TOPIC_EXCEPTION") << name;
  }
  EXPECT_EQ(ask(CreateTopic{std::string(250, 'x')}), "INVALID_TOPIC_EXCEPTION");
  EXPECT_EQ(ask(CreateTopic{std::string(249, 'x')}), "done");
}

TEST_F(Topics, RefuseImpossibleShapes) {
  EXPECT_EQ(ask(CreateTopic{"a", 0}), "INVALID_PARTITIONS");
  EXPECT_EQ(ask(CreateTopic{"a", 2'000'000'000}), "POLICY_VIOLATION");
  EXPECT_EQ(ask(CreateTopic{"a", 1, 4}), "INVALID_REPLICATION_FACTOR");
  EXPECT_EQ(ask(CreateTopic{"a", 1, 1, {{{1}}}}), "INVALID_REQUEST");
  for (const Placement& placement : {Placement{{NodeId{9}}}, Placement{{{1}, {1}}},
                                     Placement{{NodeId{1}}, {{2}, {3}}}, Placement(1)}) {
    EXPECT_EQ(ask(CreateTopic{.name = "a", .placement = placement}), "INVALID_REPLICA_ASSIGNMENT");
  }
  ASSERT_EQ(ask(CreateTopic{"a", 2}), "done");
  EXPECT_EQ(ask(AddPartitions{"a", 2}), "INVALID_PARTITIONS");
  EXPECT_EQ(ask(AddPartitions{"a", 4, Placement{}}), "INVALID_REPLICA_ASSIGNMENT");
  EXPECT_EQ(ask(AddPartitions{"b", 4}), "UNKNOWN_TOPIC_OR_PARTITION");
}

TEST_F(Topics, GiveARecreatedTopicANewId) {
  ASSERT_EQ(ask(CreateTopic{"a"}), "done");
  const TopicId first = image.topic("a")->id;
  ASSERT_EQ(ask(DeleteTopic{first}), "done");
  ASSERT_EQ(ask(CreateTopic{"a"}), "done");
  EXPECT_NE(image.topic("a")->id, first);
  EXPECT_EQ(ask(DeleteTopic{first}), "UNKNOWN_TOPIC_ID");
  EXPECT_EQ(image.partition_count(), 1U);
}

TEST_F(Topics, EditSettingsWhollyOrNotAtAll) {
  ASSERT_EQ(ask(CreateTopic{.name = "a", .settings = {{"retention.ms", "5"}}}), "done");
  EXPECT_EQ(ask(EditTopicSettings{"a", {{{"segment.ms", "7"}, {"retention.ms", "soon"}}}}),
            "INVALID_CONFIG");
  EXPECT_EQ(image.topic("a")->settings, (SettingValues{{"retention.ms", "5"}}));
  EXPECT_EQ(ask(EditTopicSettings{"a", {{{"segment.ms", "7"}, {"retention.ms", std::nullopt}}}}),
            "done");
  EXPECT_EQ(image.topic("a")->settings, (SettingValues{{"segment.ms", "7"}}));
}

TEST_F(Topics, ReserveProducerIdsInBlocksThatNeverOverlap) {
  ASSERT_EQ(ask(ReserveProducerIds{{1}}), "done");
  const ProducerId next = image.next_producer_id();
  EXPECT_GT(next.value, 0);
  const Decision decision = decide(grounds, ReserveProducerIds{{2}}).value();
  EXPECT_EQ(std::get<ProducerIdsReserved>(decision.front()).first, next);
}

TEST_F(Topics, SpreadReplicasOverRacks) {
  for (const int broker : {1, 2, 3, 4, 5, 6}) {
    RegisterBroker life = registration(broker);
    life.broker.rack = broker <= 2 ? "a" : broker <= 4 ? "b" : "c";
    ASSERT_EQ(ask(life), "done");
  }
  ASSERT_EQ(ask(CreateTopic{"a", 6, 3}), "done");
  EXPECT_EQ(placement_of("a"), "135 352 524 246 461 613");
}

TEST_F(Topics, ReachASmallRackBeforeDoublingUpInALargeOne) {
  for (const int broker : {1, 2, 3, 4}) {
    RegisterBroker life = registration(broker);
    life.broker.rack = broker == 4 ? "small" : "large";
    ASSERT_EQ(ask(life), "done");
  }
  ASSERT_EQ(ask(CreateTopic{"a", 4, 2}), "done");
  EXPECT_EQ(placement_of("a"), "14 42 24 34");
}

TEST_F(Topics, GoToLiveBrokersWhereThereAreEnough) {
  silence("2");
  ASSERT_EQ(ask(CreateTopic{"a", 2, 2}), "done");
  ASSERT_EQ(ask(CreateTopic{"orders", 2}), "done");
  EXPECT_EQ(placement_of("a"), "13 31");
  EXPECT_EQ(placement_of("orders"), "132 312");
  EXPECT_EQ(standing(), "leader 1, isr 13");
}

TEST_F(Topics, StartWithAbsentReplicasEligibleWhileNothingCanBeCommitted) {
  silence("12");
  create("123");
  EXPECT_EQ(standing(), "leader 3, isr 3, eligible 12");
}

TEST_F(Topics, NeedARunningBroker) {
  silence("12");
  EXPECT_EQ(ask(CreateTopic{.name = "a", .placement = {brokers("12")}}),
            "INVALID_REPLICA_ASSIGNMENT");
  silence("3");
  EXPECT_EQ(ask(CreateTopic{"a"}), "INVALID_REPLICATION_FACTOR");
}

TEST_F(Topics, AreCreatedOnceByARequestHoweverLateItsCopiesCome) {
  const Uuid request = random.uuid();
  ASSERT_EQ(ask(CreateTopic{"a"}, request), "done");
  EXPECT_EQ(ask(CreateTopic{"a"}, request), "done");
  EXPECT_EQ(ask(CreateTopic{"a"}, random.uuid()), "TOPIC_ALREADY_EXISTS");
  ASSERT_EQ(ask(DeleteTopic{image.topic("a")->id}), "done");
  EXPECT_EQ(ask(CreateTopic{"a"}, request), "done");
  EXPECT_EQ(image.topic("a"), nullptr);
}

TEST_F(Topics, InheritTheProducersOfADeletedNamesake) {
  create("1");
  ASSERT_EQ(ask(ReserveProducerIds{{1}}), "done");
  EXPECT_EQ(image.topic("orders")->inherited_producers.value, 0);
  ASSERT_EQ(ask(DeleteTopic{orders().topic}), "done");
  create("1");
  EXPECT_EQ(image.topic("orders")->inherited_producers, image.next_producer_id());
}

TEST_F(Topics, LoseRecordsOnlyAtTheWordOfTheirPresentLeader) {
  create("123");
  ASSERT_EQ(ask(DeleteRecords{orders(), {0}, {10}}), "done");
  ASSERT_EQ(ask(DeleteRecords{orders(), {0}, {5}}), "done");
  silence("1");
  EXPECT_EQ(ask(DeleteRecords{orders(), {0}, {20}}), "NOT_LEADER_OR_FOLLOWER");
  EXPECT_EQ(ask(DeleteRecords{{orders().topic, 1}, {0}, {20}}), "UNKNOWN_TOPIC_OR_PARTITION");
  EXPECT_EQ(state().deleted_below.value, 10);
}

TEST_F(MinIsr, IsTwoOfThreeAndOtherwiseOne) {
  create("12");
  ASSERT_EQ(ask(CreateTopic{"three"}), "done");
  EXPECT_EQ(state().min_isr, 1);
  EXPECT_EQ(image.topic("three")->partitions[0].min_isr, 2);
}

TEST_F(MinIsr, FollowsTheStrongestSettingAsEachChanges) {
  create("123");
  file = {{"min.insync.replicas", "1"}};
  apply(review_settings(grounds));
  EXPECT_EQ(state().min_isr, 1);

  RegisterBroker strict = registration(2);
  strict.broker.settings = {{"min.insync.replicas", "3"}};
  ASSERT_EQ(ask(strict), "done");
  EXPECT_EQ(state().min_isr, 3);

  ASSERT_EQ(ask(EditBrokerSettings{{}, min_isr_of("1")}), "done");
  EXPECT_EQ(state().min_isr, 1);
  ASSERT_EQ(ask(EditBrokerSettings{{3}, min_isr_of("2")}), "done");
  EXPECT_EQ(state().min_isr, 2);
  ASSERT_EQ(ask(EditTopicSettings{"orders", min_isr_of("1")}), "done");
  EXPECT_EQ(state().min_isr, 1);
  ASSERT_EQ(ask(EditTopicSettings{"orders", {.replace_all = true}}), "done");
  EXPECT_EQ(state().min_isr, 2);
}

TEST_F(MinIsr, IgnoresBrokersThatHoldNoReplica) {
  create("12");
  ASSERT_EQ(ask(EditBrokerSettings{{3}, min_isr_of("2")}), "done");
  EXPECT_EQ(state().min_isr, 1);
}

TEST_F(MinIsr, IsCappedAtTheNumberOfReplicas) {
  create("12", {{"min.insync.replicas", "5"}});
  EXPECT_EQ(state().min_isr, 2);
}

TEST_F(MinIsr, WhenLoweredEndsEligibilityBecauseTheWatermarkMovesAgain) {
  create("123");
  set_isr("1");
  ASSERT_EQ(standing(), "leader 1, isr 1, eligible 23");
  ASSERT_EQ(ask(EditTopicSettings{"orders", min_isr_of("1")}), "done");
  EXPECT_EQ(standing(), "leader 1, isr 1");
}

}  // namespace
}  // namespace reprise
