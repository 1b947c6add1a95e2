#include <map>

#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

wire::MetadataRequest metadata_about(const std::vector<std::string>& names,
                                     bool may_create = false) {
  wire::MetadataRequest request{.allow_auto_topic_creation = may_create};
  request.topics.emplace();
  for (const std::string& name : names) request.topics->push_back({.name = name});
  return request;
}

TEST(ApiVersions, AdvertisesWhatIsServedAndProduceFromVersionZero) {
  TestNode node;
  std::string ranges;
  for (const auto& api : node.call(wire::ApiVersionsRequest{"rdk", "2.0.2"}).apis) {
    ranges += fmt::format("{}:{}-{} ", api.key, api.oldest, api.newest);
  }
  EXPECT_EQ(ranges,
            "0:0-13 1:4-18 2:1-11 3:0-13 8:2-10 9:1-10 10:0-6 11:0-9 12:0-4 13:0-5 14:0-5 15:0-6 "
            "16:0-5 17:0-1 18:0-5 19:2-7 20:1-6 21:0-2 22:0-5 23:2-4 24:0-5 25:0-4 26:0-5 27:1-2 "
            "28:0-6 29:1-3 30:1-3 31:1-3 32:1-4 33:0-2 35:1-5 36:0-2 37:0-3 42:0-3 43:0-2 44:0-1 "
            "45:0-1 46:0-0 47:0-0 48:0-1 49:0-1 50:0-0 51:0-0 55:0-2 60:0-2 61:0-0 64:0-0 65:0-0 "
            "66:0-2 68:0-1 69:0-1 75:0-0 80:0-1 81:0-0 ");
}

TEST(ApiVersions, ChecksHowAClientIntroducesItselfAndWhomItExpects) {
  TestNode node;
  const std::string cluster = node.call(wire::DescribeClusterRequest{}).cluster_id;
  const auto verdict = [&](const wire::ApiVersionsRequest& request) {
    return node.call(request).error;
  };
  EXPECT_EQ(verdict({"a b", "1"}), ErrorCode::invalid_request);
  EXPECT_EQ(verdict({"a", ""}), ErrorCode::invalid_request);
  EXPECT_EQ(verdict({"a", "1", cluster, TestNode::id}), ErrorCode::none);
  EXPECT_EQ(verdict({"a", "1", cluster}), ErrorCode::invalid_request);
  EXPECT_EQ(verdict({"a", "1", cluster, {2}}), ErrorCode::rebootstrap_required);
  EXPECT_EQ(verdict({"a", "1", "another", TestNode::id}), ErrorCode::rebootstrap_required);
}

TEST(Metadata, NamesTheListenersAddressAControllerAndAStableCluster) {
  TestNode node{{{"listeners", "INSIDE://broker:9000,OUTSIDE://broker:9092"},
                 {"listener.security.protocol.map", "INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT"},
                 {"advertised.listeners", "INSIDE://broker:9000,OUTSIDE://gateway:19092"},
                 {"broker.rack", "east"}}};
  const auto metadata = node.call(wire::MetadataRequest{});
  ASSERT_EQ(metadata.brokers.size(), 1);
  EXPECT_EQ(metadata.brokers[0].host, "gateway");
  EXPECT_EQ(metadata.brokers[0].port, 19092);
  EXPECT_EQ(metadata.brokers[0].rack, "east");
  EXPECT_EQ(metadata.controller_id, metadata.brokers[0].id);

  node.restart();
  const auto cluster = node.call(wire::DescribeClusterRequest{});
  EXPECT_EQ(cluster.cluster_id, metadata.cluster_id);
  EXPECT_EQ(cluster.controller_id, TestNode::id);
  EXPECT_EQ(cluster.brokers.at(0).host, "gateway");
}

TEST(Metadata, NullMeansAllTopicsAndEmptyNoneExceptInVersionZero) {
  TestNode node;
  node.create_topic("a");
  node.create_topic("b");
  EXPECT_EQ(node.call(wire::MetadataRequest{}, 1).topics.size(), 2);
  EXPECT_EQ(node.call(metadata_about({}), 1).topics.size(), 0);
  EXPECT_EQ(node.call(metadata_about({}), 0).topics.size(), 2);
}

TEST(Metadata, ATopicIsCreatedBeforeItIsAnswered) {
  TestNode node{{{"num.partitions", "3"}}};
  const auto topic = node.call(metadata_about({"orders"}, true)).topics.at(0);
  EXPECT_EQ(topic.error, ErrorCode::none);
  ASSERT_EQ(topic.partitions.size(), 3);
  EXPECT_EQ(topic.partitions[2].index, 2);
  EXPECT_EQ(topic.partitions[2].leader, TestNode::id);
  EXPECT_THAT(topic.partitions[2].isr, ElementsAre(TestNode::id));
  EXPECT_EQ(node.produce(topic.id, batch_of({"a"}), 2), Offset{0});
}

TEST(Metadata, CreationNeedsTheSettingAndTheFlagWhichOldVersionsImply) {
  constexpr ErrorCode unknown = ErrorCode::unknown_topic_or_partition;
  TestNode node;
  EXPECT_EQ(node.call(metadata_about({"orders"}), 4).topics.at(0).error, unknown);
  EXPECT_EQ(node.call(metadata_about({"orders"}), 3).topics.at(0).error, ErrorCode::none);
  EXPECT_EQ(node.call(metadata_about({"../etc"}, true)).topics.at(0).error,
            ErrorCode::invalid_topic_exception);

  TestNode strict{{{"auto.create.topics.enable", "false"}}};
  EXPECT_EQ(strict.call(metadata_about({"orders"}, true)).topics.at(0).error, unknown);
}

TEST(Metadata, TwoClientsThatCreateOneTopicBothGetIt) {
  TestNode node;
  node.with_client([](TestClient& one) {
    TestClient other{one.env};
    const auto first = one.send(metadata_about({"orders"}, true));
    const auto second = other.call(metadata_about({"orders"}, true)).topics.at(0);
    EXPECT_EQ(second.error, ErrorCode::none);
    EXPECT_EQ(one.receive(first).topics.at(0).id, second.id);
  });
}

TEST(Metadata, OneRequestCreatesOnlySoManyTopicsAndTheRestAreToBeAskedAgain) {
  TestNode node;
  std::vector<std::string> names(102);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("topic-{}", i);
  const auto count_errors = [&] {
    std::map<ErrorCode, int> counts;
    for (const auto& topic : node.call(metadata_about(names, true)).topics) ++counts[topic.error];
    return counts;
  };
  EXPECT_EQ(count_errors()[ErrorCode::leader_not_available], 2);
  EXPECT_EQ(count_errors()[ErrorCode::none], 102);
}

TEST(Metadata, ATopicNamedManyTimesIsDescribedOnce) {
  TestNode node;
  node.create_topic("orders");
  EXPECT_EQ(node.call(metadata_about(std::vector<std::string>(1000, "orders"))).topics.size(), 1);
}

TEST(Metadata, FindsATopicByItsIdFromVersionTwelve) {
  TestNode node;
  wire::MetadataRequest request{.topics = {{{.id = node.create_topic("orders")}}}};
  EXPECT_EQ(node.call(request, 12).topics.at(0).name, "orders");
  EXPECT_EQ(node.call(request, 11).topics.at(0).error, ErrorCode::invalid_request);
  request.topics->front().id = {{1}};
  EXPECT_EQ(node.call(request, 12).topics.at(0).error, ErrorCode::unknown_topic_id);
}

TEST(Metadata, TheLeaderEpochRisesWithEachRestart) {
  TestNode node;
  node.create_topic("orders");
  const LeaderEpoch before = first_partition(node.call(wire::MetadataRequest{})).leader_epoch;
  node.restart();
  EXPECT_GT(first_partition(node.call(wire::MetadataRequest{})).leader_epoch, before);
}

TEST(Metadata, EverybodyIsAuthorizedToDoEverything) {
  TestNode node;
  node.create_topic("orders");
  const wire::MetadataRequest request{.include_cluster_authorized_operations = true,
                                      .include_topic_authorized_operations = true};
  EXPECT_EQ(node.call(request, 10).topics.at(0).authorized_operations, 3576);
  EXPECT_EQ(node.call(request, 10).cluster_authorized_operations, 8096);
  EXPECT_EQ(node.call(wire::DescribeClusterRequest{true}).authorized_operations, 8096);
  EXPECT_EQ(node.call(wire::DescribeClusterRequest{}).authorized_operations,
            wire::operations_omitted);
}

TEST(DescribeCluster, DescribesOnlyBrokers) {
  TestNode node;
  wire::DescribeClusterRequest request{.endpoint_type = wire::EndpointType::controller};
  EXPECT_EQ(node.call(request).error, ErrorCode::mismatched_endpoint_type);
  request.endpoint_type = wire::EndpointType{7};
  EXPECT_EQ(node.call(request).error, ErrorCode::unsupported_endpoint_type);
  EXPECT_THAT(node.call(request).brokers, IsEmpty());
}

}  // namespace
}  // namespace reprise::kafka
