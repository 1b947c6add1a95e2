#include "core/broker/broker_settings.hpp"
#include "net/console/routes.hpp"
#include "net/wire/acls.hpp"
#include "tests/net/console/console_rig.hpp"

namespace reprise::console {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string authorizer = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";

class ConsoleSignIn : public ConsoleRig {
 protected:
  // Whoever came in by the open listener would be a super user.
  ConsoleSignIn() {
    start({{"listeners", "PLAINTEXT://:9092,SASL_PLAINTEXT://:9094"},
           {"sasl.enabled.mechanisms", "PLAIN"},
           {"sasl.initial.users", "root:root-secret,ann:ann-secret"},
           {"authorizer.class.name", authorizer},
           {"super.users", "User:root;User:ANONYMOUS"}});
  }

  // Returns the cookie, which is sent from then on in place of any other.
  std::string sign_in(const std::string& user) {
    headers.erase("Cookie");
    const Reply reply = post("session", {{"user", user}, {"password", user + "-secret"}});
    EXPECT_THAT(reply.head, HasSubstr("; HttpOnly; SameSite=Strict")) << reply.text;
    const std::size_t start = reply.head.find("reprise-session");
    const std::string cookie = reply.head.substr(start, reply.head.find(';', start) - start);
    headers["Cookie"] = "other=1; " + cookie;
    return headers["Cookie"];
  }

  void allow_ann(Operation operation, const std::string& topic) {
    run([&](const Env& env) {
      admin::Cluster cluster{env, open_entrance({{"node", 9092}}).client};
      const Acl acl{.name = topic, .principal = "User:ann", .operation = operation};
      ASSERT_EQ(cluster.ask_any(wire::CreateAclsRequest{{acl}})->outcomes[0].error,
                ErrorCode::none);
    });
  }
};

TEST_F(ConsoleSignIn, NothingIsShownWithoutTheRightPassword) {
  EXPECT_EQ(get("session").body()["access"], "sign-in");
  const Reply wrong = post("session", {{"user", "root"}, {"password", "ann-secret"}});
  EXPECT_EQ(wrong.status, 401);
  EXPECT_THAT(wrong.head, Not(HasSubstr("Set-Cookie")));
  for (const char* cookie : {"", "reprise-session-9644=", "reprise-session-9644=00"}) {
    headers["Cookie"] = cookie;
    for (const Route& route : routes()) {
      const std::string target = fmt::format("/api/v1/{}", route.name);
      EXPECT_EQ(ask(std::string{route.method}, target, "{}").status, 401) << route.name;
    }
  }
}

TEST_F(ConsoleSignIn, AUserMayDoWhatTheAclsAllowAndNoMore) {
  const std::string root = sign_in("root");
  for (const char* topic : {"public", "payroll"}) {
    create_topic(topic);
    EXPECT_EQ(post("records", {{"topic", topic}, {"value", topic}}).status, 200);
  }
  EXPECT_THAT(get("settings?broker=1").text,
              AllOf(HasSubstr("sasl.initial.users"), Not(HasSubstr("root-secret"))));
  allow_ann(Operation::read, "public");

  sign_in("ann");
  EXPECT_EQ(get("session").body()["user"], "ann");
  EXPECT_EQ(get("cluster").body()["problems"], json::array());
  EXPECT_THAT(get("topics").text, AllOf(HasSubstr("public"), Not(HasSubstr("payroll"))));
  EXPECT_EQ(texts_in(post("records/search", {{"topic", "public"}}).body()).at(0), "public");
  EXPECT_EQ(post("records/search", {{"topic", "payroll"}}).status, 403);
  EXPECT_THAT(post("records", {{"topic", "public"}, {"value", "a"}}).error(),
              AllOf(HasSubstr("the ACLs do not allow"), HasSubstr("was not written")));
  EXPECT_EQ(post("topics", {{"name", "more"}}).status, 403);
  EXPECT_EQ(post("reset/plan", {{"group", "g"}, {"to", "latest"}}).status, 403);
  EXPECT_EQ(get("settings?broker=1").status, 403);

  allow_ann(Operation::describe, "payroll");
  EXPECT_EQ(get("topic?name=payroll").status, 200);
  EXPECT_EQ(get("records/value?topic=payroll&partition=0&offset=0").status, 403);
  headers["Cookie"] = root;
  EXPECT_EQ(get("records/value?topic=payroll&partition=0&offset=0").text, "payroll");
}

TEST_F(ConsoleSignIn, ASessionEndsOnSigningOutAndAfterAPause) {
  sign_in("ann");
  EXPECT_THAT(ask("DELETE", "/api/v1/session").head, HasSubstr("Max-Age=0"));
  EXPECT_EQ(get("topics").status, 401);

  sign_in("ann");
  world.run_for(Visits::longest_pause - 1min);
  EXPECT_EQ(get("topics").status, 200);
  world.run_for(Visits::longest_pause);
  EXPECT_EQ(get("topics").status, 401);
}

TEST_F(ConsoleSignIn, TooManySessionsEndThatUsersOldest) {
  const std::string root = sign_in("root");
  const std::string oldest = sign_in("ann");
  for (std::size_t i = 0; i < Visits::most_per_user; ++i) sign_in("ann");
  EXPECT_EQ(get("topics").status, 200);
  headers["Cookie"] = oldest;
  EXPECT_EQ(get("topics").status, 401);
  headers["Cookie"] = root;
  EXPECT_EQ(get("topics").status, 200);
}

using ConsoleClosed = ConsoleRig;

TEST_F(ConsoleClosed, WithAclsAndNoWayToSignIn) {
  start({{"authorizer.class.name", authorizer}, {"super.users", "User:ANONYMOUS"}});
  EXPECT_EQ(get("session").body()["access"], "closed");
  EXPECT_THAT(get("topics").error(), HasSubstr("Add a SASL listener"));
  EXPECT_EQ(post("session", {{"user", "a"}, {"password", "b"}}).status, 400);
}

TEST(ConsoleEntrance, NeverUsesTheNodesKey) {
  const TlsSettings tls{.keystore_file = "node.p12", .truststore_file = "authority.pem"};
  BrokerSettings node{.is_broker = true, .listeners = {{.name = "OPEN"}, {.name = "SECURE"}}};
  ListenerSecurity& secure = node.listeners[1].security;
  secure = {.protocol = SecurityProtocol::ssl, .tls = tls, .client_auth = ClientAuth::required};
  EXPECT_EQ(entrance_of(node).kind, Entrance::Kind::closed);

  secure.protocol = SecurityProtocol::sasl_ssl;
  secure.mechanisms = {SaslMechanism::plain, SaslMechanism::scram_sha_512};
  EXPECT_EQ(entrance_of(node).kind, Entrance::Kind::closed);

  secure.client_auth = ClientAuth::requested;
  const Entrance entrance = entrance_of(node);
  EXPECT_EQ(entrance.kind, Entrance::Kind::sign_in);
  EXPECT_EQ(entrance.mechanisms.front(), SaslMechanism::scram_sha_512);
  EXPECT_EQ(entrance.client.login.tls, TlsSettings{.truststore_file = "authority.pem"});
}

}  // namespace
}  // namespace reprise::console
