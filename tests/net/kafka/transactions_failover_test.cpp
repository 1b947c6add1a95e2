// Transactions in a cluster in trouble.
#include <gmock/gmock.h>

#include "tests/net/kafka/test_transactions.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

// One broker coordinates. Each of the others has the only replica of a topic.
class TransactionsInTrouble : public testing::TestWithParam<TxnProtocol> {
 protected:
  TransactionsInTrouble() {
    cluster.restart(1, {{"transaction.state.log.num.partitions", "1"}});
    cluster.world().run_for(1s);
    coordinator = transactor.coordinator().value;
    near = coordinator % 3 + 1;
    far = near % 3 + 1;
    near_topic = cluster.place_topic("near", nodes({near}));
    far_topic = cluster.place_topic("far", nodes({far}));
    cluster.at(coordinator);
    EXPECT_EQ(transactor.init(), ErrorCode::none);
  }

  void write_to_both(const std::string& value) {
    for (const int broker : {near, far}) {
      cluster.at(coordinator);
      if (GetParam() == TxnProtocol::first) {
        ASSERT_EQ(transactor.enlist(broker == near ? "near" : "far"), ErrorCode::none);
      }
      cluster.at(broker);
      ASSERT_EQ(transactor.write(broker == near ? near_topic : far_topic, value), ErrorCode::none);
    }
    cluster.at(coordinator);
  }

  void expect_in_both(const std::vector<std::string>& values) {
    EXPECT_EQ(committed_values(cluster.at(near), near_topic), values);
    EXPECT_EQ(committed_values(cluster.at(far), far_topic), values);
  }

  void follow_the_coordinator() {
    cluster.at(near);
    const int deposed = coordinator;
    ASSERT_TRUE(cluster.eventually([&] {
      coordinator = transactor.coordinator().value;
      return coordinator > 0 && coordinator != deposed;
    }));
    cluster.world().run_for(1s);
    cluster.at(coordinator);
  }

  TestCluster cluster;
  TestTransactor transactor{cluster, GetParam()};
  int coordinator = 0;
  int near = 0;
  int far = 0;
  TopicId near_topic;
  TopicId far_topic;
};

TEST_P(TransactionsInTrouble, AnOpenTransactionIsCommittedByTheNextCoordinator) {
  write_to_both("a");
  cluster.machine(coordinator).power_loss();
  follow_the_coordinator();
  ASSERT_EQ(transactor.commit(), ErrorCode::none);
  expect_in_both({"a"});
}

TEST_P(TransactionsInTrouble, TheNextCoordinatorSendsTheMarkersThatAreMissing) {
  write_to_both("a");
  const wire::EndTxnRequest retry = transactor.end_request(true);
  cluster.machine(far).crash();
  cluster.world().run_for(2s);
  ASSERT_EQ(transactor.commit(), ErrorCode::none);
  EXPECT_THAT(committed_values(cluster.at(near), near_topic), ElementsAre("a"));

  // Until then nobody can take the id over.
  cluster.at(coordinator);
  EXPECT_EQ(transactor.init(), ErrorCode::concurrent_transactions);
  cluster.machine(coordinator).crash();
  cluster.restart(far);
  follow_the_coordinator();
  EXPECT_TRUE(cluster.eventually([&] { return transactor.describe().state == "CompleteCommit"; }));
  EXPECT_EQ(cluster.call(retry, GetParam() == TxnProtocol::first ? 4 : 5).error, ErrorCode::none);
  expect_in_both({"a"});
}

TEST_P(TransactionsInTrouble, ADeposedCoordinatorNeitherAgreesNorRefuses) {
  write_to_both("a");
  ASSERT_EQ(transactor.commit(), ErrorCode::none);
  cluster.world().run_for(1s);
  const int deposed = coordinator;
  cluster.cut_off(deposed);
  follow_the_coordinator();
  write_to_both("b");

  // It would take this for a retry of the first commit, or for a commit of nothing.
  cluster.at(deposed);
  EXPECT_EQ(transactor.commit(), ErrorCode::coordinator_not_available);
  cluster.at(coordinator);
  ASSERT_EQ(transactor.abort(), ErrorCode::none);
  expect_in_both({"a"});
}

TEST_P(TransactionsInTrouble, AWriteIsToBeRetriedWhileItsCoordinatorIsSilent) {
  ASSERT_EQ(transactor.enlist("near"), ErrorCode::none);
  cluster.machine(coordinator).pause();
  cluster.at(near);
  EXPECT_EQ(transactor.write(near_topic, "a"), ErrorCode::not_enough_replicas);
  EXPECT_THAT(cluster.values_in(near_topic), IsEmpty());
  follow_the_coordinator();
  write_to_both("a");
  ASSERT_EQ(transactor.commit(), ErrorCode::none);
  expect_in_both({"a"});
}

TEST_P(TransactionsInTrouble, AMarkerReleasesNothingUntilItIsReplicated) {
  const TopicId shared = cluster.place_topic("shared", nodes({near, far}));
  ASSERT_EQ(transactor.enlist("shared"), ErrorCode::none);
  cluster.at(near);
  ASSERT_EQ(transactor.write(shared, "a"), ErrorCode::none);

  const sim::Remedy mend = cluster.world().network().hinder(
      {.from = {{TestCluster::host_of(far)}}, .to = {{TestCluster::host_of(near)}}, .cuts = true});
  cluster.at(coordinator);
  ASSERT_EQ(transactor.commit(), ErrorCode::none);
  cluster.world().run_for(2s);
  EXPECT_EQ(fetch_committed(cluster.at(near), shared).last_stable_offset, Offset{0});

  // However often the coordinator has asked by then, there is one marker.
  mend();
  EXPECT_TRUE(cluster.eventually([&] { return !committed_values(cluster, shared).empty(); }));
  EXPECT_EQ(fetch_committed(cluster, shared).high_watermark, Offset{2});
}

INSTANTIATE_TEST_SUITE_P(BothProtocols, TransactionsInTrouble,
                         testing::Values(TxnProtocol::first, TxnProtocol::second));

}  // namespace
}  // namespace reprise::kafka
