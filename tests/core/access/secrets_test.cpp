#include <gmock/gmock.h>

#include "core/access/base64.hpp"
#include "core/access/jaas.hpp"
#include "core/access/principal_rules.hpp"
#include "core/access/scram.hpp"
#include "core/access/scram_text.hpp"

namespace reprise::access {
namespace {

TEST(Scram, AgreesWithTheExampleOfRfc7677) {
  constexpr ScramMechanism hash = ScramMechanism::sha256;
  const std::string nonce = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
  const std::string transcript = "n=user,r=rOprNGfwEbeRWgbNEkqO,r=" + nonce +
                                 ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096,c=biws,r=" + nonce;
  const std::string salt = from_base64("W22ZaJ0SNY7soEsUEjb6gQ==").value();
  const std::string salted = salted_password(hash, "pencil", salt, 4096);
  const ScramCredential credential = credential_of(hash, salt, 4096, salted);
  const std::string proof = client_proof(hash, salted, transcript);

  EXPECT_EQ(to_base64(proof), "dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
  EXPECT_EQ(to_base64(server_signature(hash, credential, transcript)),
            "6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
  EXPECT_TRUE(is_proof_of(hash, credential, proof, transcript));
  EXPECT_FALSE(is_proof_of(hash, credential, proof, transcript + "x"));
  EXPECT_FALSE(is_proof_of(hash, credential, proof.substr(1), transcript));
  EXPECT_FALSE(is_proof_of(hash, ScramCredential{}, proof, transcript));
}

TEST(Scram, EscapesNames) {
  EXPECT_EQ(escape_name("a=b,c"), "a=3Db=2Cc");
  EXPECT_EQ(unescape_name("a=3Db=2Cc"), "a=b,c");
  EXPECT_EQ(unescape_name("a=2"), std::nullopt);
  EXPECT_EQ(from_base64("not base64!"), std::nullopt);
}

TEST(Jaas, ReadsOptionsInEveryKindOfQuotes) {
  const JaasEntry entry =
      parse_jaas(R"(a.PlainLoginModule required username = admin password="a \"b\"; c"
                    user_bob='x=y';)")
          .value();
  EXPECT_EQ(entry.module, "a.PlainLoginModule");
  EXPECT_EQ(
      entry.options,
      (SettingValues{{"username", "admin"}, {"password", R"(a "b"; c)"}, {"user_bob", "x=y"}}));
}

TEST(Jaas, RefusesWithoutRepeatingTheText) {
  for (const char* text : {"hunter2", "M required hunter2;", "M required password=\"hunter2",
                           "M required; hunter2", "M hunter2 a=b;"}) {
    const Result<JaasEntry> entry = parse_jaas(text);
    ASSERT_FALSE(entry) << text;
    EXPECT_THAT(entry.error().message, testing::Not(testing::HasSubstr("hunter2")));
  }
}

TEST(PrincipalRules, TheFirstThatMatchesTheWholeSubjectDecides) {
  constexpr std::string_view rules =
      R"(RULE:^CN=([^,]*),OU=Ops$/$1/L, RULE:CN=(.*),OU=(a\/b)/$1@$2/U, RULE:CN=x/y/, DEFAULT)";
  EXPECT_EQ(user_of_subject(rules, "CN=Alice,OU=Ops").value(), "alice");
  EXPECT_EQ(user_of_subject(rules, "CN=bob,OU=a/b").value(), "BOB@A/B");
  EXPECT_EQ(user_of_subject(rules, "CN=x,O=z").value(), "CN=x,O=z");
  EXPECT_EQ(user_of_subject("RULE:CN=a/a/", "CN=b").code(), ErrorCode::sasl_authentication_failed);
}

TEST(PrincipalRules, AreCheckedBeforeUse) {
  for (const char* rules : {"", "RULE:a/b", "RULE:(/b/", "RULE:a/$1/", "RULE:a/b\\", "DEFAULTS"}) {
    EXPECT_EQ(check_principal_rules(rules).code(), ErrorCode::invalid_config) << rules;
  }
}

}  // namespace
}  // namespace reprise::access
