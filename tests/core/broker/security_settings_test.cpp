#include "core/broker/security_settings.hpp"

#include <gmock/gmock.h>

#include "core/base/properties.hpp"

namespace reprise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view secured_node = R"(
controller.quorum.voters=1@a:3,2@b:3
listeners=OUT://:1,IN://:2,CONTROLLER://:3
listener.security.protocol.map=OUT:SASL_SSL,IN:SSL,CONTROLLER:SASL_PLAINTEXT
security.inter.broker.protocol=SSL
ssl.keystore.location=node.pem
ssl.truststore.location=ca.pem
ssl.client.auth=required
listener.name.out.ssl.keystore.location=public.p12
listener.name.out.sasl.enabled.mechanisms=PLAIN
listener.name.out.plain.sasl.jaas.config=M required user_alice="hunter2";
listener.name.controller.scram-sha-256.sasl.jaas.config=M required username=node password=hunter2;
http.listener=https://127.0.0.1:4
)";

Result<LoadedSettings> load_secured(std::string_view more = "") {
  const std::string text = std::string{secured_node} + std::string{more};
  return load_broker_settings(parse_properties(text, "f").value());
}

TEST(SecuritySettings, EachListenerHasItsOwnOverEverybodys) {
  const LoadedSettings loaded = load_secured().value();
  EXPECT_THAT(loaded.notices, IsEmpty());
  EXPECT_THAT(loaded.warnings, IsEmpty());
  const BrokerSettings& node = loaded.settings;
  const ListenerSecurity& outside = node.listeners.at(0).security;
  EXPECT_EQ(outside.tls.keystore_file, "public.p12");
  EXPECT_EQ(outside.client_auth, ClientAuth::none);
  EXPECT_EQ(outside.plain_passwords, (SettingValues{{"alice", "hunter2"}}));
  EXPECT_EQ(node.listeners.at(1).security.client_auth, ClientAuth::required);
  EXPECT_EQ(node.http_security.tls.keystore_file, "node.pem");
  EXPECT_EQ(node.http_security.client_auth, ClientAuth::none);

  EXPECT_EQ(node.inter_broker_listener, "IN");
  EXPECT_EQ(node.security.to_brokers.tls.keystore_file, "node.pem");
  EXPECT_EQ(node.security.to_controllers, (Login{SecurityProtocol::sasl_plaintext,
                                                 SaslMechanism::scram_sha_256, "node", "hunter2"}));
}

TEST(SecuritySettings, AControllerCallsBrokersAsItCallsControllersUnlessItIsTold) {
  const std::string controller = "process.roles=controller\nlisteners=CONTROLLER://:3\n";
  const NodeSecurity untold =
      load_secured(controller + "security.inter.broker.protocol=")->settings.security;
  EXPECT_EQ(untold.to_brokers, untold.to_controllers);
  EXPECT_EQ(load_secured(controller)->settings.security.to_brokers.protocol, SecurityProtocol::ssl);
}

TEST(SecuritySettings, RefusalNamesTheFixAndNoSecret) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"ssl.keystore.location=", "asks for TLS on IN, which has no certificate"},
      {"ssl.truststore.location=", "ssl.client.auth needs ssl.truststore.location"},
      {"ssl.client.auth=yes", "use none, requested or required"},
      {"ssl.keystore.key=hunter2", "ssl.keystore.key go together"},
      {"ssl.enabled.protocols=TLSv1", "name TLSv1.2, TLSv1.3 or both"},
      {"ssl.principal.mapping.rules=CN", "write DEFAULT or RULE:"},
      {"sasl.enabled.mechanisms=GSSAPI", "use PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512"},
      {"sasl.mechanism.controller.protocol=PLAIN", "which CONTROLLER does not offer"},
      {"sasl.enabled.mechanisms=SCRAM-SHA-512",
       "set listener.name.controller.scram-sha-512.sasl.jaas.config"},
      {"sasl.initial.users=hunter2", "write NAME:PASSWORD"},
      {"listener.name.out.plain.sasl.jaas.config=hunter2", "write MODULE required"},
      {"listener.name.out.connections.max.reauth.ms=soon", "use a whole number"},
      {"inter.broker.listener.name=OUT", "that has security.inter.broker.protocol: use IN"},
  };
  for (const auto& [text, complaint] : cases) {
    const Result<LoadedSettings> loaded = load_secured(text);
    ASSERT_EQ(loaded.code(), ErrorCode::invalid_config) << text;
    EXPECT_THAT(loaded.error().message, HasSubstr(complaint));
    EXPECT_THAT(loaded.error().message, testing::Not(HasSubstr("hunter2")));
  }
}

TEST(SecuritySettings, WhatLeavesADoorOpenIsWarnedOf) {
  EXPECT_THAT(load_secured("listener.name.ouch.ssl.client.auth=required")->warnings,
              ElementsAre(HasSubstr("is ignored: name one of the listeners")));
  EXPECT_THAT(load_secured("listener.security.protocol.map=OUT:SASL_SSL,IN:SSL")->warnings,
              ElementsAre(HasSubstr("CONTROLLER, on which anybody may act as a node")));
}

}  // namespace
}  // namespace reprise
