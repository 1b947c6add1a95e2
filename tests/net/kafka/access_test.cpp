// ACLs, credentials, quotas and the limits on connections.
#include <deque>

#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "tests/net/kafka/guarded_node.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> names_with_acls(GuardedNode& node, const AclFilter& filter = {}) {
  std::vector<std::string> names;
  for (const auto& resource : node.call_as("root", wire::DescribeAclsRequest{filter}).resources) {
    names.push_back(resource.name);
  }
  return names;
}

TEST(Acls, AreListedAndDeletedByFilterAndOutliveARestart) {
  GuardedNode node{{{"metadata.log.max.record.bytes.between.snapshots", "100"}}};
  Acl prefixed = allowing(Operation::read, ResourceKind::topic, "ord");
  prefixed.pattern = PatternType::prefixed;
  node.grant({prefixed, allowing(Operation::read, ResourceKind::topic, "orders"),
              allowing(Operation::read, ResourceKind::topic, "clicks")});
  node.restart();

  const AclFilter bearing{.name = "orders", .pattern = PatternType::match};
  EXPECT_THAT(names_with_acls(node, bearing), testing::ElementsAre("orders", "ord"));
  EXPECT_EQ(node.call_as("root", wire::DeleteAclsRequest{{bearing}}).outcomes.at(0).deleted.size(),
            2);
  EXPECT_THAT(names_with_acls(node), testing::ElementsAre("clicks"));
}

TEST(Acls, AnUnsoundOneIsRefusedAlone) {
  GuardedNode node;
  const Acl sound = allowing(Operation::read, ResourceKind::topic, "orders");
  const std::vector<Acl> acls{sound,
                              {.name = "orders", .principal = "alice"},
                              allowing(Operation::any, ResourceKind::topic, "orders"),
                              allowing(Operation::read, ResourceKind{99}, "orders"),
                              allowing(Operation::alter, ResourceKind::cluster, "ours")};
  const auto outcomes = node.call_as("root", wire::CreateAclsRequest{acls}).outcomes;
  for (std::size_t i = 0; i < acls.size(); ++i) {
    EXPECT_EQ(outcomes.at(i).error, i == 0 ? ErrorCode::none : ErrorCode::invalid_request);
  }
  EXPECT_THAT(names_with_acls(node), testing::ElementsAre("orders"));
}

TEST(Acls, WithoutAnAuthorizerSecurityIsDisabled) {
  TestNode node;
  EXPECT_EQ(node.call(wire::DescribeAclsRequest{}).error, ErrorCode::security_disabled);
}

TEST(Acls, ARefusalTellsNeitherWhatExistsNorItsName) {
  GuardedNode node;
  const TopicId orders = node.add_topic("orders");
  const wire::DeleteTopicsRequest request{{{.id = orders}, {.name = "nothing"}}};
  const auto topics = node.call_as("alice", request).topics;
  EXPECT_EQ(topics.at(0).error, ErrorCode::topic_authorization_failed);
  EXPECT_EQ(topics.at(1).error, ErrorCode::topic_authorization_failed);
  EXPECT_EQ(topics.at(0).name, std::nullopt);
  EXPECT_THAT(topics.at(0).error_message.value_or(""), testing::Not(testing::HasSubstr("orders")));
}

TEST(Acls, ARevocationReachesAFetchSessionThatIsUnderWay) {
  GuardedNode node;
  const TopicId orders = node.add_topic("orders");
  node.grant({allowing(Operation::read, ResourceKind::topic, "orders"),
              allowing(Operation::alter, ResourceKind::cluster, cluster_resource_name)});
  node.as("alice", [&](TestClient& client) {
    wire::FetchRequest request = fetch_request(orders, {0});
    request.session_epoch = 0;
    const wire::FetchResponse first = client.call(request);
    EXPECT_EQ(first_partition(first).error, ErrorCode::none);
    client.call(wire::DeleteAclsRequest{{AclFilter{}}});
    const wire::FetchRequest sequel{.session_id = first.session_id, .session_epoch = 1};
    EXPECT_EQ(first_partition(client.call(sequel)).error, ErrorCode::topic_authorization_failed);
  });
}

TEST(Acls, APatternBringsOnlyTheTopicsThatItsMemberMaySee) {
  GuardedNode node;
  const TopicId orders = node.add_topic("orders");
  node.add_topic("salaries");
  node.grant({allowing(Operation::read, ResourceKind::topic, "orders"),
              allowing(Operation::read, ResourceKind::group, "billing")});
  node.as("alice", [&](TestClient& client) {
    client.call(wire::FindCoordinatorRequest{.keys = {"billing"}});
    sleep_for(client.env, 1s);
    wire::ConsumerGroupHeartbeatRequest join{
        .group_id = "billing", .member_id = "a", .rebalance_timeout_ms = 1000, .pattern = ".*"};
    join.owned.emplace();
    EXPECT_THAT(client.call(join).assignment.value().topics,
                testing::ElementsAre(wire::AssignedTopic{orders, {0}}));
  });
}

TEST(Credentials, AreSetDescribedAndDeleted) {
  using Edits = wire::AlterUserScramCredentialsRequest;
  TestNode node;
  const auto upsertion = [](const char* user, std::int32_t iterations) {
    const Bytes some{std::string(64, 'x')};
    return Edits::Upsertion{user, ScramMechanism::sha512, iterations, some, some};
  };
  const auto outcomes =
      node.call(Edits{.upsertions = {upsertion("alice", 8192), upsertion("bob", 1),
                                     upsertion("carol", 4096), upsertion("carol", 4096)}})
          .outcomes;
  EXPECT_EQ(outcomes.at(0).error, ErrorCode::none);
  EXPECT_EQ(outcomes.at(1).error, ErrorCode::unacceptable_credential);
  EXPECT_EQ(outcomes.at(2).error, ErrorCode::duplicate_resource);

  node.restart();
  const auto users = node.call(wire::DescribeUserScramCredentialsRequest{}).users;
  ASSERT_EQ(users.size(), 1);
  EXPECT_EQ(users[0].credentials.at(0).iterations, 8192);

  const Edits deletion{{{"alice", ScramMechanism::sha512}}};
  EXPECT_EQ(node.call(deletion).outcomes.at(0).error, ErrorCode::none);
  EXPECT_EQ(node.call(deletion).outcomes.at(0).error, ErrorCode::resource_not_found);
}

TEST(Credentials, WithNoAclsAClientStillCannotMakeItselfANode) {
  GuardedNode node{{{"authorizer.class.name", ""}}};
  const auto set_by = [&](const char* caller, const char* user) {
    const Bytes some{std::string(32, 'x')};
    const wire::AlterUserScramCredentialsRequest request{
        .upsertions = {{user, ScramMechanism::sha256, 4096, some, some}}};
    return node.call_as(caller, request).outcomes.at(0).error;
  };
  EXPECT_EQ(set_by("alice", "bob"), ErrorCode::none);
  EXPECT_EQ(set_by("alice", "root"), ErrorCode::cluster_authorization_failed);
  EXPECT_EQ(set_by("root", "root"), ErrorCode::none);
}

ErrorCode set_quota(TestWorld& world, std::vector<wire::EntityPart> entity, const char* key,
                    double value) {
  const wire::AlterClientQuotasRequest request{{{std::move(entity), {{key, value}}}}};
  return world.call(request).outcomes.at(0).error;
}

TEST(ClientQuotas, AreDescribedByTheirParts) {
  using Question = wire::DescribeClientQuotasRequest;
  TestNode node;
  set_quota(node, {{"user", "alice"}}, "producer_byte_rate", 1000);
  set_quota(node, {{"user", "alice"}, {"client-id"}}, "consumer_byte_rate", 2000);
  set_quota(node, {{"user"}}, "producer_byte_rate", 3000);
  const auto rates = [&](const Question& question) {
    std::vector<double> found;
    const auto response = node.call(question);
    for (const auto& entry : response.entries.value()) found.push_back(entry.values.at(0).value);
    return found;
  };
  const Question::Condition alice{"user", Question::Match::by_name, "alice"};
  EXPECT_THAT(rates({}), testing::UnorderedElementsAre(1000, 2000, 3000));
  EXPECT_THAT(rates({{alice}}), testing::UnorderedElementsAre(1000, 2000));
  EXPECT_THAT(rates({{alice}, true}), testing::ElementsAre(1000));
  EXPECT_THAT(rates({{{"user", Question::Match::the_default}}}), testing::ElementsAre(3000));
}

TEST(ClientQuotas, WhatWouldNotBeHonouredIsRefused) {
  TestNode node;
  constexpr ErrorCode invalid = ErrorCode::invalid_request;
  EXPECT_EQ(set_quota(node, {{"user"}}, "request_percentage", 50), invalid);
  EXPECT_EQ(set_quota(node, {{"ip"}}, "producer_byte_rate", 50), invalid);
  for (const double rate : {0.0, -1.0, 1.5, 1e30, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_EQ(set_quota(node, {{"user"}}, "producer_byte_rate", rate), invalid) << rate;
  }
}

TEST(ClientQuotas, HoldAProducerAndAConsumerThatIgnoreTheirThrottleTimes) {
  TestNode node{{{"quota.window.num", "2"}}};
  const TopicId orders = node.create_topic("orders");
  set_quota(node, {{"client-id", "test"}}, "producer_byte_rate", 10'000);
  set_quota(node, {{"user"}}, "consumer_byte_rate", 20'000);
  node.with_client([&](TestClient& client) {
    const Bytes batch = batch_of({std::string(10'000, 'x')});
    Instant began = client.env.clock.now();
    wire::ProduceResponse produced;
    for (int sent = 0; sent < 12; ++sent) produced = client.call(produce_request(orders, batch));
    EXPECT_NEAR(produced.throttle_time_ms, 1000, 100);
    EXPECT_EQ((client.env.clock.now() - began) / 1s, 10);

    client.call(wire::MetadataRequest{});
    began = client.env.clock.now();
    for (Offset next{0}; next < Offset{12}; next = next + 1) {
      const auto fetched = first_partition(client.call(fetch_request(orders, next)));
      EXPECT_EQ(batches_in(fetched.records).size(), 1) << "no more than a burst at once";
    }
    EXPECT_EQ((client.env.clock.now() - began) / 1s, 4);
  });
}

bool is_let_in(TestClient& client) {
  const wire::ApiVersionsRequest hello;
  return client.try_call(hello, 0).ok();
}

TEST(ConnectionLimits, AnAddressGetsItsShareAndAgainWhenItCloses) {
  TestNode node{{{"max.connections.per.ip", "2"}}};
  node.with_client([&](TestClient& first) {
    std::optional<TestClient> second{first.env};
    EXPECT_TRUE(is_let_in(first));
    EXPECT_TRUE(is_let_in(*second));
    TestClient third{first.env};
    EXPECT_FALSE(is_let_in(third));
    second.reset();
    sleep_for(first.env, 1s);
    TestClient fourth{first.env};
    EXPECT_TRUE(is_let_in(fourth));
  });
  EXPECT_THAT(node.logged(), testing::Contains(testing::HasSubstr("max.connections.per.ip")));
}

TEST(ConnectionLimits, FollowersGetIntoABrokerThatIsFull) {
  TestCluster cluster;
  cluster.restart(1, {{"max.connections", "0"}});
  cluster.at(1).with_client([&](TestClient& client) { EXPECT_FALSE(is_let_in(client)); });
  const wire::CreateTopicsRequest request{
      {{.name = "orders", .assignments = {{0, nodes({1, 2, 3})}}}}};
  cluster.at(2).call(request);
  cluster.world().run_for(1min);
  EXPECT_EQ(cluster.partition().leader, NodeId{1});
  EXPECT_EQ(cluster.partition().isr.size(), 3);
}

TEST(Unregistering, TakesOnlyABrokerThatIsStoppedAndEmpty) {
  TestCluster cluster;
  cluster.place_topic("orders", nodes({1, 2}));
  const auto unregister = [&](int id) {
    return cluster.call(wire::UnregisterBrokerRequest{{id}}).error;
  };
  const auto known = [&] {
    return cluster.call(wire::DescribeClusterRequest{.include_fenced_brokers = true})
        .brokers.size();
  };
  EXPECT_EQ(unregister(3), ErrorCode::invalid_request);
  cluster.machine(2).crash();
  cluster.machine(3).crash();
  cluster.world().run_for(2 * TestCluster::lease);
  EXPECT_EQ(unregister(2), ErrorCode::invalid_request);
  EXPECT_EQ(unregister(3), ErrorCode::none);
  EXPECT_EQ(unregister(3), ErrorCode::broker_id_not_registered);
  EXPECT_EQ(known(), 2);

  cluster.restart(3);
  EXPECT_TRUE(cluster.eventually([&] { return known() == 3; }));
}

}  // namespace
}  // namespace reprise::kafka
