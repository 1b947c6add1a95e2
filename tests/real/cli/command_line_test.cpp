#include <gmock/gmock.h>

#include "tests/real/cli/program.hpp"

namespace reprise::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

class CommandLine : public testing::Test {
 protected:
  process::Outcome reprise(const Words& words, const Words& variables = {}) const {
    process::Command command = reprise_command(home, words);
    command.variables = variables;
    return process::run(command);
  }

  void expect_bad_input(const process::Command& command, const std::string& complaint) const {
    const process::Outcome refused = process::run(command);
    EXPECT_EQ(refused.status, 2) << complaint;
    EXPECT_THAT(refused.err, HasSubstr(complaint));
    EXPECT_THAT(refused.err, Not(HasSubstr("hunter2")));
    EXPECT_EQ(refused.out, "");
    EXPECT_FALSE(exists(home.path() / "data"));
  }

  process::ScratchFolder home;
};

TEST_F(CommandLine, EveryCommandHasHelpAndAVersion) {
  const Words commands[] = {{},
                            {"serve"},
                            {"settings"},
                            {"sim"},
                            {"sim", "run"},
                            {"sim", "list"},
                            {"sim", "safeguards"},
                            {"sim", "shrink"},
                            {"sim", "check"}};
  for (Words words : commands) {
    words.emplace_back("--help");
    const process::Outcome help = reprise(words);
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("Examples:"));
    words.back() = "--version";
    EXPECT_THAT(reprise(words).out, testing::MatchesRegex("reprise [0-9.]+\n"));
  }
}

TEST_F(CommandLine, BadUsageIsStatusTwo) {
  expect_bad_input(reprise_command(home, {}), "Usage:");
  expect_bad_input(reprise_command(home, {"sim"}), "safeguards");
  expect_bad_input(reprise_command(home, {"srve"}), "srve");
  expect_bad_input(serve_command(home, {"--port", "1"}), "--port");
  expect_bad_input(serve_command(home, {"--set", "ssl.key.password:hunter2"}), "write KEY=VALUE");
}

TEST_F(CommandLine, UnreadableFileIsStatusTwo) {
  expect_bad_input(serve_command(home, {"missing.properties"}), "No such file");
  expect_bad_input(serve_command(home, {"."}), "Is a directory");
  process::write_file(home.path() / "huge", std::string(2'000'000, '#'));
  expect_bad_input(serve_command(home, {"huge"}), "too large");
}

TEST_F(CommandLine, EmptyFileGetsAWarning) {
  process::write_file(home.path() / "empty", "");
  EXPECT_EQ(reprise({"serve", "--check", "empty"}).err, "warning: empty holds no setting\n");
}

TEST_F(CommandLine, WrongSettingIsNamedWhereItWasGiven) {
  process::write_file(home.path() / "a.properties", "# one\r\nnum.partitions = many\r\n");
  expect_bad_input(serve_command(home, {"a.properties"}), "a.properties:2: num.partitions cannot");
  expect_bad_input(serve_command(home, {"--override", "log.dirs=data,b"}), "--set: log.dirs names");
  expect_bad_input(serve_command(home, {"--set", "ssl.key.password=hunter2", "--set",
                                        "listeners=SSL://127.0.0.1:0"}),
                   "listeners asks for TLS");
  process::Command with_variable = serve_command(home);
  with_variable.variables = {"KAFKA_NODE_ID=one"};
  expect_bad_input(with_variable, "KAFKA_NODE_ID: node.id cannot");
}

TEST_F(CommandLine, FlagsOverrideVariablesWhichOverrideTheFile) {
  process::write_file(home.path() / "a.properties",
                      "broker.rack=file\nnode.id=1\nnum.partitions=1");
  const process::Outcome checked =
      reprise({"serve", "--set", "num.partitions=3", "a.properties", "--check"},
              {"KAFKA_NODE_ID=2", "KAFKA_NUM_PARTITIONS=2"});
  EXPECT_EQ(checked.status, 0);
  EXPECT_EQ(checked.out, "broker.rack=file\nnode.id=2\nnum.partitions=3\n");
  EXPECT_FALSE(exists(home.path() / "data"));
}

TEST_F(CommandLine, OnlyVariablesThatNameASettingAreRead) {
  const process::Outcome checked =
      reprise({"serve", "--check"}, {"KAFKA_PORT=tcp://kafka:9092", "KAFKA_OPTS=-Xmx1g",
                                     "KAFKA_LISTENER_NAME_A__B___C_SSL_KEY_PASSWORD=hunter2"});
  EXPECT_EQ(checked.status, 0);
  EXPECT_EQ(checked.out, "listener.name.a_b-c.ssl.key.password=[hidden]\n");
  EXPECT_THAT(checked.err, testing::StartsWith("notice: read from the environment: "
                                               "KAFKA_LISTENER_NAME_A__B___C_SSL_KEY_PASSWORD\n"));
  EXPECT_THAT(checked.err, testing::Not(testing::HasSubstr("hunter2")));
}

TEST_F(CommandLine, SettingsPageEndsInWhatTheProgramPrints) {
  const std::string page = process::read_file(REPRISE_SOURCE_DIR "/docs/settings.md");
  EXPECT_EQ(page.substr(page.find("## Broker settings")), reprise({"settings"}).out)
      << "paste the output of `reprise settings` into docs/settings.md";
  EXPECT_THAT(reprise({"settings", "--json"}).out, HasSubstr(R"("name":"write.caching")"));
}

}  // namespace
}  // namespace reprise::cli
