#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class Produce : public testing::Test {
 protected:
  ErrorCode verdict_on(const wire::ProduceRequest& request, Version version = 13) {
    return first_partition(node.call(request, version)).error;
  }
  ErrorCode verdict_on(const Bytes& batch) { return verdict_on(produce_request(topic, batch)); }

  wire::ProduceRequest with_acks(std::int16_t acks, const Bytes& batch) const {
    wire::ProduceRequest request = produce_request(topic, batch);
    request.acks = acks;
    request.topics[0].name = "orders";
    return request;
  }

  ProducerSequence new_producer() {
    const auto given = node.call(wire::InitProducerIdRequest{});
    EXPECT_EQ(given.error, ErrorCode::none);
    return {given.producer_id, given.producer_epoch, 0};
  }

  TestNode node;
  TopicId topic = node.create_topic("orders", 2);
};

Bytes with_attribute(const Bytes& bytes, std::uint16_t bit) {
  Batch batch = parse_batch(bytes).value();
  batch.header.attributes |= bit;
  batch.header.crc = batch.checksum();
  return batch.encode();
}

TEST_F(Produce, WorksAtEveryVersion) {
  for (Version version = 3; version <= 13; ++version) {
    const auto answer = first_partition(
        node.call(with_acks(version % 2 == 0 ? 1 : -1, batch_of({"a", "b"})), version));
    EXPECT_EQ(answer.error, ErrorCode::none);
    EXPECT_EQ(answer.base_offset, Offset{2 * (version - 3)});
    EXPECT_EQ(answer.log_append_time, Timestamp{});
    EXPECT_EQ(answer.log_start_offset, version >= 5 ? Offset{0} : Offset{});
  }
  EXPECT_THAT(node.values_in(topic), SizeIs(22));
}

TEST_F(Produce, BatchesAreStoredAsTheyCameWithTheLeadersEpoch) {
  node.restart();
  for (const Compression codec : {Compression::none, Compression::gzip, Compression::snappy,
                                  Compression::lz4, Compression::zstd}) {
    const Bytes sent = batch_of({"one", "two"}, codec);
    const Offset offset = node.produce(topic, sent);
    const Batch stored =
        batches_in(first_partition(node.call(fetch_request(topic, offset))).records).at(0);
    EXPECT_EQ(stored.header.compression(), codec);
    EXPECT_EQ(stored.header.leader_epoch, LeaderEpoch{1});
    EXPECT_EQ(stored.records.view(), parse_batch(sent)->records.view());
  }
}

TEST_F(Produce, AnAcknowledgedRecordSurvivesAPowerLoss) {
  node.produce(topic, batch_of({"a"}));
  node.machine().power_loss();
  node.restart();
  EXPECT_THAT(node.values_in(topic), ElementsAre("a"));
}

TEST_F(Produce, EachPartitionHasItsOwnOutcome) {
  wire::ProduceRequest request = produce_request(topic, batch_of({"a"}));
  request.topics[0].partitions.push_back({7, batch_of({"b"})});
  request.topics[0].partitions.push_back({1, batch_of({"c"})});
  const auto answers = node.call(request).topics.at(0).partitions;
  ASSERT_EQ(answers.size(), 3);
  EXPECT_EQ(answers[1].index, 7);
  EXPECT_EQ(answers[1].error, ErrorCode::unknown_topic_or_partition);
  EXPECT_THAT(node.values_in(topic, 0), ElementsAre("a"));
  EXPECT_THAT(node.values_in(topic, 1), ElementsAre("c"));
}

TEST_F(Produce, ABadBatchGetsItsErrorAndLeavesNoTrace) {
  const Bytes good = batch_of({"a"});
  std::string flipped{good.view()};
  flipped.back() ^= 1;
  EXPECT_EQ(verdict_on(Bytes{flipped}), ErrorCode::corrupt_message);
  EXPECT_EQ(verdict_on(Bytes{}), ErrorCode::invalid_record);
  EXPECT_EQ(verdict_on(join(std::array{good, good})), ErrorCode::invalid_record);
  EXPECT_EQ(verdict_on(with_attribute(good, BatchHeader::control_bit)), ErrorCode::invalid_record);
  EXPECT_EQ(verdict_on(with_attribute(good, BatchHeader::transactional_bit)),
            ErrorCode::transactional_id_authorization_failed);
  EXPECT_EQ(verdict_on(batch_of({std::string(1'100'000, 'x')})), ErrorCode::message_too_large);
  EXPECT_EQ(verdict_on(batch_of({"a"}, {}, {}, {std::int64_t{1} << 50})),
            ErrorCode::invalid_timestamp);
  EXPECT_EQ(node.produce(topic, good), Offset{0});
}

TEST_F(Produce, ABadRequestGetsItsErrorAndLeavesNoTrace) {
  EXPECT_EQ(verdict_on(with_acks(2, batch_of({"a"}))), ErrorCode::invalid_required_acks);
  EXPECT_EQ(verdict_on(with_acks(1, batch_of({"a"}, Compression::zstd)), 6),
            ErrorCode::unsupported_compression_type);
  EXPECT_EQ(verdict_on(produce_request({{1}}, batch_of({"a"}))), ErrorCode::unknown_topic_id);
  EXPECT_EQ(verdict_on(produce_request(topic, batch_of({"a"}), -1)),
            ErrorCode::unknown_topic_or_partition);

  wire::ProduceRequest request = with_acks(1, batch_of({"a"}));
  request.topics[0].name = "nowhere";
  EXPECT_EQ(verdict_on(request, 12), ErrorCode::unknown_topic_or_partition);
  first_partition(request).records.reset();
  EXPECT_EQ(verdict_on(request), ErrorCode::invalid_record);
  EXPECT_EQ(node.produce(topic, batch_of({"a"})), Offset{0});
}

TEST_F(Produce, ACompactedTopicNeedsKeys) {
  const TopicId compacted = node.create_topic("table", 1, {{"cleanup.policy", "compact"}});
  const Bytes keyless = build_batch(std::array{Record{.value = Bytes{"a"}}}).encode();
  const auto answer = first_partition(node.call(produce_request(compacted, keyless)));
  EXPECT_EQ(answer.error, ErrorCode::invalid_record);
  EXPECT_THAT(answer.error_message.value_or(""), HasSubstr("no key"));
}

TEST_F(Produce, LogAppendTimeIsReturnedAndStored) {
  const TopicId stamped =
      node.create_topic("stamped", 1, {{"message.timestamp.type", "LogAppendTime"}});
  const Timestamp time =
      first_partition(node.call(produce_request(stamped, batch_of({"a"})))).log_append_time;
  EXPECT_GT(time, Timestamp{1000});
  const Batch stored =
      batches_in(first_partition(node.call(fetch_request(stamped, {0}))).records).at(0);
  EXPECT_EQ(read_records(stored)->at(0).timestamp, time);
}

TEST_F(Produce, AFailingDiskIsReportedNotAcknowledged) {
  node.machine().drive().fails = [](sim::DiskOperation operation, std::string_view) {
    return operation == sim::DiskOperation::sync;
  };
  EXPECT_EQ(verdict_on(batch_of({"a"})), ErrorCode::kafka_storage_error);
}

TEST_F(Produce, LaterRequestsAreAppendedWhileTheFirstAwaitsItsSync) {
  constexpr std::int64_t count = 200;
  const std::uint64_t syncs_before = node.machine().drive().counters.syncs;
  node.with_client([&](TestClient& client) {
    std::vector<wire::Ticket<wire::ProduceRequest>> tickets(count);
    for (auto& ticket : tickets) ticket = client.send(produce_request(topic, batch_of({"a"})));
    for (std::int64_t i = 0; i < count; ++i) {
      EXPECT_EQ(first_partition(client.receive(tickets[i])).base_offset, Offset{i});
    }
  });
  // Taken in turn, each would have needed a sync of its own.
  EXPECT_LT(node.machine().drive().counters.syncs - syncs_before, count / 4);
}

TEST_F(Produce, AQuickReplyWaitsBehindASlowOne) {
  node.with_client([&](TestClient& client) {
    const auto synced = client.send(with_acks(-1, batch_of({"a"})));
    const auto refused = client.send(with_acks(1, Bytes{"junk"}));
    client.send(with_acks(0, batch_of({"b"})));
    const auto written = client.send(with_acks(1, batch_of({"c"})));
    EXPECT_EQ(first_partition(client.receive(synced)).base_offset, Offset{0});
    EXPECT_EQ(first_partition(client.receive(refused)).error, ErrorCode::invalid_record);
    EXPECT_EQ(first_partition(client.receive(written)).base_offset, Offset{2});
  });
}

TEST_F(Produce, AClientThatReadsNoRepliesIsHeldBack) {
  // Each reply repeats the long name, so that few of them fill the connection's buffers.
  wire::ProduceRequest request = with_acks(1, batch_of({"a"}));
  request.topics.push_back({.name = std::string(30'000, 'x')});
  std::int64_t sent = 0;
  node.with_client([&](TestClient& client) {
    while (sent < 2000 && client.can_send(request, 12, 1min)) ++sent;
  });
  EXPECT_LT(sent, 2000);
  EXPECT_GT(node.world().probes().count("a connection has too many Produce requests pending"), 0);
}

TEST_F(Produce, WithoutAcksAllThatWasSentBeforeClosingIsKept) {
  node.with_client([&](TestClient& client) {
    for (int left = 100; left > 0; --left) client.send(with_acks(0, batch_of({"a"})));
  });
  node.world().run_for(1s);
  EXPECT_THAT(node.values_in(topic), SizeIs(100));
  EXPECT_THAT(node.logged(), IsEmpty());
}

TEST_F(Produce, WithoutAcksAnErrorClosesTheConnection) {
  node.with_client([&](TestClient& client) {
    client.send(with_acks(0, Bytes{"junk"}));
    EXPECT_TRUE(client.is_hung_up_on());
  });
  EXPECT_THAT(node.logged(), ElementsAre(HasSubstr("acks=0 failed with INVALID_RECORD")));
}

TEST_F(Produce, WithoutAcksAWriteThatFailsLaterClosesItToo) {
  node.machine().drive().fails = [](sim::DiskOperation operation, std::string_view) {
    return operation == sim::DiskOperation::write;
  };
  node.with_client([&](TestClient& client) {
    client.send(with_acks(0, batch_of({"a"})));
    EXPECT_TRUE(client.is_hung_up_on());
  });
  node.world().run_for(1s);
  EXPECT_THAT(node.logged(),
              testing::Contains(HasSubstr("acks=0 failed with KAFKA_STORAGE_ERROR")).Times(1));
}

TEST_F(Produce, ATimeoutSaysSoAndTheBatchMayStillArrive) {
  wire::ProduceRequest request = produce_request(topic, batch_of({"a"}));
  request.timeout_ms = 1;
  int attempts = 1;
  while (attempts < 500 && verdict_on(request) == ErrorCode::none) ++attempts;
  EXPECT_LT(attempts, 500);
  node.world().run_for(10s);
  EXPECT_THAT(node.values_in(topic), SizeIs(attempts));
}

TEST_F(Produce, ARetryGetsItsFirstOffsetEvenAfterARestart) {
  ProducerSequence producer = new_producer();
  const Bytes first = batch_of({"a", "b"}, {}, producer);
  producer.base_sequence = 2;
  const Bytes second = batch_of({"c"}, {}, producer);
  EXPECT_EQ(node.produce(topic, first), Offset{0});
  EXPECT_EQ(node.produce(topic, second), Offset{2});
  EXPECT_EQ(node.produce(topic, first), Offset{0});

  node.machine().power_loss();
  node.restart();
  EXPECT_EQ(node.produce(topic, first), Offset{0});
  EXPECT_EQ(node.produce(topic, second), Offset{2});
  EXPECT_THAT(node.values_in(topic), ElementsAre("a", "b", "c"));
}

TEST_F(Produce, AGapInTheSequenceAndAnOldEpochAreRefused) {
  const ProducerId id = new_producer().id;
  EXPECT_EQ(verdict_on(batch_of({"a"}, {}, {id, {0}, 0})), ErrorCode::none);
  EXPECT_EQ(verdict_on(batch_of({"b"}, {}, {id, {0}, 2})), ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(verdict_on(batch_of({"c"}, {}, {id, {1}, 0})), ErrorCode::none);
  EXPECT_EQ(verdict_on(batch_of({"d"}, {}, {id, {0}, 1})), ErrorCode::invalid_producer_epoch);
  EXPECT_THAT(node.values_in(topic), ElementsAre("a", "c"));
}

TEST_F(Produce, ARecreatedTopicExcusesOnlyTheProducersThatAreOlder) {
  const ProducerId older = new_producer().id;
  node.call(wire::DeleteTopicsRequest{.topics = {{.name = "orders"}}});
  topic = node.create_topic("orders", 2);
  const ProducerId newer = new_producer().id;
  EXPECT_EQ(verdict_on(batch_of({"a"}, {}, {older, {0}, 7})), ErrorCode::none);
  EXPECT_EQ(verdict_on(batch_of({"b"}, {}, {newer, {0}, 7})), ErrorCode::unknown_producer_id);
}

TEST_F(Produce, ADeletedTopicIsNotInTheAnswerThatMakesItAgain) {
  new_producer();
  node.call(wire::DeleteTopicsRequest{.topics = {{.name = "orders"}}});
  wire::MetadataRequest request{.allow_auto_topic_creation = true};
  request.topics.emplace().push_back({.name = "orders"});
  EXPECT_EQ(node.call(request).topics.at(0).error, ErrorCode::leader_not_available);
  EXPECT_EQ(node.call(request).topics.at(0).error, ErrorCode::none);
}

TEST_F(Produce, NoProducerIdIsGivenTwice) {
  const ProducerId first = new_producer().id;
  const ProducerId second =
      node.call(wire::InitProducerIdRequest{.producer_id = first, .producer_epoch = {0}})
          .producer_id;
  node.machine().power_loss();
  node.restart();
  EXPECT_GT(second, first);
  EXPECT_GT(new_producer().id, second);
}

}  // namespace
}  // namespace reprise::kafka
