// Real processes under real faults, judged by the simulator's checkers.
#include <csignal>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/check/checkers.hpp"
#include "tests/faults/cluster.hpp"
#include "tests/faults/workload.hpp"

namespace reprise::faults {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::vector<std::string> anomalies_in(const sim::History& history) {
  std::vector<std::string> lines;
  for (const sim::Anomaly& anomaly : sim::check(history)) {
    lines.push_back(fmt::format("{}: {}", name_of(anomaly.kind), anomaly.detail));
  }
  return lines;
}

void kill_nine(Node& node) {
  node.signal(SIGKILL);
  EXPECT_EQ(node.wait_for_end(), 128 + SIGKILL) << "node " << node.id().value << " had ended";
}

std::string cluster_id_of(const Node& node) {
  std::string id;
  wait_until("the node serves", [&] {
    id = Cluster::metadata(node).value_or(wire::MetadataResponse{}).cluster_id.value_or("");
    return !id.empty();
  });
  return id;
}

// Each test starts with a whole cluster under load, and ends with expect_nothing_lost_or_doubled().
class RealFaults : public testing::Test {
 protected:
  void SetUp() override {
    wait_until("the topic is created", [&] { return cluster.create_topic(); });
    wait_until("the cluster has formed", [&] { return cluster.is_whole(); });
    load = std::make_unique<Workload>(cluster.bootstrap_servers(), topic_name, partition_count);
    load->run_until_records_flow();
  }

  void TearDown() override {
    if (!HasFailure()) return;
    for (const Node& node : cluster.nodes()) fmt::print("node {}:\n{}\n", node.id(), node.log());
  }

  Node& controller() { return await_node(&Cluster::controller); }
  Node& other_leader() { return await_node(&Cluster::leader_besides_controller); }

  void wait_until_whole() {
    load->run_until("the cluster is whole", [&] { return cluster.is_whole(); });
  }

  // Returns the id of the disk with which it votes, once that is another than `former`.
  Uuid await_vote_of(const Node& node, const Uuid& former) {
    Uuid directory;
    load->run_until("the node votes", [&] {
      directory = cluster.voting_directory_of(node);
      return directory.known() && directory != former;
    });
    return directory;
  }

  void go_on_without_and_then_with(Node& node) {
    load->run_until_records_flow();
    cluster.start(node);
    wait_until_whole();
  }

  const sim::History& expect_nothing_lost_or_doubled() {
    wait_until_whole();
    load->run_until_records_flow();
    const sim::History& history = load->finish();
    EXPECT_THAT(anomalies_in(history), testing::IsEmpty());
    return history;
  }

  Cluster cluster;
  std::unique_ptr<Workload> load;

 private:
  Node& await_node(Node* (Cluster::*find)()) {
    Node* found = nullptr;
    wait_until("there is such a node", [&] {
      found = (cluster.*find)();
      return found != nullptr;
    });
    return *found;
  }
};

TEST_F(RealFaults, LeaderIsKilledAndThenTheController) {
  Node& leader = other_leader();
  kill_nine(leader);
  go_on_without_and_then_with(leader);

  Node& in_control = controller();
  kill_nine(in_control);
  go_on_without_and_then_with(in_control);
  expect_nothing_lost_or_doubled();
}

TEST_F(RealFaults, ControllerFreezesAndThawsAfterOthersTookOver) {
  Node& frozen = controller();
  frozen.signal(SIGSTOP);
  load->run_until_records_flow();
  frozen.signal(SIGCONT);
  expect_nothing_lost_or_doubled();
}

TEST_F(RealFaults, EachNodeStopsCleanlyInTurn) {
  for (Node& node : cluster.nodes()) {
    node.signal(SIGTERM);
    load->run_until("the node has stopped", [&] { return !node.is_running(); });
    EXPECT_EQ(node.wait_for_end(), 0);
    go_on_without_and_then_with(node);
  }
  expect_nothing_lost_or_doubled();
}

// In the end no disk is left that took the first records, or cast the first votes.
TEST_F(RealFaults, EachNodeIsWipedInTurn) {
  for (Node& node : cluster.nodes()) {
    const Uuid former = await_vote_of(node, {});
    kill_nine(node);
    std::filesystem::remove_all(node.data_folder());
    go_on_without_and_then_with(node);
    await_vote_of(node, former);
    wait_until_whole();
  }
  expect_nothing_lost_or_doubled();
}

TEST_F(RealFaults, AllAreKilledAtOnceAndRestarted) {
  for (Node& node : cluster.nodes()) node.signal(SIGKILL);
  for (Node& node : cluster.nodes()) kill_nine(node);
  for (Node& node : cluster.nodes()) cluster.start(node);
  expect_nothing_lost_or_doubled();
}

TEST_F(RealFaults, NodeOfAnotherClusterIsRefusedByName) {
  Cluster other;
  const std::string ours = cluster_id_of(cluster.nodes().front());
  const std::string theirs = cluster_id_of(other.nodes().back());
  for (Node& node : other.nodes()) kill_nine(node);

  Node& node = cluster.nodes().back();
  const auto swap_disks = [&, foreign = other.nodes().back().data_folder()] {
    const std::filesystem::path aside = foreign.string() + "-aside";
    std::filesystem::rename(node.data_folder(), aside);
    std::filesystem::rename(foreign, node.data_folder());
    std::filesystem::rename(aside, foreign);
  };
  kill_nine(node);
  swap_disks();
  const std::size_t logged_before = node.log().size();
  cluster.start(node);
  load->run_until("the node gives up", [&] { return !node.is_running(); });
  EXPECT_EQ(node.wait_for_end(), 1);
  EXPECT_THAT(node.log().substr(logged_before), AllOf(HasSubstr(ours), HasSubstr(theirs)));

  swap_disks();
  go_on_without_and_then_with(node);
  expect_nothing_lost_or_doubled();
}

TEST_F(RealFaults, CheckersWouldNoticeALossOrADouble) {
  sim::History history = expect_nothing_lost_or_doubled();
  auto& entries = history.log({topic_name}, 0).read_back.value().entries;
  entries.front() = {entries.back().record, Offset{0}, {}, entries.back().digest};
  EXPECT_THAT(anomalies_in(history),
              AllOf(Contains(HasSubstr("lost-write")), Contains(HasSubstr("duplicate"))));
}

}  // namespace
}  // namespace reprise::faults
