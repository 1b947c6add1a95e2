#include "tests/real/commands/shell.hpp"

namespace reprise::cli {
namespace {

class Access : public Shell {
 protected:
  Access() {
    start_node(
        1,
        "--set authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer "
        "--set super.users=User:ANONYMOUS");
  }
};

TEST_F(Access, UsersComeAndGo) {
  EXPECT_EQ(out("echo secret | ask user create alice"), "created user alice\n");
  expect_refusal(1, "echo other | ask user create alice", "reprise user set");
  EXPECT_EQ(out("ask user list | pick 1-"), "alice SCRAM-SHA-256, SCRAM-SHA-512\n");
  out("echo other > file; ask user set alice --password-file file --mechanism scram-sha-512");
  EXPECT_EQ(out("ask user list | pick 1-"), "alice SCRAM-SHA-512\n");
  EXPECT_EQ(out("ask user delete alice >&2; ask user list --json"), "[]\n");
  expect_refusal(1, "ask user delete alice", "there is no user");
}

TEST_F(Access, ShorthandsAddAndRemoveTheSameAcls) {
  const std::string consumer = " --allow bob --consumer --topic orders --group billing";
  out("ask acl add" + consumer);
  out("ask acl add --deny '*' --operation DELETE --topic prod- --prefixed --host 127.0.0.2");
  out("ask acl add --allow alice --producer --topic orders");
  EXPECT_EQ(out("ask acl list --allow bob | pick 2-5"),
            "User:bob read topic orders\nUser:bob describe topic orders\n"
            "User:bob read group billing\n");
  EXPECT_EQ(out("ask acl remove --allow alice --dry-run | pick 3"), "write\ncreate\ndescribe\n");
  EXPECT_EQ(out("ask acl remove --allow alice | pick 3"), "write\ncreate\ndescribe\n");
  out("ask acl remove" + consumer);
  EXPECT_EQ(out("ask acl list | pick 1-"), "deny User:* delete topic prod- prefixed 127.0.0.2\n");
}

TEST_F(Access, QuotasAreSetAndDeleted) {
  out("ask quota set --user alice --default-client-id --produce-rate 1000 --consume-rate 2000");
  EXPECT_EQ(out("ask quota list | pick 1-"), "alice <default> 1000 2000\n");
  EXPECT_EQ(out("ask quota delete --user alice --default-client-id >&2; ask quota list --json"),
            "[]\n");
}

using Logins = Shell;

TEST_F(Logins, ANewUserCanDoWhatTheShorthandsAllowAndNoMore) {
  start_node(1,
             "--set listeners=SASL_PLAINTEXT://127.0.0.1:0 --set controller.quorum.voters= "
             "--set sasl.enabled.mechanisms=SCRAM-SHA-512 --set sasl.initial.users=admin:first "
             "--set authorizer.class.name=StandardAuthorizer --set super.users=User:admin");
  out(R"(login() {
           echo security.protocol=SASL_PLAINTEXT
           echo sasl.mechanism=SCRAM-SHA-512
           echo "sasl.jaas.config=ScramLoginModule required username=\"$1\" password=\"$2\";"
         }
         login admin first > admin; login alice second > alice; login alice wrong > guess
         echo second | ask user create alice --command-config admin
         ask topic create orders --command-config admin)");
  expect_refusal(1, "ask topic list --command-config guess", "the login in --command-config");
  expect_refusal(1, "ask produce orders --command-config alice", "TOPIC_AUTHORIZATION_FAILED");

  out("ask acl add --allow alice --producer --consumer --topic orders --group billing "
      "--command-config admin");
  out("echo 1 | ask produce orders --command-config alice");
  EXPECT_EQ(out("ask consume orders -g billing -e --command-config alice"), "1\n");
  EXPECT_EQ(out("ask group lag --command-config alice | pick 1,6"), "billing 0\n");
  out("ask topic describe orders --command-config alice");
  expect_refusal(1, "ask consume orders -g other -e --command-config alice", "on the group");
  expect_refusal(1, "ask topic delete orders --command-config alice", "DELETE");
}

}  // namespace
}  // namespace reprise::cli
