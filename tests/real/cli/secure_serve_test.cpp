// TLS and SASL as outside programs meet them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "real/runtime/reserved_port.hpp"
#include "tests/process/certificates.hpp"
#include "tests/real/cli/program.hpp"

namespace reprise::cli {
namespace {

class SecureServe : public testing::Test {
 protected:
  Words secured(const Words& settings, const std::string& name = "node") const {
    Words words{"--set=ssl.keystore.location=" + authority.issue(name),
                "--set=ssl.truststore.location=" + authority.certificate(),
                "--set=sasl.initial.users=alice:hunter2"};
    for (const std::string& setting : settings) words.push_back("--set=" + setting);
    return words;
  }

  process::Outcome kcat(const ServingBroker& broker, const Words& settings, Words words) const {
    words.push_back("-Xssl.ca.location=" + authority.certificate());
    for (const std::string& setting : settings) words.push_back("-X" + setting);
    return broker.kcat(words);
  }

  void expect_round_trip(const ServingBroker& broker, const Words& settings,
                         const std::string& topic) const {
    std::string lines;
    for (int i = 0; i < 3000; ++i) lines += fmt::format("{:=<200}\n", i);
    const std::string file = home.path() / "lines";
    process::write_file(file, lines);
    const process::Outcome sent = kcat(broker, settings, {"-P", "-t", topic, "-l", file});
    ASSERT_EQ(sent.status, 0) << sent.err;
    const process::Outcome read = kcat(
        broker, settings, {"-C", "-t", topic, "-o", "beginning", "-e", "-Xfetch.wait.max.ms=10"});
    EXPECT_TRUE(read.out == lines) << read.err;
  }

  static Words as_alice(const std::string& mechanism, const std::string& password = "hunter2") {
    return {"security.protocol=SASL_SSL", "sasl.mechanism=" + mechanism, "sasl.username=alice",
            "sasl.password=" + password};
  }

  const process::Authority authority;
  const process::ScratchFolder home;
};

TEST_F(SecureServe, KcatLogsInOverTlsByEveryMechanism) {
  ServingBroker broker{home,
                       secured({"listeners=SASL_SSL://127.0.0.1:0",
                                "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512"})};
  for (const char* mechanism : {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"}) {
    expect_round_trip(broker, as_alice(mechanism), mechanism);
  }
  const process::Outcome refused =
      kcat(broker, as_alice("SCRAM-SHA-256", "hunter3"), {"-C", "-t", "PLAIN", "-e", "-m", "1"});
  EXPECT_NE(refused.status, 0);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(broker.stop_with(SIGTERM).err, testing::Not(testing::HasSubstr("hunter")));
}

TEST_F(SecureServe, ACertificateNamesItsUser) {
  const ServingBroker broker{
      home, secured({"listeners=SSL://127.0.0.1:0", "ssl.client.auth=required",
                     "ssl.principal.mapping.rules=RULE:^CN=([^,]*).*$/$1/",
                     "authorizer.class.name=StandardAuthorizer", "super.users=User:root"})};
  const auto list_topics = [&](const std::string& keystore) {
    process::write_file(home.path() / "client.properties",
                        fmt::format("security.protocol=SSL\nssl.truststore.type=PEM\n"
                                    "ssl.truststore.location={}\nssl.keystore.location={}\n",
                                    authority.certificate(), keystore));
    return process::run(reprise_command(home, {"topic", "list", "-b", broker.kafka_address(),
                                               "--command-config", "client.properties"}));
  };
  const std::string root = authority.issue("root");
  expect_round_trip(
      broker,
      {"security.protocol=SSL", "ssl.certificate.location=" + root, "ssl.key.location=" + root},
      "orders");
  EXPECT_THAT(list_topics(root).out, testing::HasSubstr("orders"));
  const process::Outcome of_guest = list_topics(authority.issue("guest"));
  EXPECT_EQ(of_guest.status, 0) << of_guest.err;
  EXPECT_THAT(of_guest.out, testing::Not(testing::HasSubstr("orders")));
  EXPECT_EQ(list_topics("").status, 1);
}

TEST_F(SecureServe, NodesReachEachOtherByCertificatesAndByPasswords) {
  const real::ReservedPort port;
  const std::string controller = to_string(port.address());
  const auto node = [&](int id, Words settings) {
    settings.insert(
        settings.end(),
        {fmt::format("node.id={}", id), fmt::format("log.dirs=data-{}", id),
         "controller.quorum.voters=1@" + controller, "ssl.client.auth=required",
         "listener.security.protocol.map=CONTROLLER:SSL", "super.users=User:CN=node-2,O=Tests",
         "sasl.jaas.config=ScramLoginModule required username=node password=knot;"});
    return secured(settings, fmt::format("node-{}", id));
  };
  const ServingBroker first{home,
                            node(1, {"listeners=SASL_SSL://127.0.0.1:0,CONTROLLER://" + controller,
                                     "default.replication.factor=2", "min.insync.replicas=2"})};
  const ServingBroker second{home,
                             node(2, {"listeners=SASL_SSL://127.0.0.1:0", "process.roles=broker",
                                      "default.replication.factor=2", "min.insync.replicas=2"})};
  expect_round_trip(second, as_alice("SCRAM-SHA-512"), "orders");
}

TEST_F(SecureServe, HttpCanHaveTls) {
  const real::ReservedPort port;
  const std::string url = "https://" + to_string(port.address());
  const ServingBroker broker{home, secured({"http.listener=" + url, "ssl.client.auth=required"})};
  const process::Outcome got = process::run({{"curl", "-sS", "--noproxy", "*", "--cacert",
                                              authority.certificate(), url + "/health/live"}});
  EXPECT_EQ(got.out, "live\n") << got.err;
}

TEST_F(SecureServe, AKeyStoreThatCannotBeReadStopsTheStart) {
  const process::Outcome refused = process::run(serve_command(
      home, secured({"listeners=SSL://127.0.0.1:0", "ssl.keystore.location=absent.pem"})));
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, testing::HasSubstr("TLS for listener SSL: cannot read absent.pem"));
}

}  // namespace
}  // namespace reprise::cli
