#include "core/controller/decide.hpp"

#include <gmock/gmock.h>

#include "sim/world/random_stream.hpp"

namespace reprise {
namespace {

class ControllerRules : public testing::Test {
 protected:
  ControllerRules() {
    for (const std::int32_t id : {1, 2, 3}) ask(RegisterBroker{{.id = {id}}});
  }

  // Through the records' encoding, as on the way to every broker.
  std::string_view ask(const Change& change) {
    const Result<Decision> decision = decide(image, change, random);
    if (!decision) return name_of(decision.code());
    for (const MetadataRecord& record : *decision) {
      const MetadataRecord decoded = decode_metadata_record(encode_metadata_record(record)).value();
      EXPECT_TRUE(decoded == record);
      image.apply(decoded);
    }
    return "done";
  }

  // "12 23": the replicas of each partition.
  std::string placement_of(std::string_view topic) const {
    std::string text;
    for (const PartitionState& partition : image.topic(topic)->partitions) {
      if (!text.empty()) text += ' ';
      for (const NodeId node : partition.replicas) text += std::to_string(node.value);
    }
    return text;
  }

  Image image;
  sim::RandomStream random{1, "controller"};
};

TEST_F(ControllerRules, SpreadReplicasFromAStartThatMoves) {
  ASSERT_EQ(ask(CreateTopic{"a", 2, 2}), "done");
  ASSERT_EQ(ask(CreateTopic{"b"}), "done");
  ASSERT_EQ(ask(AddPartitions{"a", 3}), "done");
  EXPECT_EQ(placement_of("a"), "12 23 12");
  EXPECT_EQ(placement_of("b"), "312");
}

TEST_F(ControllerRules, RefuseNamesThatAreTakenOrUnsafe) {
  ASSERT_EQ(ask(CreateTopic{"a.b"}), "done");
  EXPECT_EQ(ask(CreateTopic{"a.b"}), "TOPIC_ALREADY_EXISTS");
  EXPECT_EQ(ask(CreateTopic{"__cluster_metadata"}), "INVALID_REQUEST");
  for (const char* name : {"a_b", "__consumer_offsets", "", "..", "../x", "a b", "é"}) {
    EXPECT_EQ(ask(CreateTopic{name}), "INVALID_TOPIC_EXCEPTION") << name;
  }
  EXPECT_EQ(ask(CreateTopic{std::string(250, 'x')}), "INVALID_TOPIC_EXCEPTION");
  EXPECT_EQ(ask(CreateTopic{std::string(249, 'x')}), "done");
}

TEST_F(ControllerRules, RefuseImpossibleShapes) {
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

TEST_F(ControllerRules, GiveARecreatedTopicANewId) {
  ASSERT_EQ(ask(CreateTopic{"a"}), "done");
  const TopicId first = image.topic("a")->id;
  ASSERT_EQ(ask(DeleteTopic{first}), "done");
  ASSERT_EQ(ask(CreateTopic{"a"}), "done");
  EXPECT_NE(image.topic("a")->id, first);
  EXPECT_EQ(ask(DeleteTopic{first}), "UNKNOWN_TOPIC_ID");
  EXPECT_EQ(image.partition_count(), 1U);
}

TEST_F(ControllerRules, RaiseTheEpochsOfARestartedLeaderOnly) {
  ASSERT_EQ(ask(CreateTopic{"a", 2}), "done");
  ASSERT_EQ(ask(RegisterBroker{{.id = {2}}}), "done");
  EXPECT_EQ(image.topic("a")->partitions[0].leader_epoch.value, 0);
  EXPECT_EQ(image.topic("a")->partitions[1].leader_epoch.value, 1);
}

TEST_F(ControllerRules, EditSettingsWhollyOrNotAtAll) {
  ASSERT_EQ(ask(CreateTopic{.name = "a", .settings = {{"retention.ms", "5"}}}), "done");
  EXPECT_EQ(ask(EditTopicSettings{"a", {{{"segment.ms", "7"}, {"retention.ms", "soon"}}}}),
            "INVALID_CONFIG");
  EXPECT_EQ(image.topic("a")->settings, (SettingValues{{"retention.ms", "5"}}));
  EXPECT_EQ(ask(EditTopicSettings{"a", {{{"segment.ms", "7"}, {"retention.ms", std::nullopt}}}}),
            "done");
  EXPECT_EQ(image.topic("a")->settings, (SettingValues{{"segment.ms", "7"}}));
}

TEST_F(ControllerRules, ReserveProducerIdsInBlocksThatNeverOverlap) {
  ASSERT_EQ(ask(ReserveProducerIds{{1}}), "done");
  const ProducerId next = image.next_producer_id();
  EXPECT_GT(next.value, 0);
  const Decision decision = decide(image, ReserveProducerIds{{2}}, random).value();
  EXPECT_EQ(std::get<ProducerIdsReserved>(decision.front()).first, next);
}

TEST(MetadataRecords, OfALaterReleaseAreRefused) {
  using namespace std::string_literals;
  EXPECT_EQ(decode_metadata_record(Bytes{"\0\x63\0\1"s}).code(), ErrorCode::unsupported_version);
  EXPECT_EQ(decode_metadata_record(Bytes{"\0\1\0\x63"s}).code(), ErrorCode::unsupported_version);
}

}  // namespace
}  // namespace reprise
