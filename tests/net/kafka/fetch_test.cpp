#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class Fetch : public testing::Test {
 protected:
  wire::FetchResponse::Partition fetch(const wire::FetchRequest& request) {
    return first_partition(node.call(request));
  }

  wire::FetchRequest of_both_partitions() const {
    wire::FetchRequest request = fetch_request(topic, {0});
    request.topics[0].partitions.push_back(first_partition(fetch_request(topic, {0}, 1)));
    return request;
  }

  // Sends the request with a max_wait of a minute, runs `meanwhile` on another connection, and
  // notes how long the response took.
  wire::FetchResponse long_poll(
      wire::FetchRequest request,
      const std::function<void(TestClient&)>& meanwhile = [](TestClient&) {}) {
    request.max_wait_ms = 60'000;
    wire::FetchResponse response;
    node.with_client([&](TestClient& client) {
      TestClient other{client.env};
      const Instant asked = client.env.clock.now();
      const auto ticket = client.send(request);
      meanwhile(other);
      response = client.receive(ticket);
      waited = std::chrono::round<std::chrono::seconds>(client.env.clock.now() - asked).count();
    });
    return response;
  }

  TestNode node;
  TopicId topic = node.create_topic("orders", 2);
  std::int64_t waited = -1;  // Seconds.
};

TEST_F(Fetch, WorksAtEveryVersionAndAlwaysSaysWhereTheEndIs) {
  node.produce(topic, batch_of({"a", "b"}, Compression::zstd));
  wire::FetchRequest request = fetch_request(topic, {0});
  request.topics[0].name = "orders";
  for (Version version = 4; version <= 18; ++version) {
    const auto fetched = first_partition(node.call(request, version));
    EXPECT_THAT(values_in(fetched.records), ElementsAre("a", "b"));
    EXPECT_EQ(fetched.high_watermark, Offset{2});
    EXPECT_EQ(fetched.last_stable_offset, Offset{2});
    EXPECT_EQ(fetched.preferred_read_replica, NodeId{});
  }
  request.isolation = wire::Isolation::read_committed;
  EXPECT_THAT(values_in(fetch(request).records), SizeIs(2));
  EXPECT_THAT(fetch(request).aborted_transactions, testing::Optional(IsEmpty()));
}

TEST_F(Fetch, RecordsLeaveAsFileRangesWithoutBeingRead) {
  node.produce(topic, batch_of({std::string(500'000, 'x')}));
  const std::uint64_t read_before = node.machine().drive().counters.bytes_read;
  EXPECT_GT(size_of(fetch(fetch_request(topic, {0})).records), 500'000);
  EXPECT_LT(node.machine().drive().counters.bytes_read - read_before, 100'000);
}

TEST_F(Fetch, AnOffsetInsideABatchGetsAllOfItAndOneOutsideTheLogAnError) {
  node.produce(topic, batch_of({"a"}));
  node.produce(topic, batch_of({"b", "c"}));
  EXPECT_THAT(values_in(fetch(fetch_request(topic, {2})).records), ElementsAre("b", "c"));
  EXPECT_EQ(fetch(fetch_request(topic, {3})).error, ErrorCode::none);
  EXPECT_EQ(fetch(fetch_request(topic, {4})).error, ErrorCode::offset_out_of_range);
  EXPECT_EQ(fetch(fetch_request(topic, {-1})).error, ErrorCode::offset_out_of_range);
}

TEST_F(Fetch, OnlyTheFirstBatchOfAResponseMayBreakTheLimits) {
  node.produce(topic, batch_of({"a"}), 1);
  node.produce(topic, batch_of({"b"}), 1);
  wire::FetchRequest request = of_both_partitions();
  request.max_bytes = -1;
  request.topics[0].partitions[1].max_bytes = 0;
  EXPECT_THAT(values_in(node.call(request).topics.at(0).partitions.at(1).records),
              ElementsAre("a"));

  node.produce(topic, batch_of({"c"}), 0);
  const auto partitions = node.call(request).topics.at(0).partitions;
  EXPECT_THAT(values_in(partitions.at(0).records), ElementsAre("c"));
  EXPECT_THAT(values_in(partitions.at(1).records), IsEmpty());
  EXPECT_EQ(partitions.at(1).high_watermark, Offset{2});
}

TEST_F(Fetch, PartitionsShareTheLimitOfTheRequest) {
  const Bytes batch = batch_of({"a"});
  for (const std::int32_t partition : {0, 0, 0, 1, 1, 1}) node.produce(topic, batch, partition);
  wire::FetchRequest request = of_both_partitions();
  first_partition(request).max_bytes = static_cast<std::int32_t>(2 * batch.size());
  request.max_bytes = static_cast<std::int32_t>(4 * batch.size() - 1);
  const auto partitions = node.call(request).topics.at(0).partitions;
  EXPECT_THAT(values_in(partitions.at(0).records), SizeIs(2));
  EXPECT_THAT(values_in(partitions.at(1).records), SizeIs(1));
}

TEST_F(Fetch, TheBrokerHasALimitOfItsOwn) {
  TestNode frugal{{{"fetch.max.bytes", "1024"}}};
  const TopicId id = frugal.create_topic("orders");
  for (int left = 3; left > 0; --left) frugal.produce(id, batch_of({std::string(400, 'x')}));
  EXPECT_THAT(values_in(first_partition(frugal.call(fetch_request(id, {0}))).records), SizeIs(2));
}

TEST_F(Fetch, APartitionNamedManyTimesIsSentOnce) {
  node.produce(topic, batch_of({"a"}));
  wire::FetchRequest request = fetch_request(topic, {0});
  request.topics[0].partitions.assign(1000, first_partition(fetch_request(topic, {0})));
  EXPECT_THAT(node.call(request).topics.at(0).partitions, SizeIs(1));
}

TEST_F(Fetch, WaitsOutItsTimeIfNothingComesEvenWithNoTopics) {
  EXPECT_EQ(first_partition(long_poll(fetch_request(topic, {0}))).high_watermark, Offset{0});
  EXPECT_EQ(waited, 60);
  long_poll({.min_bytes = 1});
  EXPECT_EQ(waited, 60);
}

TEST_F(Fetch, IsWokenByARecordInAnyOfItsPartitions) {
  const auto response = long_poll(of_both_partitions(), [&](TestClient& producer) {
    sleep_for(producer.env, 5s);
    producer.call(produce_request(topic, batch_of({"a"}), 1));
  });
  EXPECT_THAT(values_in(response.topics.at(0).partitions.at(1).records), ElementsAre("a"));
  EXPECT_EQ(waited, 5);
}

TEST_F(Fetch, WaitsForMinBytesAndThenSettlesForLess) {
  const Bytes batch = batch_of({"a"});
  wire::FetchRequest request = fetch_request(topic, {0});
  request.min_bytes = static_cast<std::int32_t>(3 * batch.size());
  const auto produce_thrice = [&](TestClient& producer) {
    for (int left = 3; left > 0; --left) {
      sleep_for(producer.env, 5s);
      producer.call(produce_request(topic, batch));
    }
  };
  EXPECT_THAT(values_in(first_partition(long_poll(request, produce_thrice)).records), SizeIs(3));
  EXPECT_EQ(waited, 15);

  request.min_bytes = 1'000'000;
  EXPECT_THAT(values_in(first_partition(long_poll(request)).records), SizeIs(3));
  EXPECT_EQ(waited, 60);
}

TEST_F(Fetch, NeverWaitsWhileThereIsABacklog) {
  const TopicId rolling = node.create_topic("rolling", 1, {{"segment.bytes", "1048576"}});
  for (int left = 3; left > 0; --left) node.produce(rolling, batch_of({std::string(400'000, 'x')}));
  wire::FetchRequest request = fetch_request(rolling, {0});
  request.min_bytes = 5'000'000;
  for (const std::int32_t limit : {500'000, 5'000'000}) {
    first_partition(request).max_bytes = limit;
    EXPECT_THAT(values_in(first_partition(long_poll(request)).records),
                SizeIs(limit == 500'000 ? 1 : 2));
    EXPECT_EQ(waited, 0);
  }
}

TEST_F(Fetch, AnErrorIsAnsweredAtOnce) {
  EXPECT_EQ(first_partition(long_poll(fetch_request(topic, {0}, 9))).error,
            ErrorCode::unknown_topic_or_partition);
  EXPECT_EQ(waited, 0);
  EXPECT_EQ(first_partition(long_poll(fetch_request(topic, {9}))).error,
            ErrorCode::offset_out_of_range);
  EXPECT_EQ(waited, 0);
}

TEST_F(Fetch, DeletingItsTopicEndsTheWaitAndItsIdStaysUnknown) {
  const auto response = long_poll(fetch_request(topic, {0}), [&](TestClient& admin) {
    sleep_for(admin.env, 5s);
    admin.call(wire::DeleteTopicsRequest{.topics = {{.id = topic}}});
  });
  EXPECT_TRUE(is_retriable(first_partition(response).error));
  EXPECT_EQ(waited, 5);
  EXPECT_NE(node.create_topic("orders"), topic);
  EXPECT_EQ(fetch(fetch_request(topic, {0})).error, ErrorCode::unknown_topic_id);
}

TEST_F(Fetch, ChecksTheLeaderEpochIfItIsGiven) {
  node.restart();
  const auto verdict_on_epoch = [&](std::int32_t epoch) {
    wire::FetchRequest request = fetch_request(topic, {0});
    first_partition(request).current_leader_epoch = {epoch};
    return fetch(request).error;
  };
  EXPECT_EQ(verdict_on_epoch(-1), ErrorCode::none);
  EXPECT_EQ(verdict_on_epoch(0), ErrorCode::fenced_leader_epoch);
  EXPECT_EQ(verdict_on_epoch(1), ErrorCode::none);
  EXPECT_EQ(verdict_on_epoch(2), ErrorCode::unknown_leader_epoch);
}

TEST_F(Fetch, TellsAReaderWhoseHistoryDiffersWhereItParts) {
  node.produce(topic, batch_of({"a"}));
  node.restart();
  node.produce(topic, batch_of({"b", "c"}));
  wire::FetchRequest request = fetch_request(topic, {1});
  first_partition(request).last_fetched_epoch = {0};
  EXPECT_THAT(values_in(fetch(request).records), ElementsAre("b", "c"));

  first_partition(request).fetch_offset = {2};
  const auto fetched = first_partition(long_poll(request));
  EXPECT_EQ(waited, 0);
  EXPECT_EQ(fetched.diverging_epoch.value().end_offset, Offset{1});
  EXPECT_THAT(values_in(fetched.records), IsEmpty());
}

TEST_F(Fetch, AKafkaFollowerIsTurnedAway) {
  wire::FetchRequest request = fetch_request(topic, {0});
  request.replica_state = {.id = {2}};
  EXPECT_EQ(fetch(request).error, ErrorCode::not_leader_or_follower);
}

}  // namespace
}  // namespace reprise::kafka
