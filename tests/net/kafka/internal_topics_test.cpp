#include "core/ledger/internal_topics.hpp"

#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

wire::MetadataResponse::Topic describe_offsets_topic(TestWorld& world) {
  const wire::MetadataRequest request{.topics = {{{.name = std::string{offsets_topic}}}},
                                      .allow_auto_topic_creation = false};
  return world.call(request).topics.at(0);
}

TEST(InternalTopics, HoldAKeyWhereJavaWouldPutIt) {
  EXPECT_EQ(partition_for_key("hello", 1000), 99'162'322 % 1000);
  EXPECT_EQ(partition_for_key("polygenelubricants", 50), 0);  // Its hash is -2^31.
  EXPECT_EQ(partition_for_key("\u00e9", 1000), 0xE9);
  EXPECT_EQ(partition_for_key("\U0001F600", 1000), (31 * 0xD83D + 0xDE00) % 1000);
}

TEST(InternalTopics, AreMadeWhenACoordinatorIsFirstSought) {
  TestNode node{{{"offsets.topic.num.partitions", "3"}}};
  EXPECT_EQ(describe_offsets_topic(node).error, ErrorCode::unknown_topic_or_partition);

  const wire::FindCoordinatorRequest request{.key = "a", .keys = {"a", "b"}};
  EXPECT_EQ(node.call(request, 0).node_id, TestNode::id);
  EXPECT_EQ(node.call(request).coordinators.at(1).host, "broker");
  EXPECT_TRUE(describe_offsets_topic(node).is_internal);
  EXPECT_THAT(describe_offsets_topic(node).partitions, testing::SizeIs(3));
}

TEST(InternalTopics, WaitForAsManyBrokersAsAreConfigured) {
  TestNode node{{{"offsets.topic.replication.factor", "3"}}};
  EXPECT_EQ(node.call(wire::FindCoordinatorRequest{.key = "a"}, 3).error,
            ErrorCode::coordinator_not_available);
}

TEST(InternalTopics, CannotBeDeletedOrGrownByAClient) {
  TestNode node{{{"offsets.topic.num.partitions", "1"}}};
  node.call(wire::FindCoordinatorRequest{.keys = {"a"}});
  const std::string name{offsets_topic};
  const wire::DeleteTopicsRequest deletion{.topics = {{.name = name}}};
  EXPECT_EQ(node.call(deletion).topics.at(0).error, ErrorCode::invalid_topic_exception);
  const wire::CreatePartitionsRequest growth{.topics = {{.name = name, .count = 2}}};
  EXPECT_EQ(node.call(growth).topics.at(0).error, ErrorCode::invalid_topic_exception);
}

TEST(DescribeTopicPartitions, GoesThroughAllPartitionsInPages) {
  TestNode node;
  node.create_topic("a", 3);
  node.create_topic("b", 1);
  node.create_topic("c", 1);
  wire::DescribeTopicPartitionsRequest request{.partition_limit = 2};
  std::vector<std::string> pages;
  do {
    const auto response = node.call(request);
    std::string& page = pages.emplace_back();
    for (const auto& topic : response.topics) {
      for (const auto& partition : topic.partitions) {
        page += fmt::format("{}{} ", *topic.name, partition.index);
      }
    }
    request.cursor = response.next_cursor;
  } while (request.cursor);
  EXPECT_THAT(pages, testing::ElementsAre("a0 a1 ", "a2 b0 ", "c0 "));
}

}  // namespace
}  // namespace reprise::kafka
