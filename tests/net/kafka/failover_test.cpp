// Our own clients, against a cluster in trouble.
#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "net/client/admin.hpp"
#include "net/client/consumer.hpp"
#include "net/client/producer.hpp"
#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class Failover : public testing::Test {
 protected:
  // Every client begins with broker 1.
  static SettingValues config_with(SettingValues config = {}) {
    config["bootstrap.servers"] = "broker-1:9092,broker-2:9092";
    return config;
  }
  static client::ConsumerSettings from_the_start() {
    return client::load_consumer_settings(config_with({{"auto.offset.reset", "earliest"}})).value();
  }

  void run(const sim::Program& story) {
    cluster.world().run(cluster.world().machine("client"), story);
  }

  static void send(client::Producer& producer, const std::string& value) {
    const auto expect_success = [](const client::Delivery& delivery) {
      EXPECT_FALSE(delivery.error) << delivery.error->message;
    };
    ASSERT_TRUE(producer.send({.topic = "orders", .value = Bytes{value}}, expect_success));
  }

  // Until it has so many, or nothing comes for longer than a failover takes.
  static std::vector<std::string> take(client::Consumer& consumer, std::size_t count) {
    std::vector<std::string> values;
    while (values.size() < count) {
      const std::vector<client::PolledRecords> all = consumer.poll(10s).value();
      if (all.empty()) break;
      for (const Record& record : all.front().records) values.emplace_back(record.value->view());
    }
    return values;
  }

  // Three records go while broker 1 leads and three after the fault, long before any request would
  // have timed out.
  void expect_to_outlive(const std::function<void()>& fault) {
    cluster.place_topic("orders", nodes({1, 2, 3}));
    run([&](const Env& env) {
      client::Producer producer{
          env, client::load_producer_settings(config_with({{"batch.size", "0"}})).value()};
      client::Consumer consumer{env, from_the_start()};
      consumer.assign({orders});
      for (const char* value : {"a", "b", "c"}) send(producer, value);
      EXPECT_THAT(take(consumer, 3), ElementsAre("a", "b", "c"));

      const Instant struck = env.clock.now();
      fault();
      for (const char* value : {"d", "e", "f"}) send(producer, value);
      producer.flush();
      EXPECT_LT(env.clock.now() - struck, TestCluster::lease + 5s);
      EXPECT_THAT(take(consumer, 4), ElementsAre("d", "e", "f"));
    });
  }

  const TopicPartition orders{"orders", 0};
  TestCluster cluster;
};

TEST_F(Failover, ClientsLeaveALeaderThatHasCrashed) {
  expect_to_outlive([&] { cluster.machine(1).crash(); });
}

TEST_F(Failover, ClientsLeaveALeaderThatIsSilent) {
  expect_to_outlive([&] { cluster.machine(1).pause(); });
}

TEST_F(Failover, AProducerLeavesALeaderThatIsCutOffAndStillNamesItself) {
  const TopicId topic = cluster.place_topic("orders", nodes({1, 2, 3}));
  run([&](const Env& env) {
    client::Producer producer{env, client::load_producer_settings(config_with()).value()};
    send(producer, "a");
    producer.flush();
    const Instant struck = env.clock.now();
    cluster.cut_off(1);
    send(producer, "b");
    producer.flush();
    EXPECT_LT(env.clock.now() - struck, TestCluster::lease + 5s);
  });
  EXPECT_EQ(cluster.partition().leader, NodeId{1});
  EXPECT_THAT(cluster.at(2).values_in(topic), ElementsAre("a", "b"));
}

TEST_F(Failover, AConsumerGoesBackToWhereAnUncleanLeaderHasCutTheLog) {
  cluster.place_topic("orders", nodes({1, 2}), {{"min.insync.replicas", "1"}});
  run([&](const Env& env) {
    client::Producer producer{env, client::load_producer_settings(config_with()).value()};
    client::Consumer consumer{env, from_the_start()};
    consumer.assign({orders});
    send(producer, "a");
    producer.flush();
    const sim::Remedy resume = cluster.machine(2).pause();
    sleep_for(env, 2 * TestCluster::lease);
    cluster.world().network().hinder({.from = {{"broker-1"}}, .to = {{"broker-2"}}, .cuts = true});
    sleep_for(env, 1s);
    send(producer, "lost");
    EXPECT_THAT(take(consumer, 2), ElementsAre("a", "lost"));

    cluster.machine(1).crash();
    resume();
    sleep_for(env, 2 * TestCluster::lease);
    client::Admin admin{env, client::load_admin_settings(config_with()).value()};
    ASSERT_TRUE(admin.elect_leader(orders, wire::ElectionType::unclean));
    send(producer, "b");
    send(producer, "c");
    producer.flush();
    EXPECT_THAT(take(consumer, 2), ElementsAre("b", "c"));
  });
}

TEST_F(Failover, AConsumerReadsNothingTwiceWhenABrokerTellsOfADeletedTopic) {
  cluster.place_topic("orders", nodes({3}));
  cluster.cut_off(1);
  cluster.at(2).call(wire::DeleteTopicsRequest{.topics = {{.name = "orders"}}});
  cluster.produce(cluster.place_topic("orders", nodes({2})), batch_of({"a"}));
  run([&](const Env& env) {
    client::ConsumerSettings settings = from_the_start();
    settings.client.metadata_max_age = 2s;
    client::Consumer consumer{env, settings};
    consumer.assign({orders});
    EXPECT_THAT(take(consumer, 2), ElementsAre("a"));
  });
}

TEST_F(Failover, AnAdminMovesAPartitionPastABrokerThatIsSilent) {
  cluster.machine(1).pause();
  run([&](const Env& env) {
    client::Admin admin{env, client::load_admin_settings(config_with()).value()};
    ASSERT_TRUE(admin.create_topic({.name = "orders", .placement = {nodes({2})}}));
    EXPECT_TRUE(admin.set_broker_config({3}, {{"follower.replication.throttled.rate", "1000"}}));
    ASSERT_TRUE(admin.reassign(orders, nodes({1})));
    EXPECT_EQ(admin.list_reassignments()->at(0).adding, nodes({1}));
    ASSERT_TRUE(admin.cancel_reassignment(orders));
    EXPECT_THAT(admin.list_reassignments().value(), IsEmpty());
    EXPECT_TRUE(admin.elect_leader(orders, wire::ElectionType::preferred));
    EXPECT_EQ(admin.describe_quorum()->leader, NodeId{9});

    const client::TopicLayout layout = admin.describe_topic("orders").value();
    EXPECT_EQ(layout.members.at(0).replicas, nodes({2}));
    EXPECT_EQ(admin.offset_for_time(orders, wire::ListOffsetsRequest::latest)->leader,
              layout.leaders.at(0));
  });
}

}  // namespace
}  // namespace reprise::kafka
