// Transactions on one node.
#include <gmock/gmock.h>

#include "core/record/marker.hpp"
#include "tests/net/kafka/test_transactions.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class OneNodeTransactions : public testing::Test {
 protected:
  OneNodeTransactions() {
    EXPECT_EQ(older.init(), none);
    EXPECT_EQ(newer.init(), none);
  }

  ErrorCode write_marker(const TxnProducer& producer, LeaderEpoch coordinator_epoch,
                         std::int8_t transaction_version = 0) {
    const wire::WriteTxnMarkersRequest request{{{producer.id,
                                                 producer.epoch,
                                                 false,
                                                 {{"orders", {0}}},
                                                 coordinator_epoch,
                                                 transaction_version}}};
    return first_partition(node.call(request).markers.at(0)).error;
  }

  std::vector<wire::DescribeProducersResponse::Producer> producers() {
    return first_partition(node.call(wire::DescribeProducersRequest{{{"orders", {0}}}})).producers;
  }

  static constexpr ErrorCode none = ErrorCode::none;

  TestNode node{{{"transaction.state.log.num.partitions", "2"},
                 {"offsets.topic.num.partitions", "2"},
                 {"transaction.abort.timed.out.transaction.cleanup.interval.ms", "500"},
                 {"transaction.remove.expired.transaction.cleanup.interval.ms", "1000"},
                 {"transactional.id.expiration.ms", "40000"},
                 {"producer.id.expiration.ms", "20000"},
                 {"log.retention.ms", "-1"},
                 {"log.roll.ms", "9000000000000"},
                 {"log.retention.check.interval.ms", "1000"}}};
  const TopicId orders = node.create_topic("orders", 8);
  TestTransactor older{node, TxnProtocol::first, "older"};
  TestTransactor newer{node, TxnProtocol::second, "newer"};
};

TEST_F(OneNodeTransactions, BothProtocolsAreAdvertisedAndServedAtOnce) {
  const wire::ApiVersionsResponse versions = node.call(wire::ApiVersionsRequest{"test", "1"});
  EXPECT_GE(versions.finalized_features_epoch.value(), 0);
  const auto is_second_protocol = [](const auto& feature) {
    return feature.name == "transaction.version" && feature.highest_level == 2;
  };
  EXPECT_TRUE(std::ranges::any_of(versions.finalized_features.value(), is_second_protocol));

  ASSERT_EQ(older.enlist("orders"), none);
  ASSERT_EQ(older.write(orders, "a"), none);
  ASSERT_EQ(newer.write(orders, "b"), none);
  ASSERT_EQ(newer.write(orders, "c", 1), none);
  ASSERT_EQ(older.commit(), none);
  ASSERT_EQ(newer.commit(), none);
  EXPECT_THAT(committed_values(node, orders), ElementsAre("a", "b"));
  EXPECT_THAT(committed_values(node, orders, 1), ElementsAre("c"));
  EXPECT_EQ(older.producer.epoch, ProducerEpoch{0});
  EXPECT_EQ(newer.producer.epoch, ProducerEpoch{1});
}

TEST_F(OneNodeTransactions, AnOpenTransactionHoldsBackCommittedReadersAndSaysWhere) {
  node.produce(orders, batch_of({"before"}));
  ASSERT_EQ(newer.write(orders, "open"), none);
  node.produce(orders, batch_of({"after"}));
  EXPECT_THAT(committed_values(node, orders), ElementsAre("before"));

  // A reader knows that it is at the end by these, so an empty answer has them too.
  for (const auto& fetched : {fetch_committed(node, orders, {1}),
                              first_partition(node.call(fetch_request(orders, {3})))}) {
    EXPECT_THAT(batches_in(fetched.records), IsEmpty());
    EXPECT_EQ(fetched.last_stable_offset, Offset{1});
    EXPECT_EQ(fetched.high_watermark, Offset{3});
  }
  ASSERT_EQ(newer.commit(), none);
  EXPECT_THAT(committed_values(node, orders), ElementsAre("before", "open", "after"));
}

TEST_F(OneNodeTransactions, AFetchListsAnAbortThatBeganBeforeItAndSendsItsRecords) {
  ASSERT_EQ(newer.write(orders, "a"), none);
  ASSERT_EQ(newer.write(orders, "b"), none);
  ASSERT_EQ(newer.abort(), none);
  ASSERT_EQ(newer.write(orders, "c"), none);
  ASSERT_EQ(newer.commit(), none);
  node.restart();
  EXPECT_THAT(committed_values(node, orders), ElementsAre("c"));

  const auto fetched = fetch_committed(node, orders, {1});
  ASSERT_EQ(fetched.aborted_transactions.value().size(), 1);
  EXPECT_EQ(fetched.aborted_transactions->at(0).first_offset, Offset{0});
  const std::vector<Batch> batches = batches_in(fetched.records);
  ASSERT_GE(batches.size(), 2);
  EXPECT_EQ(batches[0].header.base_offset, Offset{1});
  EXPECT_FALSE(read_marker(batches[1]).value().commits);
}

TEST_F(OneNodeTransactions, TheFirstProtocolRefusesAWriteThatIsNotEnlistedOrComesAfterItsMarker) {
  EXPECT_EQ(older.write(orders, "unasked"), ErrorCode::transaction_abortable);
  older.produce_version = 10;
  EXPECT_EQ(older.write(orders, "unasked"), ErrorCode::invalid_txn_state);

  ASSERT_EQ(older.enlist("orders"), none);
  const wire::ProduceRequest late = older.write_request(orders, "late");
  ASSERT_EQ(older.abort(), none);
  node.world().run_for(1s);
  EXPECT_EQ(older.send(late, 10), ErrorCode::invalid_txn_state);
  node.produce(orders, batch_of({"plain"}));
  EXPECT_THAT(committed_values(node, orders), ElementsAre("plain"));
}

TEST_F(OneNodeTransactions, TheSecondProtocolKeepsLateRequestsOutOfTheNextTransaction) {
  ASSERT_EQ(newer.write(orders, "a"), none);
  const wire::ProduceRequest late_here = newer.write_request(orders, "late");
  const wire::ProduceRequest late_elsewhere = newer.write_request(orders, "late", 1);
  const wire::EndTxnRequest late_commit = newer.end_request(true);
  ASSERT_EQ(newer.commit(), none);
  EXPECT_EQ(node.call(late_commit).producer_epoch, newer.producer.epoch);

  ASSERT_EQ(newer.write(orders, "b"), none);
  EXPECT_EQ(newer.send(late_here, 13), ErrorCode::invalid_producer_epoch);
  EXPECT_EQ(newer.send(late_elsewhere, 13), ErrorCode::invalid_producer_epoch);
  EXPECT_EQ(node.call(late_commit).error, ErrorCode::producer_fenced);
  ASSERT_EQ(newer.abort(), none);
  EXPECT_THAT(committed_values(node, orders), ElementsAre("a"));
}

TEST_F(OneNodeTransactions, AForgottenProducerMayGoOnWithAnySequenceOnlyInTheFirstProtocol) {
  ASSERT_EQ(older.enlist("orders"), none);
  for (TestTransactor* transactor : {&older, &newer}) {
    ASSERT_EQ(transactor->write(orders, "a"), none);
    ASSERT_EQ(transactor->commit(), none);
  }
  node.world().run_for(25s);
  ASSERT_THAT(producers(), IsEmpty());

  ASSERT_EQ(older.enlist("orders"), none);
  EXPECT_EQ(older.write(orders, "goes on"), none);
  const wire::ProduceRequest overtaken = newer.write_request(orders, "first");
  EXPECT_EQ(newer.write(orders, "second"), ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(newer.send(overtaken, 13), none);
}

TEST_F(OneNodeTransactions, AFencedProducerHearsTheCodeThatItsVersionKnows) {
  const TxnProducer zombie = older.producer;
  ASSERT_EQ(older.enlist("orders"), none);
  const wire::ProduceRequest write = older.write_request(orders, "zombie");
  ASSERT_EQ(older.init(), none);

  const wire::InitProducerIdRequest init{"older", 1000, zombie.id, zombie.epoch};
  const wire::AddPartitionsToTxnRequest enlist{
      {}, "older", zombie.id, zombie.epoch, {{"orders", {0}}}};
  const wire::AddOffsetsToTxnRequest add_group{"older", zombie.id, zombie.epoch, "group"};
  const wire::EndTxnRequest end{"older", zombie.id, zombie.epoch, true};
  for (const bool is_new : {false, true}) {
    const ErrorCode code = is_new ? ErrorCode::producer_fenced : ErrorCode::invalid_producer_epoch;
    const Version version = is_new ? 2 : 1;
    EXPECT_EQ(node.call(init, is_new ? 4 : 3).error, code);
    EXPECT_EQ(first_partition(node.call(enlist, version)).error, code);
    EXPECT_EQ(node.call(add_group, version).error, code);
    EXPECT_EQ(node.call(end, version).error, code);
    EXPECT_EQ(older.send(write, is_new ? 13 : 3), ErrorCode::invalid_producer_epoch);
  }
}

TEST_F(OneNodeTransactions, OffsetsAreUnstableUntilTheirTransactionEndsAndInitAbortsIt) {
  const auto commit_offset = [&](Offset offset) {
    const wire::TxnOffsetCommitRequest request{
        .transactional_id = "newer",
        .group_id = "group",
        .producer_id = newer.producer.id,
        .producer_epoch = newer.producer.epoch,
        .topics = {{.name = "orders", .partitions = {{0, offset}}}}};
    return first_partition(node.call(request, 5)).error;
  };
  const auto stable = [&] {
    const wire::OffsetFetchRequest request{.group_id = "group",
                                           .topics = {{{.name = "orders", .partitions = {0}}}},
                                           .require_stable = true};
    return first_partition(node.call(request, 7));
  };
  node.call(wire::FindCoordinatorRequest{.keys = {"group"}});
  ASSERT_EQ(commit_offset({5}), none);
  ASSERT_EQ(newer.commit(), none);
  ASSERT_EQ(commit_offset({9}), none);
  ASSERT_EQ(newer.write(orders, "a"), none);
  EXPECT_EQ(stable().error, ErrorCode::unstable_offset_commit);

  ASSERT_EQ(newer.init(), none);
  EXPECT_EQ(stable().offset, Offset{5});
  EXPECT_EQ(fetch_committed(node, orders).last_stable_offset, Offset{2});
  EXPECT_THAT(committed_values(node, orders), IsEmpty());
}

TEST_F(OneNodeTransactions, PipelinedWritesShareTheirWaitsAndKeepTheirOrder) {
  std::vector<wire::ProduceRequest> requests;
  requests.reserve(10);
  for (int partition = 0; partition < 8; ++partition) {
    requests.push_back(newer.write_request(orders, "first", partition));
  }
  requests.push_back(produce_request(orders, batch_of({"plain"})));
  requests.push_back(newer.write_request(orders, "second"));

  node.machine().drive().afflict({.delay = 100ms});
  node.with_client([&](TestClient& client) {
    const Instant start = client.env.clock.now();
    std::vector<wire::Ticket<wire::ProduceRequest>> tickets;
    tickets.reserve(requests.size());
    for (const wire::ProduceRequest& request : requests) tickets.push_back(client.send(request));
    for (const auto& ticket : tickets) {
      EXPECT_EQ(first_partition(client.receive(ticket)).error, none);
    }
    EXPECT_LT(client.env.clock.now() - start, 800ms);
  });
  ASSERT_EQ(newer.commit(), none);
  EXPECT_THAT(committed_values(node, orders), ElementsAre("first", "plain", "second"));
}

TEST_F(OneNodeTransactions, ATimeoutGoesByElapsedTimeWhateverTheWallClockDoes) {
  ASSERT_EQ(newer.init(5s), none);
  ASSERT_EQ(newer.write(orders, "a"), none);
  node.machine().clock().skew({.offset = 1h});
  node.world().run_for(4s);
  EXPECT_EQ(newer.describe().state, "Ongoing");

  // After a restart, the transaction seems to have begun in the future.
  node.machine().clock().skew({.offset = -2h});
  node.restart();
  node.world().run_for(6s);
  EXPECT_EQ(newer.describe().state, "CompleteAbort");
  EXPECT_EQ(newer.write(orders, "b"), ErrorCode::invalid_producer_epoch);

  node.restart();
  ASSERT_EQ(newer.init_again(), none);
  ASSERT_EQ(newer.write(orders, "c"), none);
  ASSERT_EQ(newer.commit(), none);
  EXPECT_THAT(committed_values(node, orders), ElementsAre("c"));
}

TEST_F(OneNodeTransactions, AnIdleIdExpiresForGoodAndAnOpenOneDoesNot) {
  ASSERT_EQ(newer.write(orders, "a"), none);
  node.world().run_for(45s);
  node.restart();
  EXPECT_EQ(older.describe().error, ErrorCode::transactional_id_not_found);
  EXPECT_EQ(older.enlist("orders"), ErrorCode::invalid_producer_id_mapping);
  EXPECT_EQ(newer.commit(), none);

  const ProducerId expired = older.producer.id;
  EXPECT_EQ(older.init_again(), none);
  EXPECT_NE(older.producer.id, expired);
}

TEST_F(OneNodeTransactions, ATransactionEndsThoughOneOfItsTopicsIsGone) {
  const TopicId doomed = node.create_topic("doomed");
  ASSERT_EQ(newer.write(doomed, "a"), none);
  ASSERT_EQ(newer.write(orders, "b"), none);
  node.call(wire::DeleteTopicsRequest{.topics = {{.id = doomed}}, .timeout_ms = 1000});
  ASSERT_EQ(newer.commit(), none);
  EXPECT_THAT(committed_values(node, orders), ElementsAre("b"));
  EXPECT_EQ(newer.describe().state, "CompleteCommit");
}

TEST_F(OneNodeTransactions, AnOperatorFindsAnOpenTransactionAndAbortsIt) {
  ASSERT_EQ(newer.write(orders, "a"), none);
  ASSERT_EQ(newer.commit(), none);
  ASSERT_EQ(newer.write(orders, "b"), none);
  const auto open = node.call(wire::ListTransactionsRequest{.states = {"Ongoing"}}).transactions;
  ASSERT_EQ(open.size(), 1);
  EXPECT_EQ(open[0].transactional_id, "newer");
  EXPECT_EQ(first_partition(newer.describe()), 0);
  const wire::DescribeProducersResponse::Producer producer = producers().at(0);
  EXPECT_EQ(producer.transaction_start, Offset{2});

  // The marker of the last transaction, and one from before any coordinator.
  EXPECT_EQ(write_marker(newer.producer, producer.coordinator_epoch, 2),
            ErrorCode::invalid_producer_epoch);
  EXPECT_EQ(write_marker(newer.producer, {}), ErrorCode::transaction_coordinator_fenced);
  EXPECT_EQ(write_marker(newer.producer, producer.coordinator_epoch), none);
  EXPECT_EQ(fetch_committed(node, orders).last_stable_offset, Offset{4});
  EXPECT_THAT(committed_values(node, orders), ElementsAre("a"));
}

TEST_F(OneNodeTransactions, WritesThatBreakTheRulesAreRefused) {
  wire::ProduceRequest internal = produce_request({}, batch_of({"a"}));
  internal.topics[0].name = "__transaction_state";
  EXPECT_EQ(newer.send(internal, 12), ErrorCode::invalid_topic_exception);
  EXPECT_EQ(older.enlist("__transaction_state"), ErrorCode::topic_authorization_failed);
  EXPECT_EQ(older.enlist("orders", 8), ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(older.init(16min), ErrorCode::invalid_transaction_timeout);

  ASSERT_EQ(newer.write(orders, "a"), none);
  const Bytes outside =
      batch_of({"b"}, Compression::none, {newer.producer.id, newer.producer.epoch, 1});
  EXPECT_EQ(newer.send(produce_request(orders, outside), 13), ErrorCode::invalid_txn_state);
}

}  // namespace
}  // namespace reprise::kafka
