#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "net/client/admin.hpp"
#include "net/client/consumer.hpp"
#include "net/client/cursor.hpp"
#include "net/client/partitioner.hpp"
#include "net/client/producer.hpp"
#include "sim/cluster/cluster.hpp"

namespace reprise::client {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The figures are those of Kafka 4.4's Utils.murmur2.
TEST(Partitioner, HashesAsJavaDoes) {
  EXPECT_EQ(murmur2(""), 0x106e08d9U);
  EXPECT_EQ(murmur2("a"), 0xa2d0b27cU);
  EXPECT_EQ(murmur2("ab"), 0x12d8262aU);
  EXPECT_EQ(murmur2("abc"), 0x1c94221bU);
  EXPECT_EQ(murmur2("orders"), 0xc29dda9cU);
  EXPECT_EQ(murmur2("customer-42"), 0xdfa2ab19U);
  EXPECT_EQ(partition_of("customer-42", 12), 9);
  EXPECT_EQ(murmur2("\xc3\xa9\xc3\xa9"), 0x0c85b9abU);
}

TEST(ClientSettings, IdempotenceGivesWayUnlessItWasAskedFor) {
  EXPECT_TRUE(load_producer_settings({})->idempotent);
  EXPECT_FALSE(load_producer_settings({{"acks", "1"}})->idempotent);
  EXPECT_FALSE(load_producer_settings({{"acks", "1"}, {"enable.idempotence", "true"}}));
  EXPECT_FALSE(load_producer_settings({{"max.in.flight.requests.per.connection", "6"}}));
}

TEST(ClientSettings, MistakesAreExplained) {
  EXPECT_THAT(load_producer_settings({{"linger", "5"}}).error().message, HasSubstr("linger.ms?"));
  EXPECT_THAT(load_producer_settings({{"delivery.timeout.ms", "5"}}).error().message,
              HasSubstr("30005"));
  EXPECT_THAT(load_consumer_settings({{"bootstrap.servers", "host"}}).error().message,
              HasSubstr("HOST:PORT"));
  EXPECT_THAT(load_admin_settings({{"bootstrap.servers", "a:1, [::1]:2"}})->bootstrap_servers,
              ElementsAre(Address{"a", 1}, Address{"::1", 2}));
}

TEST(ClientSettings, ThoseOfGroupsAndTransactionsMustAgree) {
  EXPECT_FALSE(load_producer_settings({{"transactional.id", "t"}, {"acks", "1"}}));
  EXPECT_FALSE(load_consumer_settings({})->auto_commit);
  EXPECT_TRUE(load_consumer_settings({{"group.id", "g"}})->auto_commit);
  EXPECT_FALSE(load_consumer_settings({{"enable.auto.commit", "true"}}));
  EXPECT_FALSE(load_consumer_settings({{"session.timeout.ms", "3000"}}));
  EXPECT_FALSE(load_consumer_settings({{"group.remote.assignor", "range"}}));
  EXPECT_FALSE(
      load_consumer_settings({{"group.protocol", "consumer"}, {"session.timeout.ms", "9000"}}));
}

TEST(ClientMetadata, IgnoresAnOlderLeaderOfTheSameTopic) {
  Metadata metadata;
  const auto leader_after = [&](std::uint8_t topic_id, int leader, int epoch) {
    metadata.apply({.brokers = {{NodeId{1}}, {NodeId{2}}},
                    .topics = {{.name = "orders",
                                .id = Uuid{{topic_id}},
                                .partitions = {{.leader = {leader}, .leader_epoch = {epoch}}}}}});
    return metadata.route({"orders", 0})->leader.node.value;
  };
  EXPECT_EQ(leader_after(1, 1, 5), 1);
  EXPECT_EQ(leader_after(1, 2, 4), 1);
  EXPECT_EQ(leader_after(2, 2, 0), 2);
  EXPECT_EQ(leader_after(1, 2, 4), 1);

  metadata.apply({.brokers = {{NodeId{2}}},
                  .topics = {{.error = ErrorCode::unknown_topic_or_partition, .name = "orders"}}});
  EXPECT_FALSE(metadata.route({"orders", 0}));
  EXPECT_EQ(leader_after(1, 2, 4), 1);

  EXPECT_FALSE(metadata.follow_hint({"orders", 0}, Uuid{{1}}, {{NodeId{2}, LeaderEpoch{5}}}));
  EXPECT_TRUE(metadata.follow_hint({"orders", 0}, Uuid{{1}}, {{NodeId{2}, LeaderEpoch{6}}}));
  EXPECT_EQ(leader_after(1, 1, 5), 2);
}

TEST(ConsumerCursor, SkipsWhatPrecedesItWaitsForWhatIsCutAndRefusesWhatIsCorrupt) {
  const std::vector<Record> records(3, {.timestamp = Timestamp{1}, .value = Bytes::copy_of("v")});
  std::string batch{build_batch(records).encode().view()};
  Cursor cursor{.next_fetch = Offset{1}};
  ASSERT_TRUE(cursor.absorb(Bytes{batch + batch.substr(0, batch.size() - 1)}));
  EXPECT_EQ(cursor.fetched.size(), 2U);
  EXPECT_EQ(cursor.next_fetch, Offset{3});

  batch.back() ^= 1;
  cursor.move_to(Offset{0});
  EXPECT_EQ(cursor.absorb(Bytes{batch}).code(), ErrorCode::corrupt_message);
  EXPECT_EQ(cursor.position(), Offset{0});
}

class Clients : public testing::Test {
 protected:
  Clients() { cluster.create_topic("orders"); }

  ProducerSettings for_producer(SettingValues config = {}) const {
    return load_producer_settings(cluster.client_config(std::move(config))).value();
  }
  ConsumerSettings for_consumer(const char* reset) const {
    return load_consumer_settings(cluster.client_config({{"auto.offset.reset", reset}})).value();
  }

  void send(Producer& producer, const std::string& value) {
    const auto keep = [this](const Delivery& delivery) { deliveries.push_back(delivery); };
    ASSERT_TRUE(producer.send({.topic = "orders", .value = Bytes{value}}, keep));
  }

  static std::vector<std::string> poll(Consumer& consumer) {
    std::vector<std::string> values;
    const std::vector<PolledRecords> all = consumer.poll(5s).value();
    for (const PolledRecords& polled : all) {
      for (const Record& record : polled.records) values.emplace_back(record.value->view());
    }
    return values;
  }

  const TopicPartition orders{"orders", 0};
  std::vector<Delivery> deliveries;
  sim::Cluster cluster;
};

TEST_F(Clients, EveryCodecAndEveryAcksDeliver) {
  const std::pair<const char*, const char*> choices[] = {
      {"none", "0"}, {"gzip", "1"}, {"snappy", "all"}, {"lz4", "-1"}, {"zstd", "all"}};
  cluster.run([&](const Env& env) {
    for (const auto& [codec, acks] : choices) {
      Producer producer{env, for_producer({{"compression.type", codec}, {"acks", acks}})};
      send(producer, codec);
      producer.flush();
      sleep_for(env, 1s);
    }
  });
  EXPECT_THAT(cluster.read_all("orders"), ElementsAre("none", "gzip", "snappy", "lz4", "zstd"));
  EXPECT_FALSE(deliveries.front().offset.known());
  EXPECT_EQ(deliveries.back().offset, Offset{4});
}

TEST_F(Clients, RequestsArePipelinedUpToTheLimit) {
  cluster.run([&](const Env& env) {
    Producer producer{env, for_producer({{"batch.size", "0"}, {"request.timeout.ms", "2000"}})};
    send(producer, "first");
    producer.flush();

    // The producer hears no answer, gives the connection up, and the broker still gets it all.
    cluster.world().network().stall("client", 3s);
    for (int i = 0; i < 8; ++i) send(producer, "more");
    producer.flush();
  });
  EXPECT_EQ(cluster.world().probes().count("a retry is recognised"), 5U);
  EXPECT_EQ(cluster.read_all("orders").size(), 9U);
}

TEST_F(Clients, AProducerGoesOnAfterARefusalAndAfterAnExpiry) {
  cluster.run([&](const Env& env) {
    Producer producer{env, for_producer({{"max.request.size", "2000000"},
                                         {"request.timeout.ms", "500"},
                                         {"delivery.timeout.ms", "2000"}})};
    send(producer, std::string(1'100'000, 'x'));
    send(producer, "a");
    producer.flush();
    cluster.crash(NodeId{1}, 3s);
    send(producer, "expires");
    producer.flush();
    sleep_for(env, 3s);
    send(producer, "b");
    producer.flush();
  });
  EXPECT_THAT(cluster.read_all("orders"), ElementsAre("a", "b"));
  ASSERT_EQ(deliveries.size(), 4U);
  EXPECT_EQ(deliveries[0].error->code, ErrorCode::message_too_large);
  EXPECT_FALSE(deliveries[0].maybe_written);
  EXPECT_EQ(deliveries[2].error->code, ErrorCode::request_timed_out);
}

TEST_F(Clients, SendRefusesWhatCanNeverBeDelivered) {
  cluster.run([&](const Env& env) {
    Producer producer{env, for_producer({{"allow.auto.create.topics", "false"},
                                         {"buffer.memory", "100"},
                                         {"linger.ms", "5000"},
                                         {"max.block.ms", "1000"}})};
    EXPECT_EQ(producer.send({"absent"}).code(), ErrorCode::unknown_topic_or_partition);
    EXPECT_EQ(producer.send({"no/name"}).code(), ErrorCode::invalid_topic_exception);
    EXPECT_EQ(producer.send({"orders", 1}).code(), ErrorCode::unknown_topic_or_partition);
    EXPECT_EQ(producer.send({.topic = "orders", .value = Bytes{std::string(200, 'x')}}).code(),
              ErrorCode::message_too_large);
    send(producer, std::string(50, 'x'));
    EXPECT_EQ(producer.send({"orders"}).code(), ErrorCode::request_timed_out);
  });
}

TEST_F(Clients, AConsumerStartsWhereItIsTold) {
  cluster.produce("orders", "a");
  cluster.produce("orders", "b");
  cluster.run([&](const Env& env) {
    Consumer from_end{env, for_consumer("latest")};
    from_end.assign({orders});
    EXPECT_THAT(poll(from_end), IsEmpty());
    EXPECT_EQ(from_end.position(orders), Offset{2});
    ASSERT_TRUE(from_end.seek(orders, Offset{1}));
    EXPECT_THAT(poll(from_end), ElementsAre("b"));
    EXPECT_FALSE(from_end.seek({"orders", 1}, Offset{0}));

    Consumer from_start{env, for_consumer("earliest")};
    from_start.assign({orders});
    ASSERT_TRUE(from_start.seek(orders, Offset{99}));
    EXPECT_THAT(poll(from_start), ElementsAre("a", "b"));

    Consumer strict{env, for_consumer("none")};
    strict.assign({orders});
    EXPECT_EQ(strict.poll(5s).code(), ErrorCode::offset_out_of_range);
  });
}

TEST_F(Clients, AllFollowATopicThatIsTrimmedGrownAndRecreated) {
  cluster.run([&](const Env& env) {
    Admin admin{env, for_producer().client};
    Producer producer{env, for_producer()};
    Consumer consumer{env, for_consumer("earliest")};
    consumer.assign_all("orders");
    send(producer, "a");
    send(producer, "b");
    producer.flush();
    EXPECT_EQ(admin.delete_records(orders, Offset{1}).value(), Offset{1});
    EXPECT_EQ(admin.offset_for_time(orders, Timestamp{0})->offset, Offset{1});
    EXPECT_THAT(poll(consumer), ElementsAre("b"));

    ASSERT_TRUE(admin.create_partitions("orders", 2));
    EXPECT_EQ(admin.create_partitions("orders", 2).code(), ErrorCode::invalid_partitions);
    EXPECT_EQ(admin.set_topic_config("orders", {{"x", "1"}}).code(), ErrorCode::invalid_config);
    ASSERT_TRUE(admin.delete_topic("orders", admin.describe_topic("orders")->id));
    const TopicId id = admin.create_topic({"orders"}).value();
    send(producer, "c");
    producer.flush();
    EXPECT_EQ(deliveries.back().topic_id, id);
    EXPECT_THAT(poll(consumer), ElementsAre("c"));
  });
}

}  // namespace
}  // namespace reprise::client
