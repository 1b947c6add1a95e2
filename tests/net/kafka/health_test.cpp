// What nodes tell probes and Prometheus.
#include <sstream>

#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "tests/net/kafka/group_requests.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

// Nodes 1 to 3 are brokers and voters.
class WatchedCluster : public TestWorld {
 public:
  WatchedCluster() : TestWorld(1, "node-1") {
    for (const int node : {1, 2, 3}) start(node);
    wait_until_all_serve();
    world().run_for(2s);
  }

  static std::string host_of(int node) { return "node-" + std::to_string(node); }
  sim::Machine& machine(int node) { return world().machine(host_of(node)); }
  WatchedCluster& at(int node) {
    send_calls_to(host_of(node));
    return *this;
  }

  void start(int node) {
    const SettingValues own{
        {"node.id", std::to_string(node)},
        {"listeners", "PLAINTEXT://:9092,CONTROLLER://:9093"},
        {"controller.quorum.voters", "1@node-1:9093,2@node-2:9093,3@node-3:9093"},
        {"http.listener", "0.0.0.0:9644"}};
    boot(host_of(node), {billing::quick_settings(), own});
  }

  TopicId place_topic(const std::string& name, const std::vector<int>& replicas) {
    const wire::CreateTopicsRequest request{
        .topics = {{.name = name, .assignments = {{0, nodes(replicas)}}}}};
    const TopicId id = call(request).topics.at(0).id;
    world().run_for(2s);
    return id;
  }

  // "200 the body"
  std::string get(int node, const std::string& path) {
    std::string response;
    world().run(world().machine("client"), [&](const Env& env) {
      const auto connection = await(env, env.network.connect({host_of(node), 9644})).value();
      await(env, connection->send({Bytes{"GET " + path + " HTTP/1.0\r\n\r\n"}})).value();
      while (const auto bytes = await(env, connection->receive(1, 65'536))) {
        response += bytes->view();
      }
    });
    return response.substr(response.find(' ') + 1, 4) +
           response.substr(response.find("\r\n\r\n") + 4);
  }

  std::string safety_of(int node) { return get(node, "/health/safe-to-stop"); }

  // From each of these nodes that reports the series.
  std::vector<double> samples(const std::string& series, const std::vector<int>& from = {1, 2, 3}) {
    std::vector<double> values;
    for (const int node : from) {
      std::istringstream page{get(node, "/metrics")};
      for (std::string line; std::getline(page, line);) {
        if (line.starts_with(series + " ")) values.push_back(std::stod(line.substr(series.size())));
      }
    }
    return values;
  }
};

class Health : public testing::Test {
 protected:
  WatchedCluster cluster;
};

TEST_F(Health, AnyOneNodeOfAWholeClusterMayStop) {
  cluster.place_topic("orders", {1, 2, 3});
  for (const int node : {1, 2, 3}) EXPECT_EQ(cluster.safety_of(node), "200 safe to stop\n");
}

TEST_F(Health, TheOnlyReplicaOfAPartitionMayNot) {
  cluster.place_topic("orders", {2});
  EXPECT_EQ(cluster.safety_of(2),
            "503 1 partition(s) would stop: orders-0 needs 1 in sync and would have 0\n");
  EXPECT_THAT(cluster.safety_of(3), StartsWith("200"));
}

TEST_F(Health, ASecondNodeMayStopOnlyWhenTheFirstIsBack) {
  cluster.place_topic("orders", {1, 2, 3});
  cluster.machine(3).crash();
  cluster.world().run_for(3s);
  EXPECT_THAT(cluster.safety_of(2),
              AllOf(StartsWith("503"), HasSubstr("it needs 2 of its 3 voter(s), and would have 1"),
                    HasSubstr("orders-0 needs 2 in sync and would have 1")));
  cluster.start(3);
  cluster.world().run_for(5s);
  EXPECT_THAT(cluster.safety_of(2), StartsWith("200"));
}

TEST_F(Health, ANodeThatHasJustFallenSilentDoesNotCount) {
  cluster.place_topic("orders", {1, 2, 3});
  const sim::Remedy resume = cluster.machine(3).pause();
  EXPECT_THAT(cluster.safety_of(1), AllOf(StartsWith("503"), HasSubstr("the quorum would stop"),
                                          HasSubstr("orders-0 needs 2")));
}

TEST_F(Health, ANodeWhoseDiskFailsInTheMiddleOfAQuestionSaysSo) {
  cluster.place_topic("orders", {1, 2, 3});
  const sim::Remedy resume = cluster.machine(3).pause();
  cluster.machine(2).drive().afflict({.failing = {sim::DiskOperation::sync}});
  cluster.world().machine("operator").boot([](const Env& env) {
    sleep_for(env, 200ms);
    TestClient{env, "node-1"}.call(wire::CreateTopicsRequest{.topics = {{.name = "more"}}});
  });
  EXPECT_THAT(cluster.safety_of(2), StartsWith("503"));
  cluster.world().run_for(10s);
  EXPECT_THAT(cluster.get(2, "/health/live"), StartsWith("200"));
  EXPECT_THAT(cluster.get(2, "/health/ready"), AllOf(StartsWith("503"), HasSubstr("cannot sync")));
  EXPECT_THAT(cluster.safety_of(2), StartsWith("503 cannot tell"));
  EXPECT_THAT(cluster.samples("reprise_ready", {2}), ElementsAre(0));
}

TEST_F(Health, EachFactAboutTheClusterComesFromOneNode) {
  const TopicId orders = cluster.place_topic("orders", {2, 3, 1});
  cluster.at(2).produce(orders, batch_of({"a", "b", "c"}));
  const std::string partition = R"({topic="orders",partition="0"})";
  EXPECT_THAT(cluster.samples("kafka_brokers"), ElementsAre(3));
  EXPECT_THAT(cluster.samples("kafka_topic_partition_current_offset" + partition), ElementsAre(3));
  EXPECT_THAT(cluster.samples("kafka_topic_partition_leader" + partition), ElementsAre(2));
  EXPECT_THAT(cluster.samples("reprise_replicas_leading"), ElementsAre(0, 1, 0));

  cluster.machine(3).crash();
  cluster.world().run_for(3s);
  EXPECT_THAT(cluster.samples("kafka_brokers", {1, 2}), ElementsAre(2));
  EXPECT_THAT(cluster.samples("kafka_topic_partition_in_sync_replica" + partition, {1, 2}),
              ElementsAre(2));
}

TEST_F(Health, TrafficIsCountedWhereItHappens) {
  const TopicId orders = cluster.place_topic("orders", {1, 2});
  const Bytes batch = batch_of({"a", "b", "c"});
  const auto size = static_cast<double>(batch.size());
  cluster.produce(orders, batch);
  cluster.call(fetch_request(orders, {0}));
  cluster.at(2).call(produce_request(orders, batch));

  EXPECT_THAT(cluster.samples(R"(reprise_produced_records_total{topic="orders"})"),
              ElementsAre(3, 0));
  EXPECT_THAT(cluster.samples(R"(reprise_produced_bytes_total{topic="orders"})"),
              ElementsAre(size, 0));
  EXPECT_THAT(cluster.samples(R"(reprise_fetched_bytes_total{topic="orders"})"),
              ElementsAre(size, 0));
  EXPECT_THAT(cluster.samples("reprise_replicated_bytes_total"), ElementsAre(0, size, 0));
  EXPECT_THAT(cluster.samples(R"(reprise_refused_batches_total{error="NOT_LEADER_OR_FOLLOWER"})"),
              ElementsAre(1));
  EXPECT_THAT(cluster.samples(R"(reprise_request_duration_seconds_count{api="Produce"})"),
              ElementsAre(1, 1));
  EXPECT_THAT(cluster.samples(R"(reprise_request_duration_seconds_bucket{api="Fetch",le="0.25"})"),
              ElementsAre(1));
}

TEST_F(Health, TheCoordinatorReportsLagBehindAnotherBroker) {
  const int coordinator = billing::await_coordinator(cluster);
  const int leader = coordinator == 2 ? 3 : 2;
  const TopicId orders = cluster.place_topic("orders", {leader});
  cluster.at(leader).produce(orders, batch_of({"a", "b", "c", "d", "e"}));
  ASSERT_EQ(billing::commit(cluster.at(coordinator), 2), ErrorCode::none);
  const std::string labels = R"({consumergroup="billing",topic="orders",partition="0"})";
  EXPECT_THAT(cluster.samples("kafka_consumergroup_lag" + labels), ElementsAre(3));

  const sim::Remedy resume = cluster.machine(leader).pause();
  EXPECT_THAT(cluster.samples("kafka_consumergroup_lag" + labels, {coordinator}), IsEmpty());
  EXPECT_THAT(cluster.samples("kafka_consumergroup_current_offset" + labels, {coordinator}),
              ElementsAre(2));
}

TEST_F(Health, AGroupsNameCannotBreakOutOfItsLabel) {
  cluster.place_topic("orders", {1});
  const int coordinator = billing::await_coordinator(cluster);
  wire::OffsetCommitRequest request = billing::commit_request(0);
  request.group_id = "a\"} 1\nkafka_brokers \\\xff";
  cluster.at(coordinator).call(request, billing::by_name);
  EXPECT_THAT(
      cluster.get(coordinator, "/metrics"),
      HasSubstr(
          R"(kafka_consumergroup_members{consumergroup="a\"} 1\\x0akafka_brokers \\\\xff"} 0)"));
}

}  // namespace
}  // namespace reprise::kafka
