#include <algorithm>
#include <filesystem>

#include <gmock/gmock.h>

#include "real/runtime/runtime.hpp"
#include "tests/process/certificates.hpp"
#include "tests/sim/world/streams.hpp"

namespace reprise {
namespace {

using process::read_file;
using process::write_file;
using testing::HasSubstr;

// Whom each end has met, or why not.
struct Meeting {
  std::string client_sees;
  std::string server_sees;
};

std::string subject_or_error(const Result<std::string>& subject) {
  return subject ? *subject : subject.error().message;
}

Meeting meet(const Env& env, const TlsSettings& server, const TlsSettings& client,
             ClientAuth auth = ClientAuth::none, const std::string& name = "127.0.0.1") {
  const auto listener = await(env, env.network.tls(server))
                            .value()
                            ->serve(await(env, env.network.listen({"127.0.0.1", 0})).value(), auth);
  const auto plain = await(env, env.network.connect(listener->address())).value();
  const auto calling = await(env, env.network.tls(client)).value()->call(plain, {name});
  const auto called = await(env, listener->accept()).value();
  Future<std::string> server_sees = called->peer_subject();
  const std::string client_sees = subject_or_error(await(env, calling->peer_subject()));
  return {client_sees, subject_or_error(await(env, std::move(server_sees)))};
}

class Handshakes : public testing::Test {
 protected:
  static void run(const std::function<void(const Env&)>& story) { real::Runtime{}.run(story); }

  TlsSettings with_keystore(const std::string& file) const {
    return {.keystore_file = file, .truststore_file = authority.certificate()};
  }

  const process::Authority authority;
  const TlsSettings server = with_keystore(authority.issue("server"));
  const TlsSettings anonymous = with_keystore("");
  const std::string server_subject = "CN=server,O=Tests";
};

TEST_F(Handshakes, AServerMustBeTrustedAndRightlyNamed) {
  const process::Authority stranger;
  run([&](const Env& env) {
    EXPECT_EQ(meet(env, server, anonymous).client_sees, server_subject);
    EXPECT_THAT(meet(env, server, {.truststore_file = stranger.certificate()}).client_sees,
                HasSubstr("its certificate is refused"));
    EXPECT_THAT(meet(env, server, anonymous, ClientAuth::none, "other.test").client_sees,
                HasSubstr("hostname mismatch"));
    EXPECT_THAT(meet(env, server, anonymous, ClientAuth::none, "127.0.0.2").client_sees,
                HasSubstr("IP address mismatch"));
    TlsSettings careless = anonymous;
    careless.verifies_host_name = false;
    EXPECT_EQ(meet(env, server, careless, ClientAuth::none, "other.test").client_sees,
              server_subject);
  });
}

TEST_F(Handshakes, AClientsCertificateCountsAsTheListenerSays) {
  const process::Authority stranger;
  const TlsSettings alice = with_keystore(authority.issue("alice"));
  const TlsSettings forged = with_keystore(stranger.issue("alice"));
  run([&](const Env& env) {
    EXPECT_EQ(meet(env, server, alice, ClientAuth::none).server_sees, "");
    EXPECT_EQ(meet(env, server, anonymous, ClientAuth::requested).server_sees, "");
    EXPECT_THAT(meet(env, server, anonymous, ClientAuth::required).server_sees,
                HasSubstr("did not return a certificate"));
    for (const ClientAuth auth : {ClientAuth::requested, ClientAuth::required}) {
      EXPECT_EQ(meet(env, server, alice, auth).server_sees, "CN=alice,O=Tests");
      EXPECT_THAT(meet(env, server, forged, auth).server_sees, HasSubstr("certificate is refused"));
    }
  });
}

TEST_F(Handshakes, KeysAndCertificatesComeInEveryForm) {
  authority.openssl(
      {"pkcs12", "-export", "-in", "server.pem", "-out", "server.p12", "-passout", "pass:hunter2"});
  authority.openssl({"pkcs12", "-export", "-nokeys", "-in", "authority.crt", "-out", "trust.p12",
                     "-passout", "pass:hunter2"});
  authority.openssl(
      {"pkcs8", "-topk8", "-in", "server.key", "-out", "locked.key", "-passout", "pass:hunter2"});
  const auto in_one_line = [&](const std::string& file) {
    std::string text = read_file(authority.path_of(file));
    std::ranges::replace(text, '\n', ' ');
    return text;
  };
  const TlsSettings servers[] = {
      {.keystore_file = authority.path_of("server.p12"), .keystore_password = "hunter2"},
      {.certificate_file = authority.path_of("server.crt"),
       .key_file = authority.path_of("locked.key"),
       .key_password = "hunter2"},
      {.certificate_pem = in_one_line("server.crt"), .key_pem = in_one_line("server.key")}};
  const TlsSettings clients[] = {
      {.truststore_file = authority.path_of("trust.p12"), .truststore_password = "hunter2"},
      {.trusted_pem = in_one_line("authority.crt")},
      {.truststore_file = authority.path_of("server.crt")}};
  run([&](const Env& env) {
    for (std::size_t i = 0; i < std::size(servers); ++i) {
      EXPECT_EQ(meet(env, servers[i], clients[i]).client_sees, server_subject) << i;
    }
    for (TlsSettings wrong : {servers[0], servers[1]}) {
      wrong.keystore_password = wrong.key_password = "hunter3";
      const std::string complaint = await(env, env.network.tls(wrong)).error().message;
      EXPECT_THAT(complaint, HasSubstr(".password"));
      EXPECT_THAT(complaint, testing::Not(HasSubstr("hunter")));
    }
  });
}

TEST_F(Handshakes, WhatCannotBeUsedIsRefusedWithTheReason) {
  write_file(authority.path_of("old.jks"), "\xFE\xED\xFE\xED and so on");
  write_file(authority.path_of("notes"), "buy milk");
  const std::pair<TlsSettings, const char*> cases[] = {
      {with_keystore(authority.path_of("old.jks")), "keytool -importkeystore -srckeystore"},
      {with_keystore(authority.path_of("notes")), "notes is neither PEM nor PKCS12"},
      {with_keystore(authority.path_of("absent")), "absent: No such file"},
      {with_keystore(authority.path_of("server.crt")), "holds no private key"},
      {{.certificate_file = authority.certificate(), .key_file = authority.path_of("server.key")},
       "cannot be used together"},
      {{.cipher_suites = {"ROT13"}}, "which OpenSSL lacks"}};
  run([&](const Env& env) {
    for (const auto& [settings, complaint] : cases) {
      EXPECT_THAT(await(env, env.network.tls(settings)).error().message, HasSubstr(complaint));
    }
  });
}

TEST_F(Handshakes, VersionsAndSuitesCanBeLimited) {
  TlsSettings older = server;
  older.cipher_suites = {"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"};
  TlsSettings newer = anonymous;
  newer.protocols = {"TLSv1.3"};
  run([&](const Env& env) {
    EXPECT_EQ(meet(env, older, anonymous).client_sees, server_subject);
    EXPECT_THAT(meet(env, older, newer).client_sees, HasSubstr("protocol version"));
  });
}

TEST_F(Handshakes, NewFilesAreUsedAtOnceUnlessTheyAreBad) {
  const std::string renewed = read_file(authority.issue("renewed"));
  run([&](const Env& env) {
    EXPECT_EQ(meet(env, server, anonymous).client_sees, server_subject);
    write_file(server.keystore_file, renewed.substr(0, renewed.size() - 100));
    EXPECT_EQ(meet(env, server, anonymous).client_sees, server_subject);
    std::filesystem::remove(server.keystore_file);
    EXPECT_EQ(meet(env, server, anonymous).client_sees, server_subject);
    write_file(server.keystore_file, renewed);
    EXPECT_EQ(meet(env, server, anonymous).client_sees, "CN=renewed,O=Tests");
  });
}

TEST_F(Handshakes, OneThatStallsOrIsNoTlsHoldsUpNobody) {
  run([&](const Env& env) {
    const auto tls = await(env, env.network.tls(server)).value();
    const auto listener =
        tls->serve(await(env, env.network.listen({"127.0.0.1", 0})).value(), ClientAuth::none);
    const auto silent = await(env, env.network.connect(listener->address())).value();
    const auto stalled = await(env, listener->accept()).value();
    Future<Bytes> never = stalled->receive(1, 1);

    const auto plain = await(env, env.network.connect(listener->address())).value();
    EXPECT_TRUE(await(env, plain->send({bytes("GET / HTTP/1.0\r\n\r\n")})));
    const auto confused = await(env, listener->accept()).value();
    EXPECT_THAT(await(env, confused->receive(1, 1)).error().message, HasSubstr("not speak TLS"));

    EXPECT_FALSE(never.ready());
    stalled->close();
    EXPECT_EQ(await(env, std::move(never)).code(), ErrorCode::network_exception);
  });
}

}  // namespace
}  // namespace reprise
