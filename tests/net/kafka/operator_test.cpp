// The APIs with which an operator moves leaders, replicas and voters.
#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using testing::IsEmpty;

class Operating : public testing::Test {
 protected:
  ErrorCode elect(wire::ElectionType type, std::int32_t partition = 0) {
    wire::ElectLeadersRequest request{.election = type};
    request.topics.emplace().push_back({"orders", {partition}});
    return first_partition(cluster.call(request)).error;
  }

  ErrorCode reassign(std::optional<std::vector<NodeId>> replicas, bool may_resize = true) {
    const wire::AlterPartitionReassignmentsRequest request{
        .may_change_replica_count = may_resize, .topics = {{"orders", {{0, std::move(replicas)}}}}};
    return first_partition(cluster.call(request)).error;
  }

  auto moving() { return cluster.call(wire::ListPartitionReassignmentsRequest{}); }

  auto quorum(const char* topic = "__cluster_metadata") {
    return cluster.call(wire::DescribeQuorumRequest{{{topic, {{.index = 0}}}}});
  }

  TestCluster cluster;
};

TEST_F(Operating, APreferredElectionGivesTheLeadBack) {
  constexpr auto preferred = wire::ElectionType::preferred;
  cluster.place_topic("orders", nodes({2, 3}));
  EXPECT_EQ(elect(preferred), ErrorCode::election_not_needed);
  EXPECT_EQ(elect(preferred, 1), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(elect(wire::ElectionType{7}), ErrorCode::invalid_request);
  EXPECT_THAT(cluster.call(wire::ElectLeadersRequest{}).topics.at(0).partitions, IsEmpty());

  cluster.machine(2).crash();
  ASSERT_TRUE(cluster.comes_to_be_led_by({3}));
  EXPECT_EQ(elect(preferred), ErrorCode::preferred_leader_not_available);
  cluster.restart(2);
  ASSERT_TRUE(cluster.eventually([&] { return cluster.partition().isr.size() == 2; }));
  EXPECT_EQ(first_partition(cluster.call(wire::ElectLeadersRequest{}, 0)).error, ErrorCode::none);
  EXPECT_EQ(cluster.partition().leader, NodeId{2});
}

TEST_F(Operating, AnUncleanElectionTakesAReplicaThatIsOutOfSync) {
  constexpr auto unclean = wire::ElectionType::unclean;
  cluster.place_topic("orders", nodes({2, 3}), {{"min.insync.replicas", "1"}});
  EXPECT_EQ(elect(unclean), ErrorCode::election_not_needed);
  cluster.machine(2).crash();
  ASSERT_TRUE(cluster.comes_to_be_led_by({3}));
  cluster.machine(3).crash();
  ASSERT_TRUE(cluster.comes_to_be_led_by({}));
  EXPECT_EQ(elect(unclean), ErrorCode::eligible_leaders_not_available);

  cluster.restart(2);
  EXPECT_EQ(elect(unclean), ErrorCode::none);
  EXPECT_EQ(cluster.partition().leader, NodeId{2});
}

TEST_F(Operating, AReassignmentIsListedUntilItIsCancelledOrDone) {
  const TopicId topic = cluster.place_topic("orders", nodes({2}));
  cluster.at(2).produce(topic, batch_of({"a"}));
  cluster.at(1);
  EXPECT_EQ(reassign(std::nullopt), ErrorCode::no_reassignment_in_progress);
  EXPECT_EQ(reassign(nodes({2})), ErrorCode::none);
  EXPECT_EQ(reassign(nodes({7})), ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(reassign(nodes({2, 3}), false), ErrorCode::invalid_replication_factor);

  const sim::Remedy resume = cluster.machine(3).pause();
  EXPECT_EQ(reassign(nodes({3})), ErrorCode::none);
  const auto move = first_partition(moving());
  EXPECT_EQ(move.replicas, nodes({3, 2}));
  EXPECT_EQ(move.adding, nodes({3}));
  EXPECT_EQ(move.removing, nodes({2}));
  EXPECT_EQ(reassign(std::nullopt), ErrorCode::none);
  EXPECT_THAT(moving().topics, IsEmpty());
  EXPECT_EQ(cluster.partition().replicas, nodes({2}));

  resume();
  EXPECT_EQ(reassign(nodes({3})), ErrorCode::none);
  ASSERT_TRUE(cluster.eventually([&] { return moving().topics.empty(); }));
  ASSERT_TRUE(cluster.at(3).comes_to_be_led_by({3}));
  EXPECT_THAT(cluster.values_in(topic), testing::ElementsAre("a"));
}

TEST_F(Operating, EachBrokerTellsTheSizesOfItsOwnReplicas) {
  const TopicId topic = cluster.place_topic("orders", nodes({1, 2}));
  const Bytes batch = batch_of({"a"});
  cluster.produce(topic, batch);
  wire::DescribeLogDirsRequest request;
  const auto directory = [&](int broker) {
    return cluster.at(broker).call(request).directories.at(0);
  };
  EXPECT_EQ(directory(2).path, "data");
  EXPECT_EQ(first_partition(directory(2)).bytes, batch.size());
  EXPECT_THAT(directory(3).topics, IsEmpty());

  request.topics = {{{"orders", {0, 0, 1}}, {"absent", {0}}}};
  EXPECT_EQ(directory(1).topics.at(0).partitions.size(), 1);
  request.topics->clear();
  EXPECT_THAT(directory(1).topics, IsEmpty());
}

TEST_F(Operating, AnyBrokerDescribesTheQuorumAndChangesItsVoters) {
  EXPECT_EQ(first_partition(quorum("orders")).error, ErrorCode::unknown_topic_or_partition);
  cluster.start_spare_controller();
  const auto before = first_partition(quorum());
  EXPECT_EQ(before.leader, NodeId{9});
  EXPECT_EQ(before.voters.size(), 1);
  ASSERT_EQ(before.observers.size(), 4);
  const auto spare =
      *std::ranges::find(before.observers, NodeId{8}, &wire::DescribeQuorumResponse::Member::node);

  wire::AddRaftVoterRequest add{"another", 30'000, spare.node, spare.directory};
  EXPECT_EQ(cluster.call(add).error, ErrorCode::inconsistent_cluster_id);
  add.cluster_id = std::nullopt;
  EXPECT_EQ(cluster.call(add).error, ErrorCode::invalid_request);
  add.listeners = {{"OTHER", "elsewhere", 1}, {"CONTROLLER", "spare", 9093}};
  EXPECT_EQ(cluster.call(add).error, ErrorCode::none);
  EXPECT_EQ(cluster.call(add).error, ErrorCode::duplicate_voter);
  std::set<std::string> hosts;
  for (const auto& node : quorum().nodes) hosts.insert(node.listeners.at(0).host);
  EXPECT_THAT(hosts, testing::ElementsAre("controller", "spare"));

  const wire::RemoveRaftVoterRequest remove{.voter = spare.node, .directory = spare.directory};
  EXPECT_EQ(cluster.call(remove).error, ErrorCode::none);
  EXPECT_EQ(cluster.call(remove).error, ErrorCode::voter_not_found);
  EXPECT_EQ(first_partition(quorum()).voters.size(), 1);
}

}  // namespace
}  // namespace reprise::kafka
