#include "core/env/wait.hpp"
#include "tests/net/client/client_rig.hpp"

namespace reprise::client {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class TransactionalProducers : public ClientRig, public testing::WithParamInterface<int> {
 protected:
  std::unique_ptr<Producer> start(const Env& env, SettingValues config = {}) {
    config.insert(
        {{"transactional.id", "writer"}, {"transaction.version.max", std::to_string(GetParam())}});
    auto producer = std::make_unique<Producer>(env, producer_settings(config));
    producer->init_transactions().value();
    return producer;
  }

  // To two partitions.
  static void begin_and_write(Producer& producer, const std::string& value) {
    ASSERT_TRUE(producer.begin_transaction());
    for (const std::int32_t index : {0, 1}) {
      const Bytes numbered{fmt::format("{}{}", value, index)};
      ASSERT_TRUE(producer.send({.topic = "orders", .partition = index, .value = numbered}));
    }
    producer.flush();
  }

  static void commit_one(Producer& producer, const std::string& value) {
    begin_and_write(producer, value);
    EXPECT_EQ(producer.commit_transaction().fate, Fate::committed);
  }

  sim::Remedy cut_client_off() {
    const sim::Machines client{{"client"}};
    return cluster.world().network().hinder({.from = client, .to = client.others(), .cuts = true});
  }

  const TopicPartition orders{"orders", 0};
};

INSTANTIATE_TEST_SUITE_P(Versions, TransactionalProducers, testing::Values(1, 2),
                         testing::PrintToStringParamName());

TEST_P(TransactionalProducers, ShowReadersOnlyWhatIsCommitted) {
  cluster.run([&](const Env& env) {
    const auto producer = start(env);
    EXPECT_EQ(producer->transaction_version(), GetParam());
    commit_one(*producer, "a");
    begin_and_write(*producer, "b");
    EXPECT_FALSE(producer->abort_transaction().error);
    commit_one(*producer, "c");
    begin_and_write(*producer, "d");
    EXPECT_EQ(producer->transaction_identity().epoch.value, GetParam() == 1 ? 0 : 3);

    EXPECT_THAT(visible(env, "orders"), ElementsAre("a0", "a1", "c0", "c1"));
    EXPECT_EQ(visible(env, "orders", "read_uncommitted").size(), 8U);
    Admin asker = admin(env);
    EXPECT_EQ(asker.latest_offset(orders)->value, 7);
    EXPECT_EQ(asker.latest_offset(orders, wire::Isolation::read_committed)->value, 6);
    EXPECT_EQ(asker.describe_producers(orders)->at(0).transaction_start.value, 6);
    EXPECT_EQ(asker.describe_transaction("writer")->state, "Ongoing");
    EXPECT_EQ(asker.list_transactions()->at(0).transactional_id, "writer");
  });
}

TEST_P(TransactionalProducers, GoOnAfterTheirIdHasExpired) {
  cluster.run([&](const Env& env) {
    const auto producer = start(env);
    commit_one(*producer, "a");
    sleep_for(env, 62s);
    begin_and_write(*producer, "b");
    EXPECT_EQ(producer->commit_transaction().fate, Fate::not_committed);
    EXPECT_FALSE(producer->abort_transaction().error);
    commit_one(*producer, "c");
    EXPECT_THAT(visible(env, "orders"), ElementsAre("a0", "a1", "c0", "c1"));
  });
}

TEST_P(TransactionalProducers, RefuseCallsOutOfTurnAndEndEmptyTransactions) {
  cluster.run([&](const Env& env) {
    const auto producer = start(env);
    EXPECT_EQ(producer->send({.topic = "orders"}).code(), ErrorCode::invalid_txn_state);
    EXPECT_TRUE(producer->commit_transaction().error);
    ASSERT_TRUE(producer->begin_transaction());
    EXPECT_FALSE(producer->begin_transaction());
    EXPECT_EQ(producer->commit_transaction().fate, Fate::committed);

    ASSERT_TRUE(producer->begin_transaction());
    std::optional<Delivery> delivery;
    ASSERT_TRUE(
        producer->send({.topic = "orders"}, [&](const Delivery& told) { delivery = told; }));
    EXPECT_FALSE(producer->abort_transaction().error);
    EXPECT_TRUE(delivery && delivery->error && !delivery->maybe_written);
    commit_one(*producer, "a");
  });
}

TEST_P(TransactionalProducers, CannotCommitOnceARecordHasFailed) {
  cluster.run([&](const Env& env) {
    const auto producer = start(env, {{"max.request.size", "2000000"}});
    begin_and_write(*producer, "a");
    const Bytes too_large{std::string(1'500'000, 'x')};
    ASSERT_TRUE(producer->send({.topic = "orders", .partition = 0, .value = too_large}));
    const TransactionEnd end = producer->commit_transaction();
    EXPECT_EQ(end.fate, Fate::not_committed);
    EXPECT_EQ(end.state, TransactionState::must_abort);
    EXPECT_EQ(end.error.value_or(Error{}).code, ErrorCode::message_too_large);

    EXPECT_FALSE(producer->abort_transaction().error);
    commit_one(*producer, "b");
    EXPECT_THAT(visible(env, "orders"), ElementsAre("b0", "b1"));
  });
}

TEST_P(TransactionalProducers, AreFencedByTheirSuccessor) {
  cluster.run([&](const Env& env) {
    const auto zombie = start(env);
    begin_and_write(*zombie, "a");
    const auto heir = start(env);
    const TransactionEnd end = zombie->commit_transaction();
    EXPECT_EQ(end.fate, Fate::not_committed);
    EXPECT_TRUE(end.is_fenced());
    EXPECT_FALSE(zombie->begin_transaction());

    begin_and_write(*heir, "b");
    commit_one(*start(env), "c");
    EXPECT_TRUE(heir->abort_transaction().is_fenced());
    EXPECT_THAT(visible(env, "orders"), ElementsAre("c0", "c1"));
  });
}

TEST_P(TransactionalProducers, GoOnAfterATransactionThatTimedOut) {
  cluster.run([&](const Env& env) {
    const auto producer = start(env, {{"transaction.timeout.ms", "2000"}});
    begin_and_write(*producer, "a");
    sleep_for(env, 5s);
    ASSERT_TRUE(
        producer->send({.topic = "orders", .partition = 0, .value = Bytes::copy_of("late")}));
    EXPECT_EQ(producer->commit_transaction().fate, Fate::not_committed);
    EXPECT_EQ(producer->abort_transaction().state, TransactionState::ready);
    commit_one(*producer, "b");
    EXPECT_THAT(visible(env, "orders"), ElementsAre("b0", "b1"));
  });
}

TEST_P(TransactionalProducers, CommitThroughTheLossOfTheirCoordinator) {
  cluster.run([&](const Env& env) {
    const auto producer = start(env);
    begin_and_write(*producer, "a");
    cluster.power_loss(transaction_coordinator(), 5min);
    EXPECT_EQ(producer->commit_transaction().fate, Fate::committed);
    commit_one(*producer, "b");
    EXPECT_THAT(visible(env, "orders"), ElementsAre("a0", "a1", "b0", "b1"));
  });
}

TEST_P(TransactionalProducers, SayWhenACommitIsInDoubtAndOnlyACommitSettlesIt) {
  cluster.run([&](const Env& env) {
    const auto producer = start(env, {{"max.block.ms", "5000"}});
    begin_and_write(*producer, "a");
    const sim::Remedy heal = cut_client_off();
    EXPECT_EQ(producer->commit_transaction().fate, Fate::unknown);
    EXPECT_EQ(producer->abort_transaction().fate, Fate::unknown);
    EXPECT_EQ(producer->transaction_state(), TransactionState::in_doubt);

    heal();
    EXPECT_EQ(producer->commit_transaction().fate, Fate::committed);
    // The copy that went unanswered must not end this one.
    begin_and_write(*producer, "b");
    sleep_for(env, 20s);
    EXPECT_FALSE(producer->abort_transaction().error);
    EXPECT_THAT(visible(env, "orders"), ElementsAre("a0", "a1"));
  });
}

TEST_P(TransactionalProducers, KeepAConsumerWaitingForOffsetsThatTheyHold) {
  produce_to_all("a");
  cluster.run([&](const Env& env) {
    const auto producer = start(env);
    Consumer consumer{
        env, consumer_settings({{"group.id", "readers"}, {"enable.auto.commit", "false"}})};
    consumer.assign({orders});
    const GroupOffsets after_first{{orders, consumer.poll(20s)->at(0).next}};

    for (const bool commits : {false, true}) {
      ASSERT_TRUE(producer->begin_transaction());
      ASSERT_TRUE(producer->send_offsets(after_first, consumer.member()));
      consumer.rewind();
      EXPECT_THAT(consumer.poll(2s).value(), IsEmpty());
      EXPECT_FALSE(consumer.position(orders).known());
      EXPECT_EQ(admin(env).group_offsets("readers", true).code(),
                ErrorCode::unstable_offset_commit);

      EXPECT_FALSE(
          (commits ? producer->commit_transaction() : producer->abort_transaction()).error);
      EXPECT_EQ(consumer.poll(3s)->size(), commits ? 0U : 1U);
      EXPECT_EQ(consumer.position(orders).value, 1);
    }
  });
}

TEST_P(TransactionalProducers, CannotCommitOffsetsForAMemberThatIsOut) {
  produce_to_all("a");
  SettingValues config{{"enable.auto.commit", "false"}, {"max.poll.interval.ms", "2000"}};
  if (GetParam() == 2) config["group.protocol"] = "consumer";
  TestMember& member = start_member(config);
  ASSERT_TRUE(eventually([&] { return member.values.size() == 4; }));
  have(member, [&](const Env& env, Consumer& consumer) {
    sleep_for(env, 3s);
    const auto producer = start(env);
    begin_and_write(*producer, "b");
    EXPECT_FALSE(producer->send_offsets(consumer.positions(), consumer.member()));
    EXPECT_EQ(producer->commit_transaction().state, TransactionState::must_abort);
    EXPECT_FALSE(producer->abort_transaction().error);
  });
  EXPECT_EQ(committed_total(), 0);
}

}  // namespace
}  // namespace reprise::client
