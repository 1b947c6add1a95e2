#include <gmock/gmock.h>

#include "tests/net/kafka/group_requests.hpp"

namespace reprise::kafka::billing {
namespace {

using namespace std::chrono_literals;

class CommittedOffsets : public testing::Test {
 protected:
  explicit CommittedOffsets(SettingValues settings = {})
      : node{quick_settings(std::move(settings))} {
    await_coordinator(node);
  }

  ErrorCode delete_offset() {
    const auto response = node.call(wire::OffsetDeleteRequest{"billing", {{"orders", {{0}}}}});
    return response.topics.empty() ? response.error : first_partition(response).error;
  }

  void begin_producer() {
    const wire::InitProducerIdRequest request{"pipeline", 600'000};
    node.call(wire::FindCoordinatorRequest{"pipeline", wire::FindCoordinatorRequest::KeyType{1}},
              3);
    node.world().run_for(1s);
    const auto given = node.call(request);
    ASSERT_EQ(given.error, ErrorCode::none);
    producer = given.producer_id;
    epoch = given.producer_epoch;
  }

  // From version 5 on, the commit itself brings the group into the transaction.
  ErrorCode commit_in_transaction(std::int64_t offset, const wire::JoinGroupResponse& member = {},
                                  Version version = 5) {
    const wire::TxnOffsetCommitRequest request{
        .transactional_id = "pipeline",
        .group_id = "billing",
        .producer_id = producer,
        .producer_epoch = epoch,
        .generation = member.generation,
        .member_id = member.member_id,
        .topics = {{.name = "orders", .partitions = {{.offset = {offset}}}}}};
    return first_partition(node.call(request, version)).error;
  }

  void end_transaction(bool commits) {
    const auto ended = node.call(wire::EndTxnRequest{"pipeline", producer, epoch, commits});
    ASSERT_EQ(ended.error, ErrorCode::none);
    epoch = ended.producer_epoch;
    node.world().run_for(1s);
  }

  TestNode node;
  TopicId orders = node.create_topic("orders", 2);
  ProducerId producer;
  ProducerEpoch epoch;
};

TEST_F(CommittedOffsets, NoneIsNoErrorEvenInAnUnknownGroupOrTopic) {
  EXPECT_EQ(committed(node), "-1");
  commit(node, 5);
  auto request = offsets_request();
  request.topics = {
      {{.name = "orders", .partitions = {1, 7}}, {.name = "gone", .partitions = {0}}}};
  const auto response = node.call(request, 7);
  ASSERT_EQ(response.topics.size(), 2U);
  for (const auto& topic : response.topics) {
    for (const auto& partition : topic.partitions) {
      EXPECT_EQ(partition.offset, Offset{});
      EXPECT_EQ(partition.error, ErrorCode::none);
    }
  }
}

TEST_F(CommittedOffsets, ComeBackWithTheirMetadataAndEpochWhenAllAreAskedFor) {
  auto request = commit_request(5);
  request.topics[0].id = orders;
  request.topics[0].partitions = {{1, {5}, {3}, "note"}};
  EXPECT_EQ(first_partition(node.call(request)).error, ErrorCode::none);
  node.restart();

  const auto groups =
      node.call(wire::OffsetFetchRequest{.groups = {{"other"}, {"billing"}}}).groups;
  EXPECT_TRUE(groups.at(0).topics.empty());
  EXPECT_EQ(groups.at(1).topics.at(0).id, orders);
  const auto found = first_partition(groups.at(1));
  EXPECT_EQ(std::tuple(found.index, found.offset, found.leader_epoch, *found.metadata),
            std::tuple(1, Offset{5}, LeaderEpoch{3}, "note"));
}

TEST_F(CommittedOffsets, BadPartitionsDoNotSpoilTheRest) {
  auto request = commit_request(5);
  request.topics[0].partitions.push_back({1, {5}, {}, std::string(4097, 'x')});
  request.topics[0].partitions.push_back({2, {5}});
  const auto outcomes = node.call(request, by_name).topics.at(0).partitions;
  EXPECT_EQ(outcomes.at(1).error, ErrorCode::offset_metadata_too_large);
  EXPECT_EQ(outcomes.at(2).error, ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(committed(node), "5");
}

TEST_F(CommittedOffsets, AreToldOnceHoweverOftenARequestNamesThem) {
  commit(node, 5);
  auto request = offsets_request();
  request.groups[0].topics->at(0).partitions = {0, 0, 0};
  request.groups.push_back({"billing"});
  const auto groups = node.call(request, by_name).groups;
  EXPECT_EQ(groups.at(0).topics.at(0).partitions.size(), 1U);
  EXPECT_EQ(groups.at(1).error, ErrorCode::invalid_request);
}

TEST_F(CommittedOffsets, DoNotPassToANewTopicOfTheSameName) {
  commit(node, 5);
  node.call(wire::DeleteTopicsRequest{.topics = {{.id = orders}}, .timeout_ms = 5000});
  node.create_topic("orders");
  EXPECT_EQ(committed(node), "-1");

  auto by_old_id = commit_request(6);
  by_old_id.topics[0].id = orders;
  EXPECT_EQ(first_partition(node.call(by_old_id)).error, ErrorCode::unknown_topic_id);
  node.restart();
  EXPECT_EQ(state(node), "Dead");
}

TEST_F(CommittedOffsets, CanBeDeletedOnceNobodyReadsTheTopic) {
  EXPECT_EQ(delete_offset(), ErrorCode::group_id_not_found);
  commit(node, 5, join_alone(node));
  EXPECT_EQ(delete_offset(), ErrorCode::group_subscribed_to_topic);
  node.world().run_for(1min);
  EXPECT_EQ(delete_offset(), ErrorCode::none);
  node.restart();
  EXPECT_EQ(committed(node), "-1");
}

TEST_F(CommittedOffsets, AreUnstableUntilTheirTransactionEnds) {
  commit(node, 5);
  begin_producer();
  EXPECT_EQ(commit_in_transaction(8), ErrorCode::none);
  node.restart();
  EXPECT_EQ(committed(node), "5");
  EXPECT_EQ(committed(node, true), "UNSTABLE_OFFSET_COMMIT");
  end_transaction(true);
  EXPECT_EQ(committed(node, true), "8");

  EXPECT_EQ(commit_in_transaction(13), ErrorCode::none);
  end_transaction(false);
  EXPECT_EQ(committed(node, true), "8");
  node.restart();
  EXPECT_EQ(committed(node, true), "8");
}

TEST_F(CommittedOffsets, OfAFencedProducerAreDropped) {
  begin_producer();
  const ProducerEpoch first = epoch;
  EXPECT_EQ(commit_in_transaction(8), ErrorCode::none);
  node.call(wire::InitProducerIdRequest{"pipeline", 600'000});
  begin_producer();
  EXPECT_EQ(committed(node, true), "-1");
  epoch = first;
  EXPECT_EQ(commit_in_transaction(9), ErrorCode::invalid_producer_epoch);
}

TEST_F(CommittedOffsets, OfAZombieMemberAreRefusedInATransactionToo) {
  begin_producer();
  const auto zombie = join_alone(node);
  node.world().run_for(1min);
  join_alone(node);
  EXPECT_EQ(commit_in_transaction(8, zombie), ErrorCode::unknown_member_id);
  EXPECT_EQ(committed(node, true), "-1");
}

TEST_F(CommittedOffsets, OfAnOlderProducerNeedTheGroupInTheTransaction) {
  begin_producer();
  EXPECT_EQ(commit_in_transaction(8, {}, 3), ErrorCode::invalid_txn_state);
  node.call(wire::AddOffsetsToTxnRequest{"pipeline", producer, epoch, "billing"});
  EXPECT_EQ(commit_in_transaction(8, {}, 3), ErrorCode::none);
}

class CompactedOffsets : public CommittedOffsets {
 protected:
  CompactedOffsets()
      : CommittedOffsets(
            {{"offsets.topic.segment.bytes", "1048576"}, {"log.cleaner.backoff.ms", "1000"}}) {}

  // Fills segments with commits in the other partition.
  void write_megabytes() {
    auto request = commit_request(0);
    request.topics[0].partitions = {{1, {0}, {}, std::string(4000, 'x')}};
    node.with_client([&](TestClient& client) {
      for (int i = 0; i < 600; ++i) client.call(request, by_name);
    });
  }

  std::int64_t bytes_in_log() {
    const wire::DescribeLogDirsRequest request{{{{"__consumer_offsets", {0}}}}};
    return first_partition(node.call(request).directories.at(0)).bytes;
  }
};

TEST_F(CompactedOffsets, AnOlderPendingCommitNeverBeatsALaterPlainOne) {
  begin_producer();
  EXPECT_EQ(commit_in_transaction(8), ErrorCode::none);
  commit(node, 3);
  end_transaction(true);
  EXPECT_EQ(committed(node, true), "3");

  write_megabytes();
  node.world().run_for(30s);
  ASSERT_LT(bytes_in_log(), 1'500'000);
  node.restart();
  EXPECT_EQ(committed(node, true), "3");
}

class ExpiringOffsets : public CommittedOffsets {
 protected:
  ExpiringOffsets()
      : CommittedOffsets({{"offsets.retention.minutes", "1"},
                          {"offsets.retention.check.interval.ms", "1000"}}) {}
};

TEST_F(ExpiringOffsets, StayWhileTheTopicIsReadAndGoWithTheGroupLater) {
  const auto ann = join_alone(node);
  commit(node, 5, ann);
  for (int beat = 0; beat < 20; ++beat) {
    node.world().run_for(5s);
    EXPECT_EQ(node.call(heartbeat_request(ann)).error, ErrorCode::none);
  }
  node.world().run_for(65s);
  EXPECT_EQ(committed(node), "5");
  node.world().run_for(10s);
  EXPECT_EQ(committed(node), "-1");
  node.restart();
  EXPECT_EQ(state(node), "Dead");
}

TEST_F(ExpiringOffsets, StayWhileATransactionMayChangeThem) {
  commit(node, 5);
  begin_producer();
  commit_in_transaction(8);
  node.world().run_for(2min);
  EXPECT_EQ(committed(node), "5");
}

TEST_F(ExpiringOffsets, StayForAsLongAsAnOldClientAsks) {
  auto request = commit_request(5);
  request.retention_time_ms = 120'000;
  node.call(request, 4);
  node.restart();
  node.world().run_for(100s);
  EXPECT_EQ(committed(node), "5");
  node.world().run_for(25s);
  EXPECT_EQ(committed(node), "-1");
}

}  // namespace
}  // namespace reprise::kafka::billing
