#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using testing::ElementsAre;
using wire::ListOffsetsRequest;

// Offsets 0 to 2 at times 100 to 102 in epoch 0; then 3 and 4 at times 50 and 51 in epoch 1.
class Offsets : public testing::Test {
 protected:
  Offsets() {
    node.produce(topic, batch_of({"a", "b", "c"}, Compression::lz4, {}, {100}));
    node.restart();
    node.produce(topic, batch_of({"d", "e"}, Compression::none, {}, {50}));
  }

  std::string list(Timestamp question, Version version = 11, std::int32_t partition = 0,
                   LeaderEpoch epoch = {}) {
    const ListOffsetsRequest request{.topics = {{"orders", {{partition, epoch, question}}}}};
    const auto found = first_partition(node.call(request, version));
    if (found.error != ErrorCode::none) return std::string{name_of(found.error)};
    return fmt::format("offset {}, time {}, epoch {}", found.offset, found.timestamp,
                       found.leader_epoch);
  }

  std::string end_of(LeaderEpoch epoch, LeaderEpoch current = {}) {
    const wire::OffsetForLeaderEpochRequest request{.topics = {{"orders", {{0, current, epoch}}}}};
    const auto found = first_partition(node.call(request));
    if (found.error != ErrorCode::none) return std::string{name_of(found.error)};
    return fmt::format("epoch {} ends at {}", found.leader_epoch, found.end_offset);
  }

  std::string trim(Offset offset, const std::string& name = "orders") {
    const auto trimmed =
        first_partition(node.call(wire::DeleteRecordsRequest{.topics = {{name, {{0, offset}}}}}));
    if (trimmed.error != ErrorCode::none) return std::string{name_of(trimmed.error)};
    return fmt::format("starts at {}", trimmed.low_watermark);
  }

  TestNode node;
  TopicId topic = node.create_topic("orders", 2);
};

TEST_F(Offsets, AreListedForEachSpecialQuestion) {
  EXPECT_EQ(list(ListOffsetsRequest::latest), "offset 5, time -1, epoch 1");
  EXPECT_EQ(list(ListOffsetsRequest::earliest), "offset 0, time -1, epoch 0");
  EXPECT_EQ(list(ListOffsetsRequest::max_timestamp), "offset 2, time 102, epoch 0");
  EXPECT_EQ(list(ListOffsetsRequest::earliest_local), "offset 0, time -1, epoch 0");
  EXPECT_EQ(list(ListOffsetsRequest::latest_tiered), "offset -1, time -1, epoch -1");
  EXPECT_EQ(list(ListOffsetsRequest::earliest_pending_upload), "offset -1, time -1, epoch -1");
  EXPECT_EQ(list(ListOffsetsRequest::latest, 1), "offset 5, time -1, epoch -1");
}

TEST_F(Offsets, AreListedByTimeInsideCompressedBatches) {
  EXPECT_EQ(list({0}), "offset 0, time 100, epoch 0");
  EXPECT_EQ(list({101}), "offset 1, time 101, epoch 0");
  EXPECT_EQ(list({103}), "offset -1, time -1, epoch -1");
}

TEST_F(Offsets, OfAnEmptyPartition) {
  EXPECT_EQ(list(ListOffsetsRequest::earliest, 11, 1), "offset 0, time -1, epoch 1");
  EXPECT_EQ(list(ListOffsetsRequest::max_timestamp, 11, 1), "offset -1, time -1, epoch -1");
  EXPECT_EQ(list({0}, 11, 1), "offset -1, time -1, epoch -1");
}

TEST_F(Offsets, AreNotListedForAQuestionThatCannotBeAsked) {
  EXPECT_EQ(list({-7}), "UNSUPPORTED_VERSION");
  EXPECT_EQ(list(ListOffsetsRequest::max_timestamp, 6), "UNSUPPORTED_VERSION");
  EXPECT_EQ(list({0}, 11, 9), "UNKNOWN_TOPIC_OR_PARTITION");
  EXPECT_EQ(list({0}, 11, 0, {0}), "FENCED_LEADER_EPOCH");

  const auto twice = node.call(ListOffsetsRequest{.topics = {{"orders", {{0}, {0}}}}});
  ASSERT_EQ(twice.topics.at(0).partitions.size(), 1);
  EXPECT_EQ(first_partition(twice).error, ErrorCode::invalid_request);
}

TEST_F(Offsets, SayWhereEachLeaderEpochEnds) {
  EXPECT_EQ(end_of({0}), "epoch 0 ends at 3");
  EXPECT_EQ(end_of({1}, {1}), "epoch 1 ends at 5");
  EXPECT_EQ(end_of({2}), "epoch -1 ends at -1");
  EXPECT_EQ(end_of({-1}), "epoch -1 ends at -1");
  EXPECT_EQ(end_of({0}, {0}), "FENCED_LEADER_EPOCH");
  EXPECT_EQ(end_of({0}, {2}), "UNKNOWN_LEADER_EPOCH");
}

TEST_F(Offsets, BelowADeletionAreGoneForGood) {
  EXPECT_EQ(trim({4}), "starts at 4");
  node.machine().power_loss();
  node.restart();
  EXPECT_EQ(list(ListOffsetsRequest::earliest), "offset 4, time -1, epoch 1");
  EXPECT_EQ(list({0}), "offset 4, time 51, epoch 1");
  EXPECT_EQ(list(ListOffsetsRequest::max_timestamp), "offset 4, time 51, epoch 1");
  EXPECT_EQ(first_partition(node.call(fetch_request(topic, {3}))).error,
            ErrorCode::offset_out_of_range);
  EXPECT_EQ(first_partition(node.call(fetch_request(topic, {4}))).log_start_offset, Offset{4});
}

TEST_F(Offsets, AreDeletedUpToTheHighWatermarkAndNoFurther) {
  EXPECT_EQ(trim({6}), "OFFSET_OUT_OF_RANGE");
  EXPECT_EQ(trim({-2}), "OFFSET_OUT_OF_RANGE");
  EXPECT_THAT(node.values_in(topic), ElementsAre("a", "b", "c", "d", "e"));
  EXPECT_EQ(trim(wire::DeleteRecordsRequest::high_watermark), "starts at 5");
  EXPECT_EQ(trim({1}), "starts at 5");
}

TEST_F(Offsets, AreNotDeletedFromACompactedOrUnknownTopic) {
  node.create_topic("table", 1, {{"cleanup.policy", "compact"}});
  EXPECT_EQ(trim({0}, "table"), "POLICY_VIOLATION");
  EXPECT_EQ(trim({0}, "nowhere"), "UNKNOWN_TOPIC_OR_PARTITION");
}

}  // namespace
}  // namespace reprise::kafka
