#include "tests/real/commands/shell.hpp"

namespace reprise::cli {
namespace {

using testing::HasSubstr;
using Operating = Shell;

TEST_F(Operating, AClusterGrowsAndShrinksWithNothingLost) {
  const std::string loads = "ask cluster health | sed -n '/^BROKER/,$p' | pick 1,5,6";
  start_node(1);
  start_node(2);
  out("ask topic create orders -p 6 -r 2; seq 600 | sed 's/.*/&:&/' > sent");
  out("ask produce orders --key-separator : < sent");
  expect_refusal(1, "ask cluster decommission 2", "add a broker first");
  expect_refusal(1, "ask cluster decommission 9", "has no broker 9");

  start_node(3);
  EXPECT_THAT(out("ask cluster rebalance --dry-run --json"), HasSubstr("new_replicas"));
  EXPECT_EQ(out(loads), "1 6 3\n2 6 3\n3 0 0\n");
  EXPECT_THAT(out("ask cluster rebalance --batch 3 --json"), HasSubstr(R"("replicas_moved":4)"));
  EXPECT_EQ(out(loads), "1 4 2\n2 4 2\n3 4 2\n");
  EXPECT_EQ(out("ask cluster rebalance --dry-run --json"), "[]\n");

  EXPECT_EQ(out("ask cluster decommission 2"), "broker 2 is empty: 4 replicas moved\n");
  stop_node(2);
  await("! ask cluster health");
  EXPECT_EQ(out("ask cluster decommission 2"),
            "broker 2 is empty and unregistered: 0 replicas moved\n");
  EXPECT_EQ(out(loads + " | cut -d ' ' -f 1,2"), "1 6\n3 6\n");
  EXPECT_EQ(out("ask consume orders -e --keys | tr '\\t' : | sort -n"), out("cat sent"));
}

TEST_F(Operating, AStuckDecommissionSaysWhyAndCanBeFinished) {
  start_node(1);
  start_node(2);
  out("ask topic create orders -p 2 -r 1; seq 5 | ask produce orders --partition 0");
  out("seq 5 | ask produce orders --partition 1");
  stop_node(2, SIGKILL);
  await("ask cluster health | grep 'broker 2 is down'");
  expect_refusal(1, "ask cluster health", "1 partition is offline: orders-");
  expect_refusal(1, "ask cluster rebalance", "broker 2 is down");
  expect_refusal(1, "ask cluster elect", "1 election failed");
  expect_refusal(1, "ask cluster decommission 2 --stuck-after 0s", "it has no leader to copy from");
  EXPECT_EQ(out("ask cluster moves | pick 3,4"), "1 2\n");

  start_node(2);
  out("ask cluster decommission 2; ask cluster health --wait 1m");
  EXPECT_EQ(out("ask consume orders -e | wc -l"), "10\n");
}

TEST_F(Operating, LeadershipGoesBackToTheFirstReplica) {
  const std::string leaders = "ask topic describe orders | sed -n '/^PARTITION/,/^$/p' | pick 2";
  start_node(1, "--set auto.leader.rebalance.enable=false");
  start_node(2);
  const std::string at_first = out("ask topic create orders -p 2 -r 2 >&2; " + leaders);
  stop_node(2);
  start_node(2);
  EXPECT_NE(out("ask cluster health --wait 1m >&2; " + leaders), at_first);
  EXPECT_EQ(out("ask cluster elect | pick 3"), "yes\n");
  EXPECT_EQ(out(leaders), at_first);
}

TEST_F(Operating, ALocalClusterChangesItsVoters) {
  process::Child cluster{script("exec reprise cluster local --port 0 --json")};
  turn_to(cluster);
  out("ask cluster health --wait 1m");
  const std::string voters = "ask cluster voters list | grep -v observer | pick 1";
  EXPECT_EQ(out(voters), "1\n2\n3\n");
  out("ask cluster voters list | pick 3 | tail -1 > address; ask cluster voters remove 3");
  EXPECT_EQ(out(voters), "1\n2\n");
  expect_refusal(1, "ask cluster voters remove 3", "node 3 is no voter");
  expect_refusal(1, "ask cluster voters add 7 $(cat address)", "does not observe");
  await("ask cluster voters list | grep 'observer.*yes'");
  EXPECT_EQ(out("ask cluster voters add 3 $(cat address)"), "node 3 is now a voter\n");
  EXPECT_EQ(out(voters), "1\n2\n3\n");
  EXPECT_EQ(cluster.stop_with(SIGTERM).status, 0);
  out("for node in 1 2 3; do reprise log verify cluster/$node; done");
}

TEST_F(Operating, ALocalClusterEndsIfABrokerCannotStart) {
  expect_refusal(2, "reprise cluster local --port 0 --brokers 1 --set num.partitions=0",
                 "broker 1 did not start");
}

}  // namespace
}  // namespace reprise::cli
