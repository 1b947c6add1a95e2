// A properties file, read as each kind of settings.
#include "core/base/properties.hpp"
#include "core/broker/broker_settings.hpp"
#include "core/metadata/topic_settings.hpp"
#include "net/client/client_settings.hpp"
#include "tests/fuzz/targets.hpp"

namespace reprise::fuzz {
namespace {

template <class T>
bool is_taken(const Result<T>& outcome) {
  require(outcome || !outcome.error().message.empty(), "a refusal gives its reason");
  return outcome.ok();
}

bool is_taken_by_a_topic(const SettingValues& values) {
  if (!is_taken(check_topic_values(values))) return false;
  const SettingValues none;
  resolve_topic_settings({values, none, none, none});
  return true;
}

}  // namespace

bool take_settings(ByteView input) {
  const auto assignments = parse_properties(input, "fuzzed.properties");
  if (!is_taken(assignments)) return false;
  SettingValues values;
  for (const SettingAssignment& assignment : *assignments) {
    values[assignment.key] = assignment.value;
  }

  // To find the nearest name for an unknown key would take nearly all of the time.
  const auto is_for_brokers = [](const auto& one) { return is_broker_setting(one.key); };
  if (std::ranges::all_of(*assignments, is_for_brokers)) {
    is_taken(check_dynamic_broker_values(values));
    return is_taken(load_broker_settings(*assignments));
  }
  return is_taken_by_a_topic(values) || is_taken(client::load_producer_settings(values)) ||
         is_taken(client::load_consumer_settings(values));
}

Seeds seeds_of_settings() {
  const std::string node =
      "# A comment\nnode.id = 1\nprocess.roles: broker,\\\n  controller\nlog.dirs=d\\u00e9\r\n"
      "listeners=PLAINTEXT://[::1]:1,CONTROLLER://:2\nadvertised.listeners=PLAINTEXT://a:1\n"
      "controller.quorum.voters=1@a:2,2@b:2\nmax.connections.per.ip.overrides=10.0.0.7:5\n";
  const std::string secured =
      "listeners=SASL_SSL://:1\nsecurity.inter.broker.protocol=SASL_SSL\n"
      "ssl.keystore.location=k.pem\nsasl.enabled.mechanisms=PLAIN\nsasl.initial.users=a:b\n"
      "listener.name.sasl_ssl.plain.sasl.jaas.config=a.PlainLoginModule required username=\"a\" "
      "password=\"b\" user_a=\"b\";\nssl.principal.mapping.rules=RULE:^CN=(.*),O=x$/$1/L,DEFAULT\n"
      "authorizer.class.name=StandardAuthorizer\nsuper.users=User:a;User:b\n";
  const std::string topic =
      "cleanup.policy=compact,delete\nmin.cleanable.dirty.ratio=0.5\nsegment.ms=5\n"
      "leader.replication.throttled.replicas=0:1,1:2\n";
  Seeds seeds{
      node,
      secured,
      topic,
      "bootstrap.servers=a:1,[::1]:2\nacks=all\nlinger.ms=5\ntransactional.id=x\n",
      "bootstrap.servers=a:1\ngroup.id=x\ngroup.protocol=consumer\nauto.offset.reset=earliest\n",
      std::string{"\xff\xfe#\0=\0\n\0", 8},
  };
  for (const Setting& setting : fixed_broker_settings()) {
    seeds.push_back(fmt::format("# {}=1\n", setting.name));
  }
  return seeds;
}

}  // namespace reprise::fuzz
