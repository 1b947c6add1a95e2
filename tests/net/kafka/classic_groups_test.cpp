#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "tests/net/kafka/group_requests.hpp"

namespace reprise::kafka::billing {
namespace {

using namespace std::chrono_literals;

class ClassicGroups : public testing::Test {
 protected:
  ClassicGroups() {
    node.create_topic("orders");
    await_coordinator(node);
  }

  TestNode node{quick_settings()};
};

TEST_F(ClassicGroups, ANewMemberLearnsItsIdFirstUnlessItIsOldOrStatic) {
  const auto told = node.call(join_request(), 4);
  EXPECT_EQ(told.error, ErrorCode::member_id_required);
  EXPECT_EQ(state(node), "Empty");
  EXPECT_EQ(node.call(join_request(told.member_id), 4).leader, told.member_id);

  auto old = join_request();
  old.group_id = "old";
  EXPECT_EQ(node.call(old, 3).generation, 1);
  auto fixed = join_request("", "host-1");
  fixed.group_id = "static";
  EXPECT_EQ(node.call(fixed).generation, 1);
}

TEST_F(ClassicGroups, WorkersOfAnyProtocolWaitForTheirLeadersAssignment) {
  const auto worker = [](const std::string& name, const std::string& id = "") {
    auto request = join_request(id, name);
    request.protocol_type = "connect";
    request.protocols = {{"sessioned", Bytes{"\xff" + name}}};
    return request;
  };
  node.with_client([&](TestClient& ann) {
    TestClient bob{ann.env};
    const std::string ann_id = ann.call(worker("ann")).member_id;
    const auto bob_joins = bob.send(worker("bob"));
    sleep_for(ann.env, 1s);
    const auto leader = ann.call(worker("ann", ann_id));
    const auto follower = bob.receive(bob_joins);
    ASSERT_EQ(leader.members.size(), 2U);
    EXPECT_EQ(leader.members[1].metadata.view(), std::string{"\xff"} + "bob");
    EXPECT_TRUE(follower.members.empty());

    const auto bob_syncs = bob.send(sync_request(follower));
    sleep_for(ann.env, 5s);
    const auto own = ann.call(sync_request(leader, {{follower.member_id, Bytes{"tasks"}}}));
    EXPECT_EQ(own.assignment.view(), "");
    EXPECT_EQ(bob.receive(bob_syncs).assignment.view(), "tasks");
  });
}

TEST_F(ClassicGroups, AStaticMemberRestartsWithoutARebalanceAndFencesItsFormerSelf) {
  const auto former = join_alone(node, "host-1");
  const auto restarted = node.call(join_request("", "host-1"));
  EXPECT_NE(restarted.member_id, former.member_id);
  EXPECT_EQ(restarted.generation, former.generation);
  EXPECT_TRUE(restarted.skip_assignment);
  EXPECT_EQ(node.call(sync_request(restarted)).assignment.view(), "everything");

  node.restart();
  auto zombie = heartbeat_request(former);
  zombie.instance_id = "host-1";
  EXPECT_EQ(node.call(zombie).error, ErrorCode::fenced_instance_id);
  EXPECT_EQ(node.call(heartbeat_request(restarted)).error, ErrorCode::none);
}

TEST_F(ClassicGroups, WhoMayCommitDependsOnTheGroupsState) {
  EXPECT_EQ(commit(node, 1), ErrorCode::none);
  const auto ann = join_alone(node);
  EXPECT_EQ(commit(node, 2), ErrorCode::unknown_member_id);

  node.with_client([](TestClient& bob) { std::ignore = bob.send(join_request("", "bob")); });
  node.world().run_for(1s);
  EXPECT_EQ(state(node), "PreparingRebalance");
  EXPECT_EQ(commit(node, 3, ann), ErrorCode::none);

  const auto next = node.call(join_request(ann.member_id));
  EXPECT_EQ(commit(node, 4, next), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(commit(node, 5, ann), ErrorCode::illegal_generation);

  node.world().run_for(1min);
  EXPECT_EQ(commit(node, 6, next), ErrorCode::unknown_member_id);
  EXPECT_EQ(committed(node), "3");
  EXPECT_EQ(commit(node, 7), ErrorCode::none);
}

TEST_F(ClassicGroups, AnUnknownGroupIsDeadAndAClassicOneIsNoConsumerGroup) {
  const wire::DescribeGroupsRequest describe{{"billing"}};
  EXPECT_EQ(node.call(describe, 5).groups.at(0).error, ErrorCode::none);
  EXPECT_EQ(node.call(describe, 5).groups.at(0).state, "Dead");
  EXPECT_EQ(node.call(describe, 6).groups.at(0).error, ErrorCode::group_id_not_found);

  join_alone(node);
  EXPECT_EQ(node.call(describe).groups.at(0).members.at(0).assignment.view(), "everything");
  EXPECT_EQ(node.call(wire::ConsumerGroupDescribeRequest{{"billing"}}).groups.at(0).error,
            ErrorCode::group_id_not_found);
}

TEST_F(ClassicGroups, AreListedByStateAndType) {
  join_alone(node);
  EXPECT_EQ(node.call(wire::ListGroupsRequest{{"STABLE"}, {"Classic"}}).groups.size(), 1U);
  EXPECT_EQ(node.call(wire::ListGroupsRequest{{"Empty"}}).groups.size(), 0U);
  EXPECT_EQ(node.call(wire::ListGroupsRequest{{}, {"consumer"}}).groups.size(), 0U);
}

TEST_F(ClassicGroups, AreDeletedForGoodButOnlyWhenEmpty) {
  const auto remove = [&] {
    return node.call(wire::DeleteGroupsRequest{{"billing"}}).groups.at(0);
  };
  const auto ann = join_alone(node);
  commit(node, 5, ann);
  EXPECT_EQ(remove().error, ErrorCode::non_empty_group);
  node.call(wire::LeaveGroupRequest{.group_id = "billing", .members = {{ann.member_id}}});
  EXPECT_EQ(remove().error, ErrorCode::none);

  node.restart();
  EXPECT_EQ(committed(node), "-1");
  EXPECT_EQ(remove().error, ErrorCode::group_id_not_found);
}

// The group's partition is on all three brokers, and one member has committed offset 5.
class GroupFailover : public testing::Test {
 protected:
  GroupFailover() {
    for (const int broker : {1, 2, 3}) cluster.restart(broker, quick_settings());
    cluster.world().run_for(1s);
    cluster.place_topic("orders", nodes({1, 2, 3}));
    first = await_coordinator(cluster);
    cluster.world().run_for(1s);
    ann = join_alone(cluster.at(first));
    EXPECT_EQ(commit(cluster, 5, ann), ErrorCode::none);
  }

  // Requests go to it from now on.
  int await_successor() {
    int found = first;
    cluster.at(first % 3 + 1);
    EXPECT_TRUE(cluster.eventually([&] { return (found = await_coordinator(cluster)) != first; }));
    cluster.at(found);
    return found;
  }

  TestCluster cluster;
  int first = 0;
  wire::JoinGroupResponse ann;
};

TEST_F(GroupFailover, MembersAndOffsetsOutliveTheirCoordinator) {
  EXPECT_EQ(committed(cluster.at(first % 3 + 1)), "NOT_COORDINATOR");
  cluster.machine(first).power_loss();
  await_successor();
  EXPECT_EQ(committed(cluster), "5");
  EXPECT_EQ(cluster.call(heartbeat_request(ann)).error, ErrorCode::none);
  EXPECT_EQ(cluster.call(sync_request(ann)).assignment.view(), "everything");
  EXPECT_EQ(commit(cluster, 6, ann), ErrorCode::none);
}

TEST_F(GroupFailover, ADeposedCoordinatorHandsOutNoStableOffsetAndTakesNoCommit) {
  const sim::Remedy heal = cluster.cut_off(first);
  const int second = await_successor();
  EXPECT_EQ(commit(cluster, 9, ann), ErrorCode::none);

  cluster.at(first);
  EXPECT_THAT(committed(cluster, true), testing::HasSubstr("COORDINATOR"));
  EXPECT_NE(commit(cluster, 6, ann), ErrorCode::none);
  EXPECT_NE(committed(cluster), "6");
  EXPECT_EQ(committed(cluster.at(second), true), "9");
}

TEST_F(GroupFailover, AWaitingJoinIsSentToTheNextCoordinator) {
  const sim::Remedy heal = cluster.cut_off(first);
  cluster.world().after(TestCluster::lease * 2, heal);
  EXPECT_EQ(cluster.call(join_request("", "bob")).error, ErrorCode::not_coordinator);
}

// The successor holds offset 6, and cannot tell yet whether a third broker does.
TEST_F(GroupFailover, ASuccessorAnswersNothingUntilAllThatItHasLoadedIsCommitted) {
  const int second = first % 3 + 1;
  const int third = second % 3 + 1;
  const sim::Remedy heal =
      cluster.world().network().hinder({.from = {{TestCluster::host_of(second)}},
                                        .to = {{TestCluster::host_of(third)}},
                                        .cuts = true});
  EXPECT_EQ(commit(cluster, 6, ann), ErrorCode::none);
  cluster.machine(first).power_loss();
  await_successor();
  EXPECT_EQ(committed(cluster), "COORDINATOR_LOAD_IN_PROGRESS");
  EXPECT_EQ(cluster.call(heartbeat_request(ann)).error, ErrorCode::none);

  heal();
  EXPECT_TRUE(cluster.eventually([&] { return committed(cluster) == "6"; }));
}

}  // namespace
}  // namespace reprise::kafka::billing
