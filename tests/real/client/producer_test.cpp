#include <atomic>
#include <thread>

#include "tests/real/client/served.hpp"

namespace reprise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class RealProducer : public Served {};

TEST_F(RealProducer, ARecordArrivesWholeUnderEveryCodec) {
  const ProducerRecord record{
      topic,
      std::string{"k\0y", 3},
      std::string(5000, 'v'),
      {{"h", "1"}, {"h", std::nullopt}},
      0,
      context.wall_time().time_since_epoch() / std::chrono::milliseconds{1} - 5000};
  Consumer consumer{context, {{"auto.offset.reset", "earliest"}}};
  consumer.assign({first});
  for (const char* codec : {"none", "gzip", "snappy", "lz4", "zstd"}) {
    const Delivery delivery = Producer{context, {{"compression.type", codec}}}.send(record).value();
    const ConsumerRecord read = poll_until(consumer, [](auto& all) { return !all.empty(); }).at(0);
    EXPECT_EQ(std::tie(read.partition, read.offset), std::tie(delivery.partition, delivery.offset));
    EXPECT_EQ(std::tie(read.key, read.value, read.headers),
              std::tie(record.key, record.value, record.headers));
    EXPECT_EQ(read.timestamp, record.timestamp);
  }
}

TEST_F(RealProducer, ManyThreadsKeepTheirOrder) {
  constexpr int threads = 4;
  constexpr int each = 5000;
  Producer producer{context, {{"buffer.memory", "100000"}}};
  std::atomic<int> delivered = 0;
  const auto count = [&](const Delivery& delivery) { delivered += delivery.error ? 0 : 1; };
  std::vector<std::jthread> senders;
  senders.reserve(threads);
  for (int sender = 0; sender < threads; ++sender) {
    senders.emplace_back([&, sender] {
      for (int i = 0; i < each; ++i) producer.send({topic, serialize(sender), serialize(i)}, count);
      producer.flush();
    });
  }
  senders.clear();
  EXPECT_EQ(delivered, threads * each);

  Consumer consumer = new_member();
  consumer.subscribe({topic}).value();
  std::map<int, int> next;
  for (const auto& one :
       poll_until(consumer, [](auto& all) { return all.size() >= threads * each; })) {
    ASSERT_EQ(one.value_as<int>(), next[one.key_as<int>().value()]++);
  }
}

TEST_F(RealProducer, ChoosesPartitionsAsItIsTold) {
  const auto chosen = [&](const Properties& properties, const Partitioner& partitioner) {
    Producer producer{context, properties, {partitioner}};
    std::vector<std::int32_t> partitions;
    for (const char* key : {"a", "b", "c", "d"}) {
      partitions.push_back(producer.send(topic, key, "").value().partition.index);
    }
    return partitions;
  };
  EXPECT_THAT(chosen({}, {}), ElementsAre(murmur2_partition("a", 3), murmur2_partition("b", 3),
                                          murmur2_partition("c", 3), murmur2_partition("d", 3)));
  EXPECT_THAT(chosen({}, round_robin_partitioner()), ElementsAre(0, 1, 2, 0));
  EXPECT_THAT(chosen({}, [](auto&, std::int32_t count) { return count - 1; }), testing::Each(2));
  const auto sticky = chosen({{"partitioner.ignore.keys", "true"}}, {});
  EXPECT_THAT(sticky, testing::Each(sticky.front()));
}

TEST_F(RealProducer, InterceptorsSeeEachRecordAndItsFate) {
  std::vector<bool> fates;
  const Interceptor stamper{[](ProducerRecord& record) { record.value = *record.value + "!"; },
                            [&](const Delivery& delivery) { fates.push_back(!delivery.error); }};
  Producer producer{context, {}, {.interceptors = {stamper, stamper}}};
  producer.send({.topic = topic, .value = "a", .partition = 0}).value();
  EXPECT_EQ(producer.send({.topic = topic, .value = "b", .partition = 9}).wait().error->name,
            "UNKNOWN_TOPIC_OR_PARTITION");
  EXPECT_THAT(fates, ElementsAre(true, true, false, false));

  Consumer consumer{context, {{"auto.offset.reset", "earliest"}}};
  consumer.assign({first});
  EXPECT_THAT(next_values(consumer, 1), ElementsAre("a!!"));
}

TEST_F(RealProducer, ACallbackMaySendOrThrowAndMayNotWait) {
  std::atomic<bool> was_refused = false;
  {
    Producer producer{context, {{"linger.ms", "60000"}}};
    producer.send({.topic = topic, .partition = 0}, [&](const Delivery& /*delivery*/) {
      const PendingDelivery next = producer.send({.topic = topic, .partition = 0});
      try {
        next.wait();
      } catch (const std::logic_error&) {
        was_refused = true;
        throw;
      }
    });
  }
  EXPECT_TRUE(was_refused);
  EXPECT_EQ(admin.offsets(first)->end, 2);
}

TEST_F(RealProducer, AClosedOneFailsItsRecords) {
  Producer producer{context};
  producer.close();
  EXPECT_THAT(producer.send(topic, "key", "value").wait().error->message, HasSubstr("closed"));
}

TEST_F(RealProducer, TransactionsOfBothGenerationsCommitOrAbort) {
  Consumer consumer = new_member({{"isolation.level", "read_committed"}});
  consumer.assign({first});
  for (std::int64_t version = 1; version <= 2; ++version) {
    Producer producer{
        context,
        {{"transactional.id", topic}, {"transaction.version.max", std::to_string(version)}}};
    producer.init_transactions().value();
    producer.begin_transaction().value();
    producer.send({.topic = topic, .value = "aborted", .partition = 0}).value();
    producer.abort_transaction().value();
    producer.begin_transaction().value();
    producer.send({.topic = topic, .value = "committed", .partition = 0});
    producer.send_offsets({{second, {version}}}, consumer.group_identity()).value();
    producer.commit_transaction().value();

    EXPECT_THAT(next_values(consumer, 1), ElementsAre("committed"));
    EXPECT_EQ(consumer.committed({second})->at(second).offset, version);
  }
}

TEST_F(RealProducer, ARecordThatIsRefusedAtOnceStillDoomsItsTransaction) {
  Producer producer{context, {{"transactional.id", topic}, {"max.request.size", "1000"}}};
  producer.init_transactions().value();
  producer.begin_transaction().value();
  producer.send(topic, "small", "");
  producer.send(topic, "large", std::string(2000, 'x'));
  EXPECT_EQ(producer.commit_transaction().error().name, "MESSAGE_TOO_LARGE");
  EXPECT_EQ(producer.transaction_state(), TransactionState::must_abort);
  producer.abort_transaction().value();
  EXPECT_EQ(producer.transaction_state(), TransactionState::ready);
}

TEST_F(RealProducer, ASuccessorFencesIt) {
  Producer zombie{context, {{"transactional.id", topic}}};
  zombie.init_transactions().value();
  zombie.begin_transaction().value();
  zombie.send(topic, "key", "value").value();
  Producer{context, {{"transactional.id", topic}}}.init_transactions().value();
  EXPECT_FALSE(zombie.commit_transaction());
  EXPECT_EQ(zombie.transaction_state(), TransactionState::fenced);
}

TEST(ClientSettings, AWrongOneIsNamed) {
  const auto misspell = [] { const Producer producer{Context{}, {{"linger.sm", "5"}}}; };
  EXPECT_THAT(misspell, testing::ThrowsMessage<ClientException>(HasSubstr("linger.ms")));
}

TEST(Serde, WritesNumbersAsJavaDoes) {
  EXPECT_EQ(serialize(std::int32_t{-2}), "\xff\xff\xff\xfe");
  EXPECT_EQ(serialize(1.0), std::string("\x3f\xf0\0\0\0\0\0\0", 8));
  EXPECT_EQ(deserialize<std::int16_t>("\xff\xfe"), -2);
  EXPECT_EQ(deserialize<double>(serialize(-0.25)), -0.25);
  EXPECT_EQ(deserialize<std::int64_t>("short"), std::nullopt);
  EXPECT_EQ(deserialize<std::string>(std::nullopt), std::nullopt);
}

}  // namespace
}  // namespace reprise
