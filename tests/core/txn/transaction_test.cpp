#include "core/txn/transaction.hpp"

#include <gmock/gmock.h>

#include "core/txn/txn_filter.hpp"
#include "core/txn/txn_records.hpp"

namespace reprise {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using enum ErrorCode;

constexpr TxnProtocol first = TxnProtocol::first;
constexpr TxnProtocol second = TxnProtocol::second;

// One transactional id. Producer ids count from 7.
class TransactionalId : public testing::Test {
 protected:
  TxnOccasion occasion() {
    if (!state.needs_fresh_identity()) return {now};
    return {now, {{next_id_++}, {0}}};
  }

  ErrorCode init(ProducerIdentity claimed = {}) {
    return state.init(claimed, 1min, occasion()).code();
  }
  ErrorCode enlist(ProducerIdentity asker) { return state.enlist(asker, orders, now).code(); }
  ErrorCode commit(ProducerIdentity asker, TxnProtocol protocol) {
    return state.end(asker, true, protocol, occasion()).code();
  }
  ErrorCode abort(ProducerIdentity asker, TxnProtocol protocol) {
    return state.end(asker, false, protocol, occasion()).code();
  }

  // Returns the producer, whose transaction is open.
  ProducerIdentity begin(ProducerEpoch epoch = {0}) {
    EXPECT_EQ(init(), none);
    state.producer.epoch = epoch;
    EXPECT_EQ(enlist(state.holder()), none);
    return state.holder();
  }

  const std::vector<TopicPartition> orders{{"orders", 0}};
  Timestamp now{1000};
  Transaction state;

 private:
  std::int64_t next_id_ = 7;
};

TEST_F(TransactionalId, EachNewProducerFencesTheLast) {
  ASSERT_EQ(init(), none);
  const ProducerIdentity old = state.holder();
  ASSERT_EQ(init(), none);
  EXPECT_EQ(state.holder(), (ProducerIdentity{{7}, {1}}));
  EXPECT_EQ(enlist(old), producer_fenced);
  EXPECT_EQ(abort(old, second), producer_fenced);
  EXPECT_EQ(init(old), producer_fenced);
  EXPECT_EQ(enlist({{8}, {1}}), invalid_producer_id_mapping);
}

TEST_F(TransactionalId, NobodyHoldsItBeforeInit) {
  EXPECT_EQ(enlist({}), invalid_producer_id_mapping);
  EXPECT_EQ(abort({}, second), invalid_producer_id_mapping);
  EXPECT_EQ(state, Transaction{});
}

TEST_F(TransactionalId, ANewProducerWaitsForTheAbortOfTheOpenTransaction) {
  const ProducerIdentity old = begin();
  EXPECT_EQ(init(), concurrent_transactions);
  EXPECT_EQ(state.phase, TxnPhase::prepare_abort);
  EXPECT_GT(state.producer.epoch, old.epoch);
  EXPECT_EQ(init(), concurrent_transactions);
  EXPECT_EQ(init(old), producer_fenced);
  EXPECT_EQ(abort(old, second), producer_fenced);
  state.complete(now);
  EXPECT_EQ(init(), none);
}

TEST_F(TransactionalId, AZombiesInitLeavesItsSuccessorsTransactionAlone) {
  const ProducerIdentity holder = begin({5});
  EXPECT_EQ(init({holder.id, {3}}), producer_fenced);
  EXPECT_EQ(commit(holder, second), none);
}

TEST_F(TransactionalId, ARepeatedInitRaisesTheEpochOnce) {
  ASSERT_EQ(init(), none);
  const ProducerIdentity before = state.holder();
  ASSERT_EQ(init(before), none);
  ASSERT_EQ(init(before), none);
  EXPECT_EQ(state.holder().epoch, before.epoch.next());

  // A copy that comes later still must not wipe out the outcome.
  ASSERT_EQ(enlist(state.holder()), none);
  ASSERT_EQ(commit(state.holder(), first), none);
  state.complete(now);
  EXPECT_EQ(init(before), producer_fenced);
  EXPECT_EQ(commit(state.holder(), first), none);
}

TEST_F(TransactionalId, InTheFirstProtocolOnlyTheSameOutcomeMayBeRepeated) {
  const ProducerIdentity producer = begin();
  ASSERT_EQ(commit(producer, first), none);
  EXPECT_EQ(state.holder(), producer);
  EXPECT_EQ(commit(producer, first), none);
  EXPECT_EQ(abort(producer, first), invalid_txn_state);
  EXPECT_EQ(enlist(producer), concurrent_transactions);
  EXPECT_EQ(state.verify(producer, orders).code(), transaction_abortable);
  state.complete(now);
  EXPECT_EQ(commit(producer, first), none);
  EXPECT_EQ(enlist(producer), none);
}

TEST_F(TransactionalId, InTheSecondProtocolALateEndLeavesTheNextTransactionAlone) {
  const ProducerIdentity earlier = begin();
  ASSERT_EQ(commit(earlier, second), none);
  const ProducerIdentity later = state.holder();
  EXPECT_EQ(later.epoch, earlier.epoch.next());
  EXPECT_EQ(commit(earlier, second), none);
  EXPECT_EQ(abort(earlier, second), invalid_txn_state);
  state.complete(now);

  ASSERT_EQ(enlist(later), none);
  EXPECT_EQ(commit(earlier, second), producer_fenced);
  EXPECT_EQ(state.phase, TxnPhase::ongoing);
}

TEST_F(TransactionalId, OnlyTheSecondProtocolAbortsWhatNeverBegan) {
  ASSERT_EQ(init(), none);
  const ProducerIdentity producer = state.holder();
  EXPECT_EQ(abort(producer, first), invalid_txn_state);
  EXPECT_EQ(commit(producer, second), invalid_txn_state);
  EXPECT_EQ(abort(producer, second), none);
  EXPECT_EQ(state.phase, TxnPhase::complete_abort);
  EXPECT_EQ(enlist(producer), producer_fenced);
}

TEST_F(TransactionalId, AProducerGoesOnAfterATimeout) {
  const ProducerIdentity producer = begin();
  state.time_out(occasion());
  state.complete(now);
  EXPECT_EQ(commit(producer, first), producer_fenced);
  EXPECT_NE(commit(producer, second), none);
  EXPECT_EQ(init(producer), none);
  EXPECT_EQ(enlist(state.holder()), none);
}

TEST_F(TransactionalId, TheLastEpochEndsUnderTheOldIdAndGoesOnUnderANewOne) {
  const ProducerIdentity old = begin(Transaction::last_epoch);
  const ProducerIdentity fresh{{8}, {0}};
  ASSERT_EQ(commit(old, second), none);
  EXPECT_EQ(state.producer, (ProducerIdentity{old.id, {32'767}}));
  EXPECT_EQ(state.holder(), fresh);
  EXPECT_EQ(enlist(fresh), concurrent_transactions);
  EXPECT_EQ(enlist(state.producer), producer_fenced);
  state.complete(now);
  EXPECT_EQ(commit(old, second), none);
  EXPECT_EQ(state.holder(), fresh);
  EXPECT_EQ(enlist(fresh), none);
}

TEST_F(TransactionalId, EnlistingAgainChangesNothing) {
  const ProducerIdentity producer = begin();
  const Transaction before = state;
  now = {2000};
  EXPECT_EQ(enlist(producer), none);
  EXPECT_EQ(state, before);
}

TEST_F(TransactionalId, IsRecordedInKafkasLayout) {
  begin();
  const Record record = txn_record("t", state);
  EXPECT_EQ(record.key->view(), "\0\0\0\1t"s);
  const std::string time = "\0\0\0\0\0\0\x03\xE8"s;
  const std::string producer = "\0\0\0\0\0\0\0\7\0\0"s;
  const std::string topics = "\2\7orders\2\0\0\0\0\0"s;
  EXPECT_EQ(record.value->view(),
            "\0\1"s + producer + "\0\0\xEA\x60\1"s + topics + time + time + '\0');
  EXPECT_FALSE(read_txn_record(txn_tombstone("t"))->transaction);
}

TEST_F(TransactionalId, ARecordOfAnUnknownTypeOrVersionIsRefusedByName) {
  begin();
  Record newer = txn_record("t", state);
  newer.value = Bytes{"\0\2"s};
  EXPECT_THAT(read_txn_record(newer).error().message, testing::HasSubstr("version 2"));
  newer.key = Bytes{"\0\5"s};
  EXPECT_THAT(read_txn_record(newer).error().message, testing::HasSubstr("type 5"));
  EXPECT_FALSE(read_txn_record({}));
}

TEST_F(TransactionalId, IsListedByStateProducerAgeAndWholeName) {
  begin();
  EXPECT_TRUE(TxnFilter{}.admits("billing-1", state));
  EXPECT_FALSE(TxnFilter{.states = {"Empty"}}.admits("billing-1", state));
  EXPECT_FALSE(TxnFilter{.producers = {{8}}}.admits("billing-1", state));
  EXPECT_FALSE((TxnFilter{.older_than = 5ms, .now = {1005}}.admits("billing-1", state)));

  TxnFilter filter{.states = {"Ongoing", "Open"}, .older_than = 5ms, .now = {1006}};
  ASSERT_TRUE(filter.match_ids("billing-\\d"));
  EXPECT_TRUE(filter.admits("billing-1", state));
  EXPECT_FALSE(filter.admits("billing-10", state));
  EXPECT_THAT(filter.unknown_states(), testing::ElementsAre("Open"));
  EXPECT_EQ(filter.match_ids("(").code(), invalid_regular_expression);
}

}  // namespace
}  // namespace reprise
