#include <algorithm>

#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Topics : public testing::Test {
 protected:
  ErrorCode create(const wire::CreateTopicsRequest::Topic& topic) {
    const auto created = node.call(wire::CreateTopicsRequest{.topics = {topic}}).topics.at(0);
    EXPECT_EQ(created.error_message.has_value(), created.error != ErrorCode::none);
    return created.error;
  }

  ErrorCode grow(const wire::CreatePartitionsRequest::Topic& topic, bool validate_only = false) {
    return node
        .call(wire::CreatePartitionsRequest{.topics = {topic}, .validate_only = validate_only})
        .topics.at(0)
        .error;
  }

  ErrorCode remove(const wire::DeleteTopicsRequest::Topic& topic) {
    return node.call(wire::DeleteTopicsRequest{.topics = {topic}}).topics.at(0).error;
  }

  // "name*partitions" for each topic.
  std::vector<std::string> listing() {
    std::vector<std::string> topics;
    for (const auto& topic : node.call(wire::MetadataRequest{}).topics) {
      topics.push_back(fmt::format("{}*{}", topic.name.value(), topic.partitions.size()));
    }
    return topics;
  }

  TestNode node{{{"num.partitions", "3"}}};
};

TEST_F(Topics, AreCreatedAsKafkaStreamsAsksAndTheReplyListsTheirConfigs) {
  const wire::CreateTopicsRequest request{
      .topics = {{.name = "store",
                  .configs = {{"cleanup.policy", "compact,delete"},
                              {"retention.ms", "-1"},
                              {"segment.bytes", "52428800"},
                              {"message.timestamp.type", "CreateTime"}}}}};
  const auto created = node.call(request).topics.at(0);
  ASSERT_EQ(created.error, ErrorCode::none);
  EXPECT_EQ(created.partition_count, 3);
  EXPECT_EQ(created.replication_factor, 1);
  EXPECT_EQ(created.id, node.call(wire::MetadataRequest{}).topics.at(0).id);

  const auto config = [&](std::string_view name) {
    const auto found =
        std::ranges::find(*created.configs, name, &wire::CreateTopicsResponse::Config::name);
    return std::pair{found->value.value(), found->source};
  };
  EXPECT_THAT(config("retention.ms"), testing::Pair("-1", wire::ConfigSource::dynamic_topic));
  EXPECT_THAT(config("retention.bytes"), testing::Pair("-1", wire::ConfigSource::default_value));
}

TEST_F(Topics, AreCreatedFromAssignmentsInAnyOrder) {
  EXPECT_EQ(create({.name = "placed", .assignments = {{1, {TestNode::id}}, {0, {TestNode::id}}}}),
            ErrorCode::none);
  EXPECT_THAT(listing(), ElementsAre("placed*2"));
}

TEST_F(Topics, AreNotCreatedFromABadRequest) {
  constexpr ErrorCode bad_assignment = ErrorCode::invalid_replica_assignment;
  node.create_topic("orders");
  EXPECT_EQ(create({.name = "orders"}), ErrorCode::topic_already_exists);
  EXPECT_EQ(create({.name = "../t"}), ErrorCode::invalid_topic_exception);
  EXPECT_EQ(create({.name = "t", .partition_count = 0}), ErrorCode::invalid_partitions);
  EXPECT_EQ(create({.name = "t", .partition_count = -2}), ErrorCode::invalid_partitions);
  EXPECT_EQ(create({.name = "t", .partition_count = 2'000'000'000}), ErrorCode::policy_violation);
  EXPECT_EQ(create({.name = "t", .replication_factor = 2}), ErrorCode::invalid_replication_factor);
  EXPECT_EQ(create({.name = "t", .replication_factor = 0}), ErrorCode::invalid_replication_factor);
  EXPECT_EQ(create({.name = "t", .assignments = {{1, {TestNode::id}}}}), bad_assignment);
  EXPECT_EQ(create({.name = "t", .assignments = {{0, {NodeId{9}}}}}), bad_assignment);
  EXPECT_EQ(create({.name = "t", .assignments = {{0, {}}}}), bad_assignment);
  EXPECT_EQ(create({.name = "t", .partition_count = 1, .assignments = {{0, {TestNode::id}}}}),
            ErrorCode::invalid_request);
  EXPECT_EQ(create({.name = "t", .configs = {{"retention.ms", std::nullopt}}}),
            ErrorCode::invalid_config);
  EXPECT_EQ(create({.name = "t", .configs = {{"retention.ms", "soon"}}}),
            ErrorCode::invalid_config);
  EXPECT_THAT(listing(), ElementsAre("orders*1"));
}

TEST_F(Topics, NamedTwiceAreRefusedOnceAndTheOthersGoAhead) {
  const auto created = node.call(wire::CreateTopicsRequest{.topics = {{"a"}, {"b"}, {"a"}}}).topics;
  ASSERT_EQ(created.size(), 2);
  EXPECT_EQ(created[0].error, ErrorCode::invalid_request);

  const auto grown =
      node.call(wire::CreatePartitionsRequest{.topics = {{"b", 4}, {"b", 5}}}).topics;
  ASSERT_EQ(grown.size(), 1);
  EXPECT_EQ(grown[0].error, ErrorCode::invalid_request);

  const auto deleted = node.call(wire::DeleteTopicsRequest{.names = {"b", "b"}}, 5).topics;
  ASSERT_EQ(deleted.size(), 1);
  EXPECT_EQ(deleted[0].error, ErrorCode::invalid_request);
  EXPECT_THAT(listing(), ElementsAre("b*3"));
}

TEST_F(Topics, OfOneRequestShareALimitOnPartitions) {
  const wire::CreateTopicsRequest request{.topics = {{"a", 6000}, {"b", 6000}},
                                          .validate_only = true};
  EXPECT_EQ(node.call(request).topics.at(0).error, ErrorCode::policy_violation);
}

TEST_F(Topics, ThatAreOnlyValidatedDoNotChange) {
  const auto validated =
      node.call(wire::CreateTopicsRequest{.topics = {{"a"}}, .validate_only = true});
  EXPECT_EQ(validated.topics.at(0).partition_count, 3);
  EXPECT_TRUE(validated.topics.at(0).id.known());
  node.create_topic("b");
  EXPECT_EQ(grow({"b", 2}, true), ErrorCode::none);
  EXPECT_THAT(listing(), ElementsAre("b*1"));
}

TEST_F(Topics, GrowAndTheNewPartitionsWorkAtOnce) {
  const TopicId topic = node.create_topic("orders");
  EXPECT_EQ(grow({"orders", 3}), ErrorCode::none);
  EXPECT_EQ(grow({"orders", 4, {{{{TestNode::id}}}}}), ErrorCode::none);
  EXPECT_EQ(node.produce(topic, batch_of({"a"}), 3), Offset{0});

  EXPECT_EQ(grow({"orders", 4}), ErrorCode::invalid_partitions);
  EXPECT_EQ(grow({"orders", 6, {{{{TestNode::id}}}}}), ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(grow({"orders", 2'000'000'000}), ErrorCode::policy_violation);
  EXPECT_EQ(grow({"nowhere", 2}), ErrorCode::unknown_topic_or_partition);
  EXPECT_THAT(listing(), ElementsAre("orders*4"));
}

TEST_F(Topics, AreDeletedByNameOrIdAndComeBackEmpty) {
  const TopicId first = node.create_topic("orders");
  node.produce(first, batch_of({"a"}));
  EXPECT_EQ(node.call(wire::DeleteTopicsRequest{.names = {"orders"}}, 1).topics.at(0).error,
            ErrorCode::none);

  const TopicId second = node.create_topic("orders");
  EXPECT_THAT(node.values_in(second), IsEmpty());
  EXPECT_EQ(first_partition(node.call(produce_request(first, batch_of({"b"})))).error,
            ErrorCode::unknown_topic_id);
  EXPECT_EQ(node.call(wire::DeleteTopicsRequest{.topics = {{.id = second}}}).topics.at(0).name,
            "orders");
  EXPECT_THAT(listing(), IsEmpty());
}

TEST_F(Topics, AreNotDeletedByABadRequest) {
  const TopicId id = node.create_topic("orders");
  EXPECT_EQ(remove({.name = "nowhere"}), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(remove({.id = {{1}}}), ErrorCode::unknown_topic_id);
  EXPECT_EQ(remove({}), ErrorCode::invalid_request);
  EXPECT_EQ(remove({"orders", id}), ErrorCode::invalid_request);
  const wire::DeleteTopicsRequest twice{.topics = {{.name = "orders"}, {.id = id}}};
  EXPECT_EQ(node.call(twice).topics.at(0).error, ErrorCode::invalid_request);
  EXPECT_THAT(listing(), ElementsAre("orders*1"));
}

TEST_F(Topics, AreNotDeletedIfTheBrokerForbidsIt) {
  TestNode careful{{{"delete.topic.enable", "false"}}};
  careful.create_topic("orders");
  const wire::DeleteTopicsRequest request{.topics = {{"orders"}}};
  EXPECT_EQ(careful.call(request).topics.at(0).error, ErrorCode::topic_deletion_disabled);
}

}  // namespace
}  // namespace reprise::kafka
