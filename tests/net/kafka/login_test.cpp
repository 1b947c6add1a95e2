#include <gmock/gmock.h>

#include "core/access/base64.hpp"
#include "core/access/scram.hpp"
#include "core/access/scram_text.hpp"
#include "core/base/big_endian.hpp"
#include "core/env/wait.hpp"
#include "core/quorum/messages.hpp"
#include "net/client/consumer.hpp"
#include "net/client/producer.hpp"
#include "net/login/dial.hpp"
#include "net/peer/dialer.hpp"
#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;

constexpr std::array all_mechanisms{SaslMechanism::plain, SaslMechanism::scram_sha_256,
                                    SaslMechanism::scram_sha_512};

Login login_of(const std::string& user, const std::string& password,
               SaslMechanism mechanism = SaslMechanism::plain) {
  return {SecurityProtocol::sasl_plaintext, mechanism, user, password};
}

Bytes plain_token(const std::string& user, const std::string& password) {
  return Bytes{'\0' + user + '\0' + password};
}

// Port 9092 has SASL, and is also for other brokers. Port 9093 is open, and 9094 for controllers.
class Logins : public testing::Test {
 protected:
  Result<void> try_login(const Login& login, std::uint16_t port = 9092) {
    Result<void> outcome;
    node.with_client([&](TestClient& client) {
      const Env& env = client.env;
      const auto dialled = login::dial(env, {"broker", port}, login, "test", env.clock.after(5s));
      if (!dialled) outcome = dialled.error();
    });
    return outcome;
  }

  void set_credential(const std::string& user, const std::string& password) {
    constexpr ScramMechanism hash = ScramMechanism::sha256;
    const Bytes salted{salted_password(hash, password, "pepper", 4096)};
    node.with_client([&](TestClient& client) {
      EXPECT_EQ(log_in(client, "node", "knot").error, ErrorCode::none);
      const wire::AlterUserScramCredentialsRequest request{
          .upsertions = {{user, hash, 4096, Bytes{"pepper"}, salted}}};
      EXPECT_EQ(client.call(request).outcomes.at(0).error, ErrorCode::none);
    });
  }

  static wire::SaslAuthenticateResponse log_in(TestClient& client, const std::string& user,
                                               const std::string& password) {
    EXPECT_EQ(client.call(wire::SaslHandshakeRequest{"PLAIN"}).error, ErrorCode::none);
    return client.call(wire::SaslAuthenticateRequest{plain_token(user, password)});
  }

  TestNode node{
      {{"listeners", "USERS://:9092,PLAINTEXT://:9093,CONTROLLER://:9094"},
       {"listener.security.protocol.map", "USERS:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT"},
       {"inter.broker.listener.name", "USERS"},
       {"sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512"},
       {"sasl.jaas.config", "M required username=node password=knot user_bob=builder;"},
       {"sasl.initial.users", "admin:hunter2,a=b:c"},
       {"super.users", "User:admin"},
       {"connections.max.reauth.ms", "60000"}}};
};

TEST_F(Logins, AnInitialUserIsAcceptedUntilItHasACredential) {
  for (const SaslMechanism mechanism : all_mechanisms) {
    EXPECT_TRUE(try_login(login_of("admin", "hunter2", mechanism))) << name_of(mechanism);
  }
  EXPECT_TRUE(try_login(login_of("a=b", "c", SaslMechanism::scram_sha_256)));
  set_credential("admin", "sesame");
  for (const SaslMechanism mechanism : all_mechanisms) {
    EXPECT_FALSE(try_login(login_of("admin", "hunter2", mechanism))) << name_of(mechanism);
    const bool has_credential = mechanism != SaslMechanism::scram_sha_512;
    EXPECT_EQ(try_login(login_of("admin", "sesame", mechanism)).ok(), has_credential);
  }
}

TEST_F(Logins, TheUsersOfJaasAreForPlainAlone) {
  EXPECT_TRUE(try_login(login_of("bob", "builder")));
  EXPECT_FALSE(try_login(login_of("bob", "builder", SaslMechanism::scram_sha_256)));
}

TEST_F(Logins, NoCredentialLocksOutTheNodes) {
  set_credential("node", "other");
  EXPECT_TRUE(try_login(login_of("node", "knot", SaslMechanism::scram_sha_256), 9094));
  EXPECT_TRUE(try_login(login_of("node", "other", SaslMechanism::scram_sha_256), 9094));
}

TEST_F(Logins, AnUnknownUserHearsWhatOneWithAWrongPasswordHears) {
  set_credential("carol", "sesame");
  for (const SaslMechanism mechanism : all_mechanisms) {
    Error known = try_login(login_of("carol", "hunter3", mechanism)).error();
    EXPECT_EQ(known.code, ErrorCode::sasl_authentication_failed);
    known.message.replace(known.message.find("carol"), 5, "david");
    EXPECT_EQ(try_login(login_of("david", "hunter3", mechanism)).error(), known);
  }
  node.world().run_for(1s);
  EXPECT_THAT(node.logged(), Contains(HasSubstr("user \"david\" is unknown, or the password")));
  EXPECT_THAT(node.logged(Level::debug), testing::Not(Contains(HasSubstr("hunter"))));
}

TEST_F(Logins, AnUnknownUserKeepsItsSalt) {
  const auto salt_of = [&](const std::string& user) {
    std::string challenge;
    node.with_client([&](TestClient& client) {
      client.call(wire::SaslHandshakeRequest{"SCRAM-SHA-256"});
      const Bytes opening{"n,,n=" + user + ",r=abc"};
      challenge = client.call(wire::SaslAuthenticateRequest{opening}).token.view();
    });
    return challenge.substr(challenge.find(",s="));
  };
  const std::string first = salt_of("david");
  node.restart();
  EXPECT_EQ(salt_of("david"), first);
  EXPECT_NE(salt_of("erin"), first);
}

TEST_F(Logins, TheNonceMustBeRepeatedThoughPerhapsAsOldLibrdkafkaDoes) {
  constexpr ScramMechanism hash = ScramMechanism::sha256;
  set_credential("carol", "sesame");
  const std::string salted = salted_password(hash, "sesame", "pepper", 4096);
  for (const std::string prefix : {"", "abc", "abd"}) {
    node.with_client([&](TestClient& client) {
      client.call(wire::SaslHandshakeRequest{"SCRAM-SHA-256"});
      const std::string challenge{
          client.call(wire::SaslAuthenticateRequest{Bytes{"n,,n=carol,r=abc"}}).token.view()};
      const std::string closing =
          "c=biws,r=" + prefix + challenge.substr(2, challenge.find(',') - 2);
      const std::string proof =
          client_proof(hash, salted, fmt::format("n=carol,r=abc,{},{}", challenge, closing));
      const Bytes token{closing + ",p=" + to_base64(proof)};
      EXPECT_EQ(client.call(wire::SaslAuthenticateRequest{token}).error == ErrorCode::none,
                prefix != "abd");
    });
  }
}

TEST_F(Logins, AMalformedTokenIsRefused) {
  using namespace std::string_literals;
  const std::pair<const char*, std::string> cases[] = {
      {"PLAIN", ""},
      {"PLAIN", "\0bob\0"s},
      {"PLAIN", "admin\0bob\0builder"s},
      {"SCRAM-SHA-512", ""},
      {"SCRAM-SHA-512", "n,,n=,r=a"},
      {"SCRAM-SHA-512", "p=tls-unique,,n=admin,r=a"},
      {"SCRAM-SHA-512", "n,a=node,n=admin,r=a"}};
  for (const auto& refused : cases) {
    node.with_client([&](TestClient& client) {
      client.call(wire::SaslHandshakeRequest{refused.first});
      EXPECT_EQ(client.call(wire::SaslAuthenticateRequest{Bytes{refused.second}}).error,
                ErrorCode::sasl_authentication_failed);
      EXPECT_TRUE(client.is_hung_up_on());
    });
  }
}

TEST_F(Logins, AfterTheOldHandshakeTokensAreBare) {
  node.with_client([&](TestClient& client) {
    const Env& env = client.env;
    const auto connection = await(env, env.network.connect({"broker", 9092})).value();
    wire::Channel channel{env, connection, "test"};
    const Instant deadline = env.clock.after(5s);
    EXPECT_EQ(channel.call(wire::SaslHandshakeRequest{"PLAIN"}, 0, deadline)->mechanisms.size(), 3);
    const Bytes token = plain_token("bob", "builder");
    std::string size;
    append_big_endian(size, static_cast<std::int32_t>(token.size()));
    EXPECT_TRUE(await(env, connection->send({Bytes{size}, token})));
    EXPECT_EQ(await(env, connection->receive(4, 4))->view(), std::string(4, '\0'));
    EXPECT_TRUE(channel.call(wire::MetadataRequest{}, 1, deadline));
  });
}

TEST_F(Logins, BeforeItsLoginAClientGetsOnlyVersionsLittleRoomAndLittleTime) {
  node.with_client([&](TestClient& client) {
    EXPECT_EQ(client.call(wire::ApiVersionsRequest{}, 0).error, ErrorCode::none);
    client.send(wire::MetadataRequest{});
    EXPECT_TRUE(client.is_hung_up_on());

    TestClient halfway{client.env};
    halfway.call(wire::SaslHandshakeRequest{"PLAIN"});
    halfway.send(wire::MetadataRequest{});
    EXPECT_TRUE(halfway.is_hung_up_on());

    const Instant began = client.env.clock.now();
    TestClient greedy{client.env};
    greedy.send_bytes(std::string{"\0\x10\0\0", 4});
    EXPECT_TRUE(greedy.is_hung_up_on());
    EXPECT_LT(client.env.clock.now() - began, 1s);

    EXPECT_TRUE(TestClient{client.env}.is_hung_up_on());
    EXPECT_LT(client.env.clock.now() - began, 12s);
  });
}

TEST_F(Logins, ALoginRunsOutUnlessTheSameUserRepeatsIt) {
  node.with_client([&](TestClient& client) {
    TestClient lazy{client.env};
    TestClient fickle{client.env};
    for (TestClient* each : {&client, &lazy, &fickle}) {
      EXPECT_EQ(log_in(*each, "bob", "builder").session_lifetime_ms, 60'000);
    }
    sleep_for(client.env, 50s);
    EXPECT_EQ(log_in(client, "bob", "builder").error, ErrorCode::none);
    EXPECT_EQ(log_in(fickle, "admin", "hunter2").error, ErrorCode::sasl_authentication_failed);
    sleep_for(client.env, 50s);
    EXPECT_TRUE(client.try_call(wire::MetadataRequest{}, 1));
    EXPECT_FALSE(lazy.try_call(wire::MetadataRequest{}, 1));
  });
}

TEST_F(Logins, AWrongProtocolOrMechanismIsNamed) {
  EXPECT_THAT(try_login(login_of("bob", "builder"), 9093).error().message,
              HasSubstr("expects no SASL"));
  EXPECT_THAT(try_login({SecurityProtocol::ssl}).error().message,
              HasSubstr("a simulated network has no TLS"));
  node.with_client([](TestClient& client) {
    EXPECT_EQ(client.call(wire::SaslHandshakeRequest{"GSSAPI"}).error,
              ErrorCode::unsupported_sasl_mechanism);
    EXPECT_TRUE(client.is_hung_up_on());
  });
}

TEST_F(Logins, ClientsTellTheApplicationOfAWrongPassword) {
  node.with_client([](TestClient& test) {
    const SettingValues config{
        {"bootstrap.servers", "broker:9092"},
        {"security.protocol", "SASL_PLAINTEXT"},
        {"sasl.jaas.config", "PlainLoginModule required username=bob password=x;"}};
    client::Producer producer{test.env, client::load_producer_settings(config).value()};
    EXPECT_EQ(producer.send({.topic = "orders"}).code(), ErrorCode::sasl_authentication_failed);
    client::Consumer consumer{test.env, client::load_consumer_settings(config).value()};
    consumer.assign({{"orders", 0}});
    EXPECT_EQ(consumer.poll(5s).code(), ErrorCode::sasl_authentication_failed);
  });
}

// Whether the node answers at all when it is called as another node would call it.
bool is_heard_as_node(TestWorld& world, const Address& address, const peer::Papers& papers) {
  bool is_heard = false;
  world.with_client([&](TestClient& client) {
    const Env& env = client.env;
    const auto line = peer::dialer(env, papers)(address, PeerRole::broker);
    is_heard = line->exchange(AskAboutQuorum::api, {}, env.clock.after(5s)).ok();
  });
  return is_heard;
}

TEST_F(Logins, OnlyTheNodesOwnUserOrOneWithAuthorityIsHeardAsANode) {
  for (const Address& door : {Address{"broker", 9092}, Address{"broker", 9094}}) {
    EXPECT_TRUE(is_heard_as_node(node, door, {.to_brokers = login_of("node", "knot")}));
    EXPECT_TRUE(is_heard_as_node(node, door, {.to_brokers = login_of("admin", "hunter2")}));
    EXPECT_FALSE(is_heard_as_node(node, door, {.to_brokers = login_of("bob", "builder")}));
    EXPECT_FALSE(is_heard_as_node(node, door, {}));
  }
  EXPECT_FALSE(is_heard_as_node(node, {"broker", 9093}, {}));
  EXPECT_THAT(node.logged(), Contains(HasSubstr("\"User:bob\" may not act as a node")));
}

TEST(NodeAuthority, WithoutAuthenticationAClientIsStillNotHeardAsANode) {
  TestNode node;
  const std::string cluster_id = node.call(wire::MetadataRequest{}).cluster_id.value();
  for (const std::string& guess : {std::string{}, cluster_id, to_string(Uuid{})}) {
    const auto pass_for = [&](const Address&) { return guess; };
    EXPECT_FALSE(is_heard_as_node(node, {"broker", 9092}, {.pass_for = pass_for}));
  }
  EXPECT_THAT(node.logged(), Contains(HasSubstr("does not know this cluster's present brokers")));
}

}  // namespace
}  // namespace reprise::kafka
