#include "core/env/wait.hpp"
#include "tests/net/client/client_rig.hpp"

namespace reprise::client {
namespace {

using namespace std::chrono_literals;

class Failover : public ClientRig {
 protected:
  void send(Producer& producer) {
    const auto keep = [this](const Delivery& delivery) { offsets.push_back(delivery.offset); };
    ASSERT_TRUE(producer.send({.topic = "orders", .partition = 0, .value = Bytes{"v"}}, keep));
  }

  std::string machine_name(NodeId id) { return cluster.node(id).machine().name(); }

  // The record reaches every replica. The leader is cut off before its answer arrives.
  void send_and_lose_the_leader(const Env& env, Producer& producer) {
    sim::Fabric& network = cluster.world().network();
    const std::string leader = machine_name(*cluster.current_leader({"orders", 0}));
    for (const NodeId follower : cluster.current_followers({"orders", 0})) {
      network.stall(leader, machine_name(follower), 400ms);
    }
    send(producer);
    sleep_for(env, 200ms);
    network.stall(leader, "client", 60s);
    sleep_for(env, 1s);
    network.stall(leader, 60s);
  }

  std::vector<Offset> offsets;  // In the order of their acknowledgements.
};

TEST_F(Failover, ARetryIsRecognisedAfterItsProducerHasRunFarAhead) {
  constexpr std::string_view turn = "run ahead of a deposed leader";
  cluster.await_whole();
  cluster.world().probes().always_take(turn);
  cluster.run([&](const Env& env) {
    Producer producer{env,
                      producer_settings({{"batch.size", "0"}, {"metadata.max.age.ms", "200"}})};
    send(producer);
    producer.flush();
    send_and_lose_the_leader(env, producer);
    while (cluster.world().probes().count(turn) == 0) sleep_for(env, 10ms);
    for (int i = 0; i < 10; ++i) send(producer);
    producer.flush();
  });

  ASSERT_EQ(offsets.size(), 12U);
  EXPECT_EQ(offsets.back(), Offset{1});
  EXPECT_GT(
      cluster.world().probes().count("a retry is recognised after its producer has run ahead"), 0U);
  EXPECT_EQ(cluster.read_all("orders").size(), 12U);
}

TEST_F(Failover, ABrokerThatIsCutOffDoesNotMisleadEveryNewClient) {
  const NodeId first{1};
  cluster.await_whole();
  TopicPartition partition{"orders", 0};
  while (cluster.current_leader(partition) != first) ASSERT_LT(++partition.partition, 4);
  for (const NodeId other : cluster.current_followers(partition)) {
    cluster.world().network().stall(machine_name(first), machine_name(other), 1h);
  }

  cluster.run([&](const Env& env) {
    sleep_for(env, 20s);
    const auto keep = [this](const Delivery& delivery) { offsets.push_back(delivery.offset); };
    for (int i = 0; i < 12; ++i) {
      Producer brief{env, producer_settings({{"enable.idempotence", "false"}})};
      ASSERT_TRUE(brief.send({.topic = "orders", .partition = partition.partition}, keep));
      sleep_for(env, 90ms);
    }
  });
  EXPECT_THAT(offsets, testing::Contains(Offset{0}));
}

}  // namespace
}  // namespace reprise::client
