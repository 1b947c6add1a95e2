#include <gmock/gmock.h>

#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

class FetchSessions : public testing::Test {
 protected:
  // On both partitions.
  void open_session(TestClient& client) {
    wire::FetchRequest request = fetch_request(topic, {0});
    request.topics[0].partitions.push_back(first_partition(fetch_request(topic, {0}, 1)));
    request.session_epoch = 0;
    const wire::FetchResponse response = client.call(request);
    EXPECT_THAT(response.topics.at(0).partitions, testing::SizeIs(2));
    session = response.session_id;
    EXPECT_NE(session, 0);
  }

  wire::FetchRequest sequel(wire::FetchRequest changes = {.min_bytes = 1}) {
    changes.session_id = session;
    changes.session_epoch = ++epoch;
    return changes;
  }

  void produce(TestClient& client, const std::string& value, std::int32_t partition) const {
    client.call(produce_request(topic, batch_of({value}), partition));
  }

  TestNode node;
  TopicId topic = node.create_topic("orders", 2);
  std::int32_t session = 0;
  std::int32_t epoch = 0;
};

TEST_F(FetchSessions, TellOnlyOfPartitionsWithNews) {
  node.with_client([&](TestClient& client) {
    open_session(client);
    EXPECT_THAT(client.call(sequel()).topics, testing::IsEmpty());

    produce(client, "a", 1);
    const wire::FetchResponse news = client.call(sequel());
    ASSERT_THAT(news.topics.at(0).partitions, testing::SizeIs(1));
    EXPECT_THAT(values_in(first_partition(news).records), testing::ElementsAre("a"));
    EXPECT_THAT(client.call(sequel(fetch_request(topic, {1}, 1))).topics, testing::IsEmpty());
  });
}

TEST_F(FetchSessions, WaitThoughTheRequestNamesNoTopic) {
  node.with_client([&](TestClient& client) {
    open_session(client);
    const auto ticket = client.send(sequel({.max_wait_ms = 60'000, .min_bytes = 1}));
    TestClient other{client.env};
    produce(other, "late", 0);
    EXPECT_THAT(values_in(first_partition(client.receive(ticket)).records),
                testing::ElementsAre("late"));
  });
}

TEST_F(FetchSessions, LetNoPartitionStarve) {
  node.with_client([&](TestClient& client) {
    open_session(client);
    for (const std::int32_t partition : {0, 1}) produce(client, "a", partition);
    std::vector<std::int32_t> served;
    for (int round = 0; round < 4; ++round) {
      const wire::FetchResponse response = client.call(sequel({.max_bytes = 1}));
      for (const auto& fetched : response.topics.at(0).partitions) {
        if (size_of(fetched.records) > 0) served.push_back(fetched.index);
      }
    }
    EXPECT_THAT(served, testing::ElementsAre(0, 1, 0, 1));
  });
}

TEST_F(FetchSessions, ForgetPartitionsAndEndWithTheLast) {
  node.with_client([&](TestClient& client) {
    open_session(client);
    produce(client, "a", 0);
    const auto forget = [&](std::int32_t partition) {
      return client.call(sequel({.forgotten_topics = {{.id = topic, .partitions = {partition}}}}));
    };
    EXPECT_THAT(forget(0).topics, testing::IsEmpty());
    EXPECT_EQ(forget(1).session_id, 0);
    EXPECT_EQ(client.call(sequel()).error, ErrorCode::fetch_session_id_not_found);
  });
}

TEST_F(FetchSessions, RefuseARequestThatDoesNotFollow) {
  node.with_client([&](TestClient& client) {
    open_session(client);
    const wire::FetchRequest next = sequel();
    EXPECT_EQ(TestClient{client.env}.call(next).error, ErrorCode::fetch_session_id_not_found);
    EXPECT_EQ(client.call(next, 12).error, ErrorCode::fetch_session_topic_id_error);
    EXPECT_EQ(client.call(next).error, ErrorCode::none);
    EXPECT_EQ(client.call(next).error, ErrorCode::invalid_fetch_session_epoch);
  });
}

}  // namespace
}  // namespace reprise::kafka
