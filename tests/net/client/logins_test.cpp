#include <gmock/gmock.h>

#include "sim/cluster/cluster.hpp"

namespace reprise::client {
namespace {

TEST(SecuredCluster, FormsAndOutlivesALeaderWithEveryConnectionLoggedIn) {
  sim::Cluster cluster{{.brokers = 3,
                        .controllers = 1,
                        .config = {{"security.inter.broker.protocol", "SASL_PLAINTEXT"}}}};
  cluster.create_topic("orders");
  cluster.produce("orders", "a");
  cluster.power_loss(cluster.leader_of("orders", 0));
  cluster.produce("orders", "b");
  cluster.await_whole();
  EXPECT_THAT(cluster.read_all("orders"), testing::ElementsAre("a", "b"));
  EXPECT_EQ(cluster.client_config().at("sasl.mechanism"), "SCRAM-SHA-256");
}

TEST(SecuredCluster, CannotHaveTlsInTheSimulator) {
  const auto make = [] { sim::Cluster{{.config = {{"security.inter.broker.protocol", "SSL"}}}}; };
  EXPECT_THAT(make, testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("has no TLS")));
}

}  // namespace
}  // namespace reprise::client
