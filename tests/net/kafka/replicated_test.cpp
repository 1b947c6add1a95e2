// What the APIs of every client say when there are several brokers.
#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class Replicated : public testing::Test {
 protected:
  auto listed(Timestamp question, Version version = 11) {
    const wire::ListOffsetsRequest request{.topics = {{"orders", {{.timestamp = question}}}}};
    return first_partition(cluster.call(request, version));
  }

  TestCluster cluster;
};

TEST_F(Replicated, OnlyLiveBrokersAreListedAndOneOfThemAsController) {
  cluster.place_topic("orders", nodes({3, 2}));
  cluster.machine(3).crash();
  ASSERT_TRUE(cluster.comes_to_be_led_by({2}));
  const auto metadata = cluster.call(wire::MetadataRequest{});
  EXPECT_EQ(metadata.brokers.size(), 2);
  EXPECT_EQ(metadata.controller_id, NodeId{1});
  EXPECT_EQ(first_partition(metadata).offline_replicas, nodes({3}));
  const auto in_version_0 = first_partition(cluster.call(wire::MetadataRequest{}, 0));
  EXPECT_EQ(in_version_0.error, ErrorCode::replica_not_available);
  EXPECT_EQ(in_version_0.replicas, nodes({2}));

  EXPECT_EQ(cluster.call(wire::DescribeClusterRequest{}).brokers.size(), 2);
  const auto all = cluster.call(wire::DescribeClusterRequest{.include_fenced_brokers = true});
  EXPECT_FALSE(all.brokers.at(1).is_fenced);
  EXPECT_TRUE(all.brokers.at(2).is_fenced);

  cluster.machine(2).crash();
  ASSERT_TRUE(cluster.comes_to_be_led_by({}));
  EXPECT_EQ(cluster.partition().error, ErrorCode::leader_not_available);
}

TEST_F(Replicated, ALeaderThatLacksTheClientsListenerIsNotNamed) {
  cluster.restart(3, {{"listeners", "OTHER://broker-3:9092"},
                      {"inter.broker.listener.name", "OTHER"},
                      {"listener.security.protocol.map", "OTHER:PLAINTEXT,CONTROLLER:PLAINTEXT"}});
  cluster.place_topic("orders", nodes({3}));
  EXPECT_EQ(cluster.partition().error, ErrorCode::listener_not_found);
  EXPECT_EQ(cluster.partition().leader, NodeId{});
  EXPECT_EQ(first_partition(cluster.call(wire::MetadataRequest{}, 5)).error,
            ErrorCode::leader_not_available);
}

TEST_F(Replicated, WithNoControllerRequestsAreAnsweredInTheirTime) {
  cluster.world().machine("controller").pause();
  Duration began = cluster.world().now();
  const auto took = [&] {
    return cluster.world().now() - std::exchange(began, cluster.world().now());
  };

  const wire::MetadataRequest creating{.topics = {{{.name = "a"}, {.name = "b"}}}};
  EXPECT_EQ(cluster.call(creating).topics.at(1).error, ErrorCode::leader_not_available);
  EXPECT_LT(took(), 3s);
  const wire::CreateTopicsRequest create{.topics = {{"c"}, {"d"}}, .timeout_ms = 700};
  EXPECT_EQ(cluster.call(create).topics.at(1).error, ErrorCode::request_timed_out);
  EXPECT_LT(took(), 1s);
  EXPECT_EQ(cluster.call(wire::ListPartitionReassignmentsRequest{.timeout_ms = 700}).error,
            ErrorCode::request_timed_out);
  EXPECT_LT(took(), 1s);
  EXPECT_EQ(cluster.call(wire::InitProducerIdRequest{}).error,
            ErrorCode::coordinator_load_in_progress);
}

TEST_F(Replicated, AClientAtTheWrongBrokerIsToldWhoLeads) {
  const TopicId topic = cluster.place_topic("orders", nodes({2, 1}));
  for (const int follower_or_stranger : {1, 3}) {
    cluster.at(follower_or_stranger);
    const auto produced = cluster.call(produce_request(topic, batch_of({"a"})));
    EXPECT_EQ(first_partition(produced).error, ErrorCode::not_leader_or_follower);
    EXPECT_EQ(first_partition(produced).current_leader.value().id, NodeId{2});
    EXPECT_EQ(produced.node_endpoints.value().at(0).host, "broker-2");
    const auto fetched = cluster.call(fetch_request(topic, {0}));
    EXPECT_EQ(first_partition(fetched).current_leader.value().id, NodeId{2});
    EXPECT_EQ(fetched.node_endpoints.value().at(0).host, "broker-2");
  }
}

TEST_F(Replicated, AFetchBeyondTheWatermarkWaitsForTheFollowers) {
  const TopicId topic = cluster.place_topic("orders", nodes({1, 2}));
  const sim::Remedy resume = cluster.machine(2).pause();
  for (const char* value : {"a", "b"}) {
    wire::ProduceRequest request = produce_request(topic, batch_of({value}));
    request.acks = 1;
    EXPECT_EQ(first_partition(cluster.call(request)).error, ErrorCode::none);
  }
  wire::FetchRequest request = fetch_request(topic, {1});
  const auto too_early = first_partition(cluster.call(request));
  EXPECT_EQ(too_early.error, ErrorCode::none);
  EXPECT_THAT(values_in(too_early.records), IsEmpty());

  request.max_wait_ms = 60'000;
  cluster.world().after(500ms, resume);
  EXPECT_THAT(values_in(first_partition(cluster.call(request)).records), ElementsAre("b"));
}

TEST_F(Replicated, ALongPollEndsWithTheLeadership) {
  const TopicId topic = cluster.place_topic("orders", nodes({1, 2}));
  cluster.with_client([&](TestClient& consumer) {
    wire::FetchRequest request = fetch_request(topic, {0});
    request.max_wait_ms = 60'000;
    const auto poll = consumer.send(request);
    TestClient admin{consumer.env, "broker-3"};
    admin.call(wire::AlterPartitionReassignmentsRequest{.topics = {{"orders", {{0, nodes({2})}}}}});
    const auto answer = first_partition(consumer.receive(poll));
    EXPECT_EQ(answer.error, ErrorCode::not_leader_or_follower);
    EXPECT_EQ(answer.current_leader.value().id, NodeId{2});
  });
}

TEST_F(Replicated, ANewLeaderTellsNoLatestOffsetUntilItsWatermarkIsCurrent) {
  const TopicId topic = cluster.place_topic("orders", nodes({1, 2, 3}));
  cluster.produce(topic, batch_of({"committed"}));
  cluster.world().run_for(1s);
  // Broker 3 keeps its lease and its place in the ISR, and copies nothing more.
  const sim::Remedy mend = cluster.world().network().hinder(
      {.from = {{"broker-3"}}, .to = {{"broker-1", "broker-2"}}, .cuts = true});
  wire::ProduceRequest request = produce_request(topic, batch_of({"b"}, {}, {}, {2000}));
  request.acks = 1;
  cluster.call(request);
  cluster.world().run_for(1s);
  cluster.machine(1).crash();
  ASSERT_TRUE(cluster.at(2).comes_to_be_led_by({2}));

  EXPECT_EQ(listed(wire::ListOffsetsRequest::latest).error, ErrorCode::offset_not_available);
  EXPECT_EQ(listed(wire::ListOffsetsRequest::latest, 4).error, ErrorCode::leader_not_available);
  EXPECT_EQ(listed({2000}).error, ErrorCode::offset_not_available);
  EXPECT_EQ(listed({1000}).offset, Offset{0});
  EXPECT_EQ(listed(wire::ListOffsetsRequest::earliest).offset, Offset{0});
  mend();
  EXPECT_TRUE(cluster.eventually(
      [&] { return listed(wire::ListOffsetsRequest::latest).offset == Offset{2}; }));
}

TEST_F(Replicated, ABrokerThatIsBehindDoesNotDenyATopicToAnOperator) {
  cluster.world().network().stall("broker-2", "controller", 1800ms);
  cluster.place_topic("orders", nodes({1}));
  EXPECT_THAT(cluster.at(2).call(wire::MetadataRequest{}).topics, IsEmpty());
  const wire::DeleteTopicsRequest request{.topics = {{.name = "orders"}}};
  EXPECT_EQ(cluster.call(request).topics.at(0).error, ErrorCode::none);
}

}  // namespace
}  // namespace reprise::kafka
