// Groups of the consumer protocol on whole nodes. The rules are tested in tests/core/group.
#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;

// The members of one group, "billing", which all subscribe to "orders".
class BillingGroup {
 public:
  explicit BillingGroup(TestWorld& world) : world_(world) {}

  // Unknown while the group has no coordinator.
  NodeId coordinator() {
    return world_.call(wire::FindCoordinatorRequest{.keys = {"billing"}})
        .coordinators.at(0)
        .node_id;
  }

  // These tell the answer: "epoch 2: 0 1", or an error.
  std::string join(const std::string& member) { return beat(member, 0, {}); }
  std::string beat(const std::string& member, std::int32_t epoch, std::vector<std::int32_t> owned) {
    wire::ConsumerGroupHeartbeatRequest request{.group_id = "billing",
                                                .member_id = member,
                                                .member_epoch = epoch,
                                                .rebalance_timeout_ms = 60'000,
                                                .topics = std::vector<std::string>{"orders"}};
    request.owned.emplace();
    if (!owned.empty()) request.owned->push_back({orders, std::move(owned)});
    const auto response = world_.call(request);
    if (response.error != ErrorCode::none) return std::string{name_of(response.error)};

    std::string told = fmt::format("epoch {}", response.member_epoch);
    if (!response.assignment) return told;
    for (const wire::AssignedTopic& topic : response.assignment->topics) {
      told += fmt::format(": {}", fmt::join(topic.partitions, " "));
    }
    return told;
  }

  ErrorCode commit(const std::string& member, std::int32_t epoch, std::int32_t partition) {
    wire::OffsetCommitRequest request{
        .group_id = "billing", .generation = epoch, .member_id = member};
    request.topics.push_back({.id = orders, .partitions = {{.index = partition, .offset = {7}}}});
    return first_partition(world_.call(request)).error;
  }

  Offset committed(std::int32_t partition) {
    wire::OffsetFetchRequest::Group group{.group_id = "billing"};
    group.topics.emplace().push_back({.id = orders, .partitions = {partition}});
    const auto response = world_.call(wire::OffsetFetchRequest{.groups = {group}});
    return first_partition(response.groups.at(0)).offset;
  }

  wire::ConsumerGroupDescribeResponse::Group describe() {
    return world_.call(wire::ConsumerGroupDescribeRequest{.group_ids = {"billing"}}).groups.at(0);
  }

  TopicId orders;

 private:
  TestWorld& world_;
};

class ConsumerProtocol : public testing::Test {
 protected:
  ConsumerProtocol() {
    group.orders = node.create_topic("orders", 4);
    group.coordinator();
    node.world().run_for(1s);
  }

  // A member of the classic protocol, whose metadata names "orders" in version 0.
  wire::JoinGroupResponse join_as_classic(const std::string& member) {
    const Bytes metadata{std::string{"\0\0\0\0\0\1\0\6orders\xff\xff\xff\xff", 18}};
    return node.call(wire::JoinGroupRequest{.group_id = "billing",
                                            .session_timeout_ms = 30'000,
                                            .rebalance_timeout_ms = 30'000,
                                            .member_id = member,
                                            .protocol_type = "consumer",
                                            .protocols = {{"range", metadata}}},
                     3);
  }

  ErrorCode beat_as_classic(const wire::JoinGroupResponse& joined) {
    const wire::HeartbeatRequest request{
        .group_id = "billing", .generation = joined.generation, .member_id = joined.member_id};
    return node.call(request).error;
  }

  void restart() {
    node.restart();
    node.world().run_for(1s);
  }

  TestNode node{{{"offsets.topic.num.partitions", "1"}}};
  BillingGroup group{node};
};

TEST_F(ConsumerProtocol, ARebalanceGoesOnAfterARestart) {
  EXPECT_EQ(group.join("ann"), "epoch 2: 0 1 2 3");
  EXPECT_EQ(group.join("bob"), "epoch 3");
  EXPECT_EQ(group.beat("ann", 2, {0, 1, 2, 3}), "epoch 2: 0 1");
  restart();

  EXPECT_EQ(group.beat("bob", 3, {}), "epoch 3");
  EXPECT_EQ(group.describe().state, "Reconciling");
  EXPECT_EQ(group.commit("ann", 2, 3), ErrorCode::none);
  EXPECT_EQ(group.beat("ann", 2, {0, 1}), "epoch 3: 0 1");
  EXPECT_EQ(group.beat("bob", 3, {}), "epoch 3: 2 3");
  EXPECT_EQ(group.commit("ann", 2, 3), ErrorCode::stale_member_epoch);
  EXPECT_EQ(group.committed(3), Offset{7});
}

TEST_F(ConsumerProtocol, TheBrokersOwnTimerRemovesASilentMember) {
  group.join("ann");
  node.world().run_for(46s);
  EXPECT_EQ(group.describe().state, "Empty");
  EXPECT_EQ(group.commit("ann", 2, 0), ErrorCode::unknown_member_id);
}

TEST_F(ConsumerProtocol, NewPartitionsAreAssigned) {
  group.join("ann");
  node.call(wire::CreatePartitionsRequest{.topics = {{"orders", 5}}, .timeout_ms = 10'000});
  EXPECT_EQ(group.beat("ann", 2, {0, 1, 2, 3}), "epoch 3: 0 1 2 3 4");
}

TEST_F(ConsumerProtocol, OffsetsOutlastAnUpgradeAndADowngrade) {
  ASSERT_EQ(group.commit("", -1, 0), ErrorCode::none);
  wire::JoinGroupResponse joined = join_as_classic("");
  EXPECT_EQ(group.describe().error, ErrorCode::group_id_not_found);
  EXPECT_THAT(group.join("ann"), testing::StartsWith("epoch 2: "));
  restart();

  EXPECT_EQ(group.describe().members.size(), 2U);
  EXPECT_EQ(beat_as_classic(joined), ErrorCode::rebalance_in_progress);
  joined = join_as_classic(joined.member_id);
  EXPECT_EQ(joined.generation, 2);
  EXPECT_EQ(group.beat("ann", -1, {}), "epoch -1");

  EXPECT_EQ(group.describe().error, ErrorCode::group_id_not_found);
  EXPECT_EQ(beat_as_classic(joined), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(join_as_classic(joined.member_id).leader, joined.member_id);
  restart();
  EXPECT_EQ(group.committed(0), Offset{7});
}

TEST(ConsumerProtocolOff, IsRefusedByName) {
  TestNode node{{{"group.coordinator.rebalance.protocols", "classic"}}};
  BillingGroup group{node};
  EXPECT_EQ(group.join("ann"), "UNSUPPORTED_VERSION");
  EXPECT_THAT(*group.describe().error_message, testing::HasSubstr("rebalance.protocols"));
}

class ConsumerFailover : public testing::Test {
 protected:
  ConsumerFailover() {
    for (const int broker : {1, 2, 3}) {
      cluster.restart(broker, {{"offsets.topic.num.partitions", "1"}});
    }
    group.orders = cluster.create_topic("orders", 2);
    first = go_to_coordinator_other_than(-1);
  }

  int go_to_coordinator_other_than(int broker) {
    cluster.at(broker == 1 ? 2 : 1);
    NodeId found;
    EXPECT_TRUE(cluster.eventually([&] {
      found = group.coordinator();
      return found.known() && found.value != broker;
    }));
    cluster.world().run_for(1s);
    cluster.at(found.value);
    return found.value;
  }

  TestCluster cluster;
  BillingGroup group{cluster};
  int first = 0;
};

TEST_F(ConsumerFailover, MembersKeepTheirEpochsAndPartitions) {
  EXPECT_EQ(group.join("ann"), "epoch 2: 0 1");
  EXPECT_EQ(group.commit("ann", 2, 1), ErrorCode::none);
  cluster.machine(first).crash();
  go_to_coordinator_other_than(first);

  EXPECT_EQ(group.beat("ann", 2, {0, 1}), "epoch 2: 0 1");
  EXPECT_EQ(group.committed(1), Offset{7});
  EXPECT_EQ(group.join("bob"), "epoch 3");
}

TEST_F(ConsumerFailover, ACoordinatorThatIsCutOffHandsOutNothing) {
  const sim::Remedy heal = cluster.cut_off(first);
  EXPECT_THAT(group.join("ann"), testing::HasSubstr("COORDINATOR"));
  go_to_coordinator_other_than(first);
  EXPECT_EQ(group.join("bob"), "epoch 2: 0 1");
  EXPECT_THAT(BillingGroup{cluster.at(first)}.beat("ann", 2, {}),
              testing::HasSubstr("COORDINATOR"));
}

TEST(LargeConsumerGroup, IsAssignedOnceForAllWhoJoinWithinASecond) {
  TestNode node{{{"offsets.topic.num.partitions", "1"}}};
  BillingGroup group{node};
  group.orders = node.create_topic("orders", 1);
  ASSERT_EQ(group.coordinator(), TestNode::id);
  for (int member = 1; member < 200; ++member) group.join(std::to_string(member));
  EXPECT_EQ(group.join("200"), "epoch 201");
  EXPECT_EQ(group.join("201"), "epoch 201");
  EXPECT_EQ(group.join("202"), "epoch 201");
  node.world().run_for(1s);
  EXPECT_EQ(group.beat("201", 201, {}), "epoch 203");
  EXPECT_EQ(group.beat("1", 2, {0}), "epoch 203: 0");
}

}  // namespace
}  // namespace reprise::kafka
