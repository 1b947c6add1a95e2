#include "sim/cluster/cluster.hpp"

#include <gmock/gmock.h>

#include "sim/check/checkers.hpp"
#include "sim/cluster/trial.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

TEST(Cluster, AcknowledgedRecordsSurviveEveryWayOfGoingDown) {
  Cluster cluster{{.seed = 1}};
  cluster.create_topic("orders");
  cluster.produce("orders", "a");
  cluster.power_loss(cluster.leader_of("orders", 0));
  cluster.produce("orders", "b");
  cluster.crash(NodeId{1});
  cluster.produce("orders", "c");
  cluster.stop(NodeId{1});
  EXPECT_THAT(cluster.read_all("orders"), ElementsAre("a", "b", "c"));
  EXPECT_EQ(cluster.node(NodeId{1}).lives(), 4);
}

TEST(Cluster, AnAcknowledgedRecordSurvivesItsLeader) {
  Cluster cluster{{.brokers = 3, .seed = 1}};
  cluster.create_topic("orders");
  cluster.produce("orders", "a");
  const NodeId first = cluster.leader_of("orders", 0);
  EXPECT_EQ(cluster.current_leader({"orders", 0}), first);
  EXPECT_EQ(cluster.current_followers({"orders", 0}).size(), 2U);

  cluster.power_loss(first, 1min);
  EXPECT_THAT(cluster.read_all("orders"), ElementsAre("a"));
  EXPECT_NE(cluster.current_leader({"orders", 0}), first);
  EXPECT_NE(cluster.current_controller(), first);
  EXPECT_THAT(cluster.wait_until_whole(1s), testing::Optional(HasSubstr("has not joined")));
  cluster.await_whole();
  EXPECT_THAT(check(cluster.history()), IsEmpty());
}

TEST(Cluster, HasSeparateControllersRacksAndLateBrokers) {
  Cluster cluster{{.brokers = 3, .controllers = 1, .racks = 2, .late = 1}};
  cluster.create_topic("orders");
  EXPECT_EQ(cluster.current_controller(), NodeId{4});
  EXPECT_EQ(cluster.image().brokers().size(), 2U);
  cluster.start(NodeId{3});
  cluster.await_whole();
  EXPECT_EQ(cluster.image().broker(NodeId{2})->rack, "rack-2");
  EXPECT_EQ(cluster.image().broker(NodeId{3})->rack, "rack-1");
}

// Crashes a node as the nemesis would, for a fault that ends at once.
void strike(Cluster& cluster, FaultKind kind, Actor& node) {
  node.crash();
  if (kind == FaultKind::wipe) node.machine().drive().wipe();
  cluster.on_fault_begun({kind}, {&node});
  cluster.on_fault_ended({kind}, {&node});
  node.release();
}

TEST(Guard, AllowsOneWipeAtATime) {
  Cluster cluster{{.brokers = 3}};
  Actor& one = cluster.node(NodeId{1});
  Actor& two = cluster.node(NodeId{2});
  EXPECT_FALSE(cluster.may_strike({FaultKind::wipe}, {&one}));
  cluster.create_topic("orders");
  cluster.await_whole();
  EXPECT_TRUE(cluster.may_strike({FaultKind::power_loss}, {&one, &two}));
  EXPECT_FALSE(cluster.may_strike({FaultKind::wipe}, {&one, &two}));
  ASSERT_TRUE(cluster.may_strike({FaultKind::wipe}, {&one}));

  strike(cluster, FaultKind::wipe, one);
  EXPECT_FALSE(cluster.may_strike({FaultKind::wipe}, {&two}));
  EXPECT_FALSE(cluster.may_strike({FaultKind::corrupt}, {&two}));
  cluster.await_whole();
  EXPECT_TRUE(cluster.may_strike({FaultKind::wipe}, {&two}));

  cluster.create_topic("careless", 1, {{"min.insync.replicas", "1"}});
  EXPECT_FALSE(cluster.may_strike({FaultKind::wipe}, {&two}));
}

TEST(Guard, KeepsRotAwayFromACachedReplicaThatHasCrashed) {
  Cluster cluster{{.brokers = 3}};
  Actor& one = cluster.node(NodeId{1});
  Actor& two = cluster.node(NodeId{2});
  cluster.create_topic("orders", 1, {{"write.caching", "true"}});
  cluster.await_whole();
  EXPECT_FALSE(cluster.may_strike({FaultKind::power_loss}, {&one, &two}));

  strike(cluster, FaultKind::crash, one);
  EXPECT_TRUE(cluster.may_strike({FaultKind::power_loss}, {&two}));
  EXPECT_FALSE(cluster.may_strike({FaultKind::corrupt}, {&two}));
  cluster.await_whole();
  cluster.world().run_for(1s);
  ASSERT_TRUE(cluster.may_strike({FaultKind::corrupt}, {&two}));

  // Nobody has found this rot, so it is still there.
  strike(cluster, FaultKind::corrupt, two);
  cluster.await_whole();
  EXPECT_FALSE(cluster.may_strike({FaultKind::crash}, {&one}));
}

TEST(Cluster, ANodeComesBackWhenTheLastOfItsFaultsEnds) {
  Cluster cluster;
  cluster.crash(NodeId{1}, 5s);
  cluster.power_loss(NodeId{1}, 1s);
  cluster.world().run_for(4s);
  EXPECT_FALSE(cluster.node(NodeId{1}).running());
  cluster.world().run_for(2s);
  EXPECT_TRUE(cluster.node(NodeId{1}).running());
}

TEST(Cluster, ANodeThatIsReleasedWhileItStopsStartsAgain) {
  Cluster cluster;
  cluster.create_topic("orders");
  cluster.stop(NodeId{1}, 0s);
  EXPECT_EQ(cluster.produce("orders", "a"), Offset{0});
  EXPECT_EQ(cluster.node(NodeId{1}).lives(), 2);
}

TEST(Cluster, ANodeThatCannotStartIsAnAnomaly) {
  Cluster cluster;
  cluster.node(NodeId{1}).machine().drive().fails = [](auto, auto) { return true; };
  EXPECT_THAT([&] { cluster.create_topic("orders"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("broker 1 fails to start")));
  EXPECT_EQ(check(cluster.history()).at(0).kind, AnomalyKind::node_failure);
}

TEST(Cluster, SoIsOneThatCannotStopCleanly) {
  Cluster cluster{{.config = {{"log.write.caching", "true"}}}};
  cluster.create_topic("orders");
  cluster.produce("orders", "a");
  cluster.node(NodeId{1}).machine().drive().fails = [](auto, auto) { return true; };
  cluster.stop(NodeId{1}, 1h);
  cluster.world().run_for(1min);
  EXPECT_THAT(check(cluster.history()).at(0).detail, HasSubstr("broker 1 fails to stop"));
}

TEST(Cluster, TriggersCountOnlyTheirOwnEvents) {
  Cluster cluster;
  std::vector<std::string> heard;
  const auto listen_for = [&](const Trigger& trigger, const char* name) {
    cluster.triggers().arm(trigger, [&heard, name](Actor& /*node*/) { heard.emplace_back(name); });
  };
  listen_for({EventKind::response, "Fetch"}, "fetched");
  listen_for({EventKind::response, "Produce", 2}, "answered");
  listen_for({EventKind::request, "Produce", 2}, "asked");
  listen_for({EventKind::ready}, "ready");
  listen_for({EventKind::start}, "start");

  cluster.create_topic("orders");
  cluster.produce("orders", "a");
  EXPECT_THAT(heard, ElementsAre("start", "ready"));
  cluster.produce("orders", "b");
  cluster.read_all("orders");
  EXPECT_THAT(heard, ElementsAre("start", "ready", "asked", "answered", "fetched"));
}

Plan plan_with(std::vector<Fault> faults) {
  return {.duration = 4s,
          .topics = {{"orders"}},
          .producers = {{.topic = "orders", .rate = 10}},
          .consumers = {{"orders"}},
          .auditors = {{"orders", 200ms}},
          .faults = std::move(faults)};
}

TEST(Trial, TheOperatorsWorkShowsInTheHistory) {
  const Plan plan = plan_with({{.kind = FaultKind::recreate_topic, .at = 1s, .topic = "orders"},
                               {.kind = FaultKind::add_partitions, .at = 2s, .topic = "orders"},
                               {.kind = FaultKind::trim, .at = 3s, .topic = "orders"}});
  const Trial trial = run_trial(plan, {});
  EXPECT_THAT(check(trial.history), IsEmpty());
  EXPECT_EQ(trial.history.strikes.size(), 3);

  ASSERT_EQ(trial.history.topics.size(), 2U);
  const Trim& trim = trial.history.trims.at(0);
  const TopicHistory& survivor = trial.history.topics.at(trim.topic);
  EXPECT_EQ(survivor.partitions_at_end, 2);
  EXPECT_GT(trim.below, Offset{0});
  EXPECT_EQ(survivor.logs.at(0).read_back->start, trim.below);
  EXPECT_FALSE(survivor.logs.at(0).lookups.empty());
}

TEST(Trial, AFaultWithNoLengthLastsUntilTheRunHeals) {
  const Trial trial = run_trial(plan_with({{.kind = FaultKind::crash, .at = 1s}}), {});
  EXPECT_THAT(check(trial.history), IsEmpty());
  for (const Send& send : trial.history.sends) {
    EXPECT_EQ(send.outcome, Outcome::acknowledged);
    EXPECT_TRUE(send.answered_at < 1010ms || send.answered_at > 4s);
  }
}

TEST(Trial, ADiskFaultExcusesAFailedStart) {
  const Trial trial = run_trial(plan_with({{.kind = FaultKind::disk_error, .length = 1s}}), {});
  EXPECT_THAT(check(trial.history), IsEmpty());
  EXPECT_THAT(trial.history.events,
              testing::Contains(testing::Field(&Event::text, HasSubstr("fails to start"))));
}

TEST(Trial, WritesAreOwedWhileAMajorityIsHealthy) {
  const auto owed_with_down = [](std::int64_t nodes_down) {
    Plan plan = plan_with({});
    plan.duration = 30s;
    plan.brokers = 3;
    plan.config = {{"replica.lag.time.max.ms", "1000"}, {"replica.socket.timeout.ms", "1000"}};
    plan.producers[0] = {.topic = "orders", .rate = 1};
    plan.producers[0].config = {{"request.timeout.ms", "1000"},
                                {"socket.connection.setup.timeout.ms", "1000"}};
    for (std::int64_t id = 1; id <= nodes_down; ++id) {
      plan.faults.push_back({.at = 3s, .target = {Target::Kind::broker, id}});
    }
    const Trial trial = run_trial(plan, {});
    EXPECT_THAT(check(trial.history), IsEmpty());
    return trial.history.obligations.size();
  };
  EXPECT_EQ(owed_with_down(1), 1U);
  EXPECT_EQ(owed_with_down(2), 0U);
}

TEST(Trial, AConsumerThatStartsAtTheEndMissesRecords) {
  Plan plan = plan_with({{.at = 0s, .length = 2s, .target = {Target::Kind::consumer, 0}}});
  plan.consumers[0].config = {{"auto.offset.reset", "latest"}};
  const std::vector<Anomaly> anomalies = check(run_trial(plan, {}).history);
  ASSERT_EQ(anomalies.size(), 1U);
  EXPECT_EQ(anomalies[0].kind, AnomalyKind::unseen);
}

}  // namespace
}  // namespace reprise::sim
