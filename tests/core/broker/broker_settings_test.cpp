#include "core/broker/broker_settings.hpp"

#include <gmock/gmock.h>

#include "core/base/properties.hpp"
#include "core/broker/given_settings.hpp"
#include "core/broker/ignored_settings.hpp"

namespace reprise {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The keys and values that Kafka 4 ships with.
constexpr std::string_view stock_settings = R"(
process.roles=broker,controller
node.id=1
controller.quorum.bootstrap.servers=localhost:9093
listeners=PLAINTEXT://:9092,CONTROLLER://:9093
inter.broker.listener.name=PLAINTEXT
advertised.listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093
controller.listener.names=CONTROLLER
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,\
    SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL
num.network.threads=3
num.io.threads=8
socket.send.buffer.bytes=102400
socket.receive.buffer.bytes=102400
socket.request.max.bytes=104857600
log.dirs=/tmp/kraft-combined-logs
num.partitions=1
num.recovery.threads.per.data.dir=1
offsets.topic.replication.factor=1
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
log.retention.hours=168
log.segment.bytes=1073741824
log.retention.check.interval.ms=300000
)";

Result<LoadedSettings> load_text(std::string_view text) {
  return load_broker_settings(parse_properties(text, "f").value());
}

TEST(BrokerSettings, NothingGivenIsOneNodeOnLoopback) {
  const auto [settings, notices, warnings] = load_text("").value();
  const Address kafka{"127.0.0.1", 9092};
  EXPECT_THAT(settings.listeners, ElementsAre(ListenerSettings{"PLAINTEXT", kafka, kafka}));
  EXPECT_EQ(settings.http_listener, (Address{"127.0.0.1", 9644}));
  EXPECT_EQ(settings.node_id, NodeId{1});
  EXPECT_EQ(settings.log_dir, "data");
  EXPECT_TRUE(settings.is_broker && settings.is_controller);
  EXPECT_THAT(settings.quorum_voters, IsEmpty());
  EXPECT_TRUE(settings.auto_create_topics);
  EXPECT_EQ(settings.default_replication_factor, 0);
  EXPECT_THAT(notices, IsEmpty());
  EXPECT_THAT(warnings, IsEmpty());
}

TEST(BrokerSettings, KafkasStockFileStartsWithoutAWarning) {
  const auto [settings, notices, warnings] = load_text(stock_settings).value();
  EXPECT_THAT(settings.listeners,
              ElementsAre(ListenerSettings{"PLAINTEXT", {"", 9092}, {"localhost", 9092}},
                          ListenerSettings{"CONTROLLER", {"", 9093}, {"localhost", 9093}, true}));
  EXPECT_THAT(notices,
              ElementsAre(AllOf(HasSubstr("JVM"), HasSubstr("num.network.threads, num.rec")),
                          AllOf(HasSubstr("not built"), HasSubstr("share.coordinator"))));
  EXPECT_THAT(settings.quorum_bootstrap_servers, IsEmpty());
  EXPECT_THAT(warnings, IsEmpty());
}

TEST(BrokerSettings, ListenersAloneMayBeOverridden) {
  for (const std::string_view base : {std::string_view{}, stock_settings}) {
    EXPECT_TRUE(load_text(fmt::format("{}listeners=PLAINTEXT://127.0.0.1:0", base)));
    EXPECT_TRUE(load_text(fmt::format("{}listeners=PLAINTEXT://:0,CONTROLLER://:0", base)));
  }
}

TEST(BrokerSettings, ListenerAdvertisesWhatItBindsUnlessThatIsEverything) {
  const auto loaded = load_text(
      "listeners=a://[::1]:1, "
      "B://0.0.0.0:2\nlistener.security.protocol.map=A:plaintext,b:PLAINTEXT");
  EXPECT_THAT(loaded->settings.listeners,
              ElementsAre(ListenerSettings{"A", {"::1", 1}, {"::1", 1}},
                          ListenerSettings{"B", {"0.0.0.0", 2}, {"", 2}}));
}

TEST(BrokerSettings, OlderNamesAndSpecialValuesAreUnderstood) {
  const auto loaded =
      load_text("broker.id=7\nlog.dir=a\nhttp.listener=\nbroker.rack=\nconnections.max.idle.ms=-1");
  EXPECT_EQ(loaded->settings.node_id, NodeId{7});
  EXPECT_EQ(loaded->settings.log_dir, "a");
  EXPECT_EQ(loaded->settings.http_listener, std::nullopt);
  EXPECT_EQ(loaded->settings.rack, std::nullopt);
  EXPECT_EQ(loaded->settings.connections_max_idle, std::chrono::milliseconds::max());
}

TEST(BrokerSettings, LaterAssignmentWinsEvenOverAWrongOne) {
  EXPECT_EQ(load_text("num.partitions=many\nnum.partitions=3")->settings.num_partitions, 3);
}

TEST(BrokerSettings, RefusalNamesLineKeyAndFix) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"num.partitions=0", "f:1: num.partitions cannot be \"0\": use a whole number from 1"},
      {"\nlog.retention.hours=1d", "f:2: log.retention.hours cannot be"},
      {"log.dirs=a,b", "f:1: log.dirs names 2 folders"},
      {"log.dirs=", "f:1: log.dirs is empty"},
      {"node.id=1\nbroker.id=2", "f:2: broker.id differs from node.id (f:1)"},
      {"listeners=localhost:9092", "f:1: listeners cannot hold \"localhost:9092\": write NAME://"},
      {"listeners=PLAINTEXT://:65536", "f:1: listeners cannot hold"},
      {"listeners=PLAINTEXT://:1,plaintext://:2", "f:1: listeners names PLAINTEXT twice"},
      {"listeners=PLAINTEXT://:1,CONTROLLER://:1", "f:1: listeners uses :1 twice"},
      {"listeners=CONTROLLER://:1", "f:1: listeners has none for clients"},
      {"listeners=IN://:1", "f:1: listeners gives IN no security protocol: add IN:PLAINTEXT"},
      {"listeners=PLAINTEXT://:1,SSL://:2", "f:1: listeners asks for TLS on SSL"},
      {"listeners=IN://:1\nlistener.security.protocol.map=IN:SASL_SSL",
       "f:1: listeners asks for TLS on IN, which has no certificate"},
      {"listener.security.protocol.map=PLAINTEXT:SSL", "asks for TLS on PLAINTEXT"},
      {"listener.security.protocol.map=A:TLS", "f:1: listener.security.protocol.map cannot hold"},
      {"advertised.listeners=PLAINTEXT://0.0.0.0:1", "f:1: advertised.listeners sends clients"},
      {"advertised.listeners=OUT://a:1", "f:1: advertised.listeners names OUT"},
      {"http.listener=9644", "f:1: http.listener cannot be \"9644\": write HOST:PORT"},
      {"authorizer.class.name=a.B", "f:1: authorizer.class.name cannot be"},
      {"security.inter.broker.protocol=SSL", "f:1: security.inter.broker.protocol cannot be"},
      {"process.roles=broker", "f:1: process.roles lacks controller"},
  };
  for (const auto& [text, complaint] : cases) {
    const Result<LoadedSettings> loaded = load_text(text);
    ASSERT_EQ(loaded.code(), ErrorCode::invalid_config) << text;
    EXPECT_THAT(loaded.error().message, HasSubstr(complaint));
  }
}

TEST(BrokerSettings, LikelyMistakesAreWarnedOf) {
  EXPECT_THAT(load_text("num.partitons=3\nretention.ms=5\nlog.dirs=\"data\"")->warnings,
              ElementsAre(HasSubstr("f:3: log.dirs is \"\"data\"\" to the letter"),
                          AllOf(HasSubstr("f:1"), HasSubstr("did you mean num.partitions?")),
                          HasSubstr("did you mean log.retention.ms?")));
}

TEST(BrokerSettings, ValuesWithoutEffectGetANotice) {
  EXPECT_THAT(
      load_text("log.preallocate=true\nlog.retention.hours=1\nlog.retention.ms=1")->notices,
      ElementsAre(HasSubstr("f:1: log.preallocate=\"true\" is accepted, but"),
                  "f:2: log.retention.hours is ignored, because log.retention.ms is set (f:3)"));
}

TEST(BrokerSettings, SecretsAreNeverRepeated) {
  const auto loaded = load_text(
      "ssl.key.password='hunter2'\nssl.key.pasword=hunter2\n"
      "listener.name.in.plain.sasl.jaas.config=password=\"hunter2\"");
  EXPECT_THAT(loaded->notices, IsEmpty());
  EXPECT_THAT(loaded->warnings, ElementsAre(Not(HasSubstr("hunter2")), Not(HasSubstr("hunter2"))));
}

TEST(BrokerSettings, NoKeyIsBothHonouredAndIgnored) {
  for (const IgnoredBecause reason : {IgnoredBecause::java_only, IgnoredBecause::not_built}) {
    for (const std::string_view name : ignored_setting_names(reason)) {
      EXPECT_FALSE(find_broker_setting(name)) << name;
    }
  }
}

}  // namespace
}  // namespace reprise
