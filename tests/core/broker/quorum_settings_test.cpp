#include <gmock/gmock.h>

#include "core/base/properties.hpp"
#include "core/broker/broker_settings.hpp"

namespace reprise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view one_of_three = R"(node.id=1
process.roles=broker,controller
listeners=PLAINTEXT://127.0.0.1:19092,CONTROLLER://:19093
advertised.listeners=PLAINTEXT://127.0.0.1:19092
controller.listener.names=CONTROLLER
controller.quorum.voters=1@a:19093,2@b:29093,3@c:39093
)";

// Errors in `changes` are said to be in the file "f".
Result<LoadedSettings> load_node(std::string_view base, std::string_view changes = "") {
  std::vector<SettingAssignment> all = parse_properties(base, "base").value();
  const std::vector<SettingAssignment> later = parse_properties(changes, "f").value();
  all.insert(all.end(), later.begin(), later.end());
  return load_broker_settings(all);
}

bool is_alone(const BrokerSettings& settings) {
  return settings.quorum_voters.size() <= 1 && settings.quorum_bootstrap_servers.empty();
}

TEST(QuorumSettings, VoterAdvertisesItsEntry) {
  const auto [settings, notices, warnings] = load_node(one_of_three).value();
  EXPECT_TRUE(settings.is_broker && settings.is_controller);
  EXPECT_THAT(settings.quorum_voters, ElementsAre(PeerAddress{NodeId{1}, {"a", 19093}},
                                                  PeerAddress{NodeId{2}, {"b", 29093}},
                                                  PeerAddress{NodeId{3}, {"c", 39093}}));
  EXPECT_EQ(settings.listeners.at(1).advertised, (Address{"a", 19093}));
  EXPECT_THAT(notices, IsEmpty());
  EXPECT_THAT(warnings, IsEmpty());
}

TEST(QuorumSettings, AdvertisedListenersOverrideTheEntryAndExplainAForwardedPort) {
  const auto loaded = load_node(
      one_of_three,
      "listeners=PLAINTEXT://:1,CONTROLLER://:2\nadvertised.listeners=CONTROLLER://x:19093");
  EXPECT_EQ(loaded->settings.listeners.at(1).advertised, (Address{"x", 19093}));
}

TEST(QuorumSettings, NodeMayHaveOneRole) {
  const auto broker =
      load_node(one_of_three, "node.id=4\nprocess.roles=broker\nlisteners=PLAINTEXT://:1");
  EXPECT_TRUE(broker->settings.is_broker && !broker->settings.is_controller);
  EXPECT_EQ(broker->settings.quorum_voters.size(), 3);
  const auto controller =
      load_node(one_of_three,
                "process.roles=controller\nlisteners=CONTROLLER://:19093\nadvertised.listeners=");
  EXPECT_TRUE(controller->settings.is_controller && !controller->settings.is_broker);
}

TEST(QuorumSettings, ControllerThatNamesOnlyItselfIsAlone) {
  constexpr std::string_view base =
      "process.roles=broker,controller\nlisteners=PLAINTEXT://:9092,CONTROLLER://:9093";
  for (const std::string_view changes : {
           "",
           "controller.quorum.voters=1@kafka:9093",
           "controller.quorum.voters=1@0.0.0.0:9093",
           "controller.quorum.voters=1@localhost:9093\nlisteners=PLAINTEXT://:0",
           "controller.quorum.bootstrap.servers=localhost:9093",
           "controller.quorum.bootstrap.servers=k:9093\nadvertised.listeners=CONTROLLER://k:9093",
       }) {
    EXPECT_TRUE(is_alone(load_node(base, changes).value().settings)) << changes;
  }
}

TEST(QuorumSettings, ControllerJoinsAnotherThatHasTheSamePort) {
  const auto loaded = load_node(
      "listeners=PLAINTEXT://b:1,CONTROLLER://b:2\ncontroller.quorum.bootstrap.servers=a:2");
  EXPECT_THAT(loaded->settings.quorum_bootstrap_servers, ElementsAre(Address{"a", 2}));
}

TEST(QuorumSettings, VotersOverrideBootstrapServers) {
  const auto loaded = load_node(one_of_three, "controller.quorum.bootstrap.servers=a:1");
  EXPECT_THAT(loaded->settings.quorum_bootstrap_servers, IsEmpty());
  EXPECT_THAT(loaded->notices,
              ElementsAre(HasSubstr("f:1: controller.quorum.bootstrap.servers is ignored")));
}

TEST(QuorumSettings, BrokersCopyFromTheChosenListenerElsePlaintextElseTheFirst) {
  const auto chosen = [](std::string_view changes) {
    constexpr std::string_view base = "listener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT";
    return load_node(base, changes)->settings.inter_broker_listener;
  };
  EXPECT_EQ(chosen("listeners=A://:1,B://:2\ninter.broker.listener.name=b"), "B");
  EXPECT_EQ(chosen("listeners=A://:1,PLAINTEXT://:2"), "PLAINTEXT");
  EXPECT_EQ(chosen("listeners=CONTROLLER://:3,A://:1,B://:2"), "A");
}

TEST(QuorumSettings, DisagreementIsRefusedWithTheFix) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"process.roles=", "f:1: process.roles is empty"},
      {"process.roles=broker", "has CONTROLLER, which only a controller serves: remove it"},
      {"process.roles=controller", "has PLAINTEXT, which only a broker serves: remove it"},
      {"process.roles=broker\nlisteners=PLAINTEXT://:1", "names this node, 1, which is no"},
      {"node.id=4", "base:6: controller.quorum.voters lacks this node, 4"},
      {"listeners=PLAINTEXT://:1",
       "f:1: listeners has none for other nodes: add CONTROLLER://a:19093"},
      {"listeners=PLAINTEXT://:1,CONTROLLER://:2", "at a:19093, but CONTROLLER listens on port 2"},
      {"controller.quorum.voters=a:1", "f:1: controller.quorum.voters cannot hold"},
      {"controller.quorum.voters=4294967297@a:1", "f:1: controller.quorum.voters cannot hold"},
      {"controller.quorum.voters=1@a:19093,1@b:1", "names node 1 twice"},
      {"controller.quorum.voters=1@a:19093,2@a:19093", "names a:19093 twice"},
      {"controller.quorum.voters=1@a:19093,2@0.0.0.0:1", "has node 2 at 0.0.0.0:1: name a host"},
      {"controller.quorum.voters=\ncontroller.quorum.bootstrap.servers=a", "write HOST:PORT"},
      {"controller.quorum.voters=\ncontroller.quorum.bootstrap.servers=a:19093",
       "may or may not be this node: add CONTROLLER://HOST:19093"},
      {"controller.quorum.voters=\ncontroller.quorum.bootstrap.servers=a:1\nlisteners=PLAINTEXT://"
       ":1",
       "f:3: listeners has none for other nodes"},
      {"inter.broker.listener.name=CONTROLLER", "no listener for clients: use PLAINTEXT"},
  };
  for (const auto& [changes, complaint] : cases) {
    const Result<LoadedSettings> loaded = load_node(one_of_three, changes);
    ASSERT_EQ(loaded.code(), ErrorCode::invalid_config) << changes;
    EXPECT_THAT(loaded.error().message, HasSubstr(complaint));
  }
}

TEST(QuorumSettings, TimeoutShorterThanThePauseItSpansIsWarnedOf) {
  EXPECT_THAT(
      load_node(one_of_three, "broker.session.timeout.ms=400")->warnings,
      ElementsAre(HasSubstr("f:1: broker.session.timeout.ms is no longer than broker.heart")));
}

}  // namespace
}  // namespace reprise
