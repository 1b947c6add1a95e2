#include "tests/net/kafka/guarded_node.hpp"

#include <gtest/gtest.h>

#include "tests/net/kafka/group_requests.hpp"

namespace reprise::kafka {
namespace {

SettingValues guarded_settings(SettingValues settings) {
  settings.insert({
      {"listeners", "PLAINTEXT://broker:9092,USERS://broker:9093"},
      {"listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,USERS:SASL_PLAINTEXT"},
      {"sasl.enabled.mechanisms", "PLAIN"},
      {"listener.name.users.plain.sasl.jaas.config",
       R"(org.apache.kafka.common.security.plain.PlainLoginModule required user_root="sesame" )"
       R"(user_alice="sesame";)"},
      {"authorizer.class.name", "StandardAuthorizer"},
      {"super.users", "User:root"},
  });
  return billing::quick_settings(std::move(settings));
}

}  // namespace

GuardedNode::GuardedNode(SettingValues settings)
    : TestNode(guarded_settings(std::move(settings))) {}

void GuardedNode::as(const std::string& user, const std::function<void(TestClient&)>& story) {
  if (user == "ANONYMOUS") return with_client(story);
  world().run(world().machine("client"), [&](const Env& env) {
    TestClient client{env, "broker", users_port};
    ASSERT_EQ(client.call(wire::SaslHandshakeRequest{"PLAIN"}).error, ErrorCode::none);
    const Bytes token{'\0' + user + '\0' + "sesame"};
    ASSERT_EQ(client.call(wire::SaslAuthenticateRequest{token}).error, ErrorCode::none);
    story(client);
  });
}

TopicId GuardedNode::add_topic(const std::string& name) {
  const auto created = call_as("root", wire::CreateTopicsRequest{{{.name = name}}}).topics.at(0);
  EXPECT_EQ(created.error, ErrorCode::none);
  return created.id;
}

void GuardedNode::grant(const std::vector<Acl>& acls) {
  for (const auto& outcome : call_as("root", wire::CreateAclsRequest{acls}).outcomes) {
    EXPECT_EQ(outcome.error, ErrorCode::none);
  }
}

void GuardedNode::revoke_all() {
  const wire::DeleteAclsRequest everything{{AclFilter{}}};
  EXPECT_EQ(call_as("root", everything).outcomes.at(0).error, ErrorCode::none);
}

Acl allowing(Operation operation, ResourceKind kind, std::string_view name) {
  return {
      .type = kind, .name = std::string{name}, .principal = "User:alice", .operation = operation};
}

}  // namespace reprise::kafka
