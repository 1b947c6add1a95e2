// What needs no broker.
#include "real/commands/commands.hpp"
#include "tests/real/commands/shell.hpp"

namespace reprise::cli {
namespace {

using Usage = Shell;

void list_paths(const Command& command, const std::string& parent, std::vector<std::string>& all) {
  const std::string path = parent + " " + command.name;
  all.push_back(path);
  for (const Command& child : command.children) list_paths(child, path, all);
}

TEST_F(Usage, EveryCommandHasAnExampleAndIsInTheManual) {
  const std::string manual = process::read_file(REPRISE_SOURCE_DIR "/docs/command-line.md");
  std::vector<std::string> paths;
  for (const Command& command : operator_commands()) list_paths(command, "reprise", paths);
  for (const std::string& path : paths) {
    EXPECT_THAT(out(path + " --help"), testing::HasSubstr("  " + path));
    EXPECT_THAT(manual, testing::HasSubstr("`" + path.substr(sizeof "reprise")));
  }
}

TEST_F(Usage, MistakesAreStatusTwoBeforeAnyBrokerIsAsked) {
  expect_refusal(2, "reprise topic", "describe");
  expect_refusal(2, "ask topic create", "name is required");
  expect_refusal(2, "ask topic create orders -p many", "--partitions cannot be \"many\"");
  expect_refusal(2, "ask topic create orders -c retention.ms", "write --config KEY=VALUE");
  expect_refusal(2, "ask topic alter orders", "give --partitions");
  expect_refusal(2, "ask consume orders --from yesterday", "is no place in a log");
  expect_refusal(2, "ask consume orders --from 5 --group g", "reprise group reset");
  expect_refusal(2, "ask produce orders --set lingr.ms=1", "did you mean linger.ms?");
  expect_refusal(2, "ask group reset g --to latest --shift -1", "not both");
  expect_refusal(2, "ask cluster elect --unclean", "may lose records");
  expect_refusal(2, "ask user create alice", "the password is empty");
  expect_refusal(2, "ask acl add --allow alice --topic orders", "give --operation");
  expect_refusal(2, "ask acl remove", "--allow or --deny");
  expect_refusal(2, "reprise topic list -b nowhere", "write HOST:PORT");
  expect_refusal(2, "echo request.timeout.ms=soon >f; ask topic list --command-config f", "f:1: ");
  expect_refusal(2, "reprise log verify .", "is no data folder");
}

TEST_F(Usage, NoBrokerIsStatusOne) {
  expect_refusal(1, "ask topic list", "check --bootstrap-server");
  expect_refusal(1, "ask produce orders", "check --bootstrap-server");
}

TEST_F(Usage, BashCompletesCommandsAndFlags) {
  const std::string prelude = R"(source <(reprise completion bash)
offer() { COMP_WORDS=(reprise "$@"); COMP_CWORD=$#; _reprise; echo "${COMPREPLY[*]}"; }
)";
  EXPECT_EQ(out(prelude + "offer cluster re"), "rebalance recover\n");
  EXPECT_EQ(out(prelude + "offer topic create orders --rep"), "--replicas\n");
  EXPECT_EQ(out(prelude + "offer sim run chaos --seed"), "--seed --seeds\n");
  EXPECT_EQ(out(prelude + "offer log verify ''"), "\n");
}

}  // namespace
}  // namespace reprise::cli
