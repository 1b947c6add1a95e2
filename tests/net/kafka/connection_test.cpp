#include <gmock/gmock.h>

#include "core/env/wait.hpp"
#include "tests/net/kafka/test_node.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string framed(const std::string& message) {
  std::string frame;
  append_big_endian(frame, static_cast<std::int32_t>(message.size()));
  return frame + message;
}

// A request with correlation id 7 and a null client id.
std::string raw_request(std::int16_t key, Version version, const std::string& rest) {
  std::string message;
  append_big_endian(message, key);
  append_big_endian(message, version);
  return framed(message + "\0\0\0\7\xff\xff"s + rest);
}

TEST(Connection, AnApiVersionsThatIsTooNewIsRefusedInVersionZeroAndTheClientStays) {
  TestNode node;
  node.with_client([](TestClient& client) {
    client.send_bytes(raw_request(18, 99, "a body from the future"));
    const auto refusal = client.receive(wire::Ticket<wire::ApiVersionsRequest>{{7, 0}});
    EXPECT_EQ(refusal.error, ErrorCode::unsupported_version);
    ASSERT_EQ(refusal.apis.size(), 1);
    EXPECT_EQ(refusal.apis[0].key, 18);
    EXPECT_EQ(refusal.apis[0].newest, 5);
    EXPECT_EQ(client.call(wire::ApiVersionsRequest{}, 0).error, ErrorCode::none);
  });
  EXPECT_THAT(node.logged(), IsEmpty());
}

TEST(Connection, ANullClientIdAndBytesAfterTheBodyAreAccepted) {
  TestNode node;
  node.create_topic("orders");
  node.with_client([](TestClient& client) {
    client.send_bytes(raw_request(3, 12,
                                  "\0"
                                  "\0\0\0\0"
                                  "\0\0\0"s));
    EXPECT_EQ(client.receive(wire::Ticket<wire::MetadataRequest>{{7, 12}}).topics.size(), 1);
  });
}

TEST(Connection, AProbeWithMetadataRightBehindApiVersionsGetsBothAnswers) {
  TestNode node;
  node.with_client([](TestClient& client) {
    const auto versions = client.send(wire::ApiVersionsRequest{}, 0);
    const auto metadata = client.send(wire::MetadataRequest{}, 0);
    EXPECT_EQ(client.receive(versions).error, ErrorCode::none);
    EXPECT_EQ(client.receive(metadata).brokers.size(), 1);
  });
}

TEST(Connection, RepliesKeepTheirOrderBehindAParkedFetchAndAPendingProduce) {
  TestNode node;
  const TopicId topic = node.create_topic("orders");
  node.with_client([&](TestClient& client) {
    wire::FetchRequest long_poll = fetch_request(topic, {0});
    long_poll.max_wait_ms = 500;
    const auto parked = client.send(long_poll);
    const auto produce = client.send(produce_request(topic, batch_of({"a"})));
    const auto fetch = client.send(fetch_request(topic, {0}));
    EXPECT_THAT(values_in(first_partition(client.receive(parked)).records), IsEmpty());
    EXPECT_EQ(first_partition(client.receive(produce)).base_offset, Offset{0});
    EXPECT_THAT(values_in(first_partition(client.receive(fetch)).records), ElementsAre("a"));
  });
}

TEST(Connection, BadInputCostsItsOwnConnectionAndOneLogLine) {
  const std::pair<std::string, std::string> inputs[] = {
      {"\0\0\0\0"s, "claims 0 bytes"},
      {"\xff\xff\xff\xff"s, "claims -1 bytes"},
      {"\0\0\x27\x11"s, "claims 10001 bytes, outside 1 to 10000"},
      {"GET / HTTP/1.1\r\n\r\n", "it looks like HTTP"},
      {"\x16\x03\x01\x02\0"s, "it looks like TLS"},
      {framed("\0\3\0"s), "ends early"},
      {raw_request(78, 0, ""), "API 78, which is not served"},
      {raw_request(-1, 0, ""), "API -1, which is not served"},
      {raw_request(0, 2, ""), "Produce version 2"},
      {raw_request(1, 19, ""), "only versions 4 to 18"},
      {raw_request(3, 1, "\x7f\xff\xff\xff"), "an array is longer than its message"},
      {raw_request(0, 9, "\0\0"s), "ends early"},
      {framed("\0\x0b\0\0\0\0\0\7\0\3a\nb"s), R"(client "a\x0ab")"},
  };
  TestNode node{{{"socket.request.max.bytes", "10000"}}};
  const TopicId topic = node.create_topic("orders");
  node.with_client([&](TestClient& good) {
    Offset next{0};
    for (const auto& [bytes, complaint] : inputs) {
      TestClient bad{good.env};
      bad.send_bytes(bytes);
      EXPECT_TRUE(bad.is_hung_up_on()) << complaint;
      EXPECT_EQ(first_partition(good.call(produce_request(topic, batch_of({"a"})))).base_offset,
                next);
      next = next.next();
      ASSERT_EQ(std::ssize(node.logged()), next.value) << complaint;
      EXPECT_THAT(node.logged().back(), HasSubstr(complaint));
    }
  });
}

TEST(Connection, WhatCameBeforeBadInputIsStillAnswered) {
  TestNode node;
  const TopicId topic = node.create_topic("orders");
  node.with_client([&](TestClient& client) {
    const auto ticket = client.send(produce_request(topic, batch_of({"a"})));
    client.send_bytes("\0\0\0\0"s);
    EXPECT_EQ(first_partition(client.receive(ticket)).error, ErrorCode::none);
    EXPECT_TRUE(client.is_hung_up_on());
  });
}

TEST(Connection, AClientThatStopsInTheMiddleOfARequestHoldsUpNobody) {
  TestNode node;
  node.with_client([](TestClient& stuck) {
    stuck.send_bytes("\0\1\0\0\0\3"s);
    EXPECT_EQ(TestClient{stuck.env}.call(wire::MetadataRequest{}).brokers.size(), 1);
  });
  node.world().run_for(1s);
  EXPECT_THAT(node.logged(), IsEmpty());
}

TEST(Connection, IsClosedOnceItHasBeenIdleForTooLong) {
  TestNode node{{{"connections.max.idle.ms", "10000"}}};
  node.with_client([](TestClient& client) {
    for (int round = 0; round < 5; ++round) {
      sleep_for(client.env, 7s);
      client.call(wire::MetadataRequest{});
    }
    const Instant last_word = client.env.clock.now();
    EXPECT_TRUE(client.is_hung_up_on());
    EXPECT_EQ(std::chrono::round<std::chrono::seconds>(client.env.clock.now() - last_word), 10s);
  });
  EXPECT_THAT(node.logged(), IsEmpty());
}

TEST(Connection, TheIdleLimitAlsoEndsALongPoll) {
  TestNode node{{{"connections.max.idle.ms", "10000"}}};
  wire::FetchRequest for_ever = fetch_request(node.create_topic("orders"), {0});
  for_ever.max_wait_ms = std::numeric_limits<std::int32_t>::max();
  node.with_client([&](TestClient& client) {
    const Instant asked = client.env.clock.now();
    EXPECT_EQ(first_partition(client.call(for_ever)).error, ErrorCode::none);
    EXPECT_EQ(std::chrono::round<std::chrono::seconds>(client.env.clock.now() - asked), 10s);
    EXPECT_EQ(client.call(wire::MetadataRequest{}).brokers.size(), 1);
  });
}

TEST(Connection, AClientThatNeverReadsIsStoppedAndThenDropped) {
  TestNode node{{{"connections.max.idle.ms", "10000"}}};
  const TopicId topic = node.create_topic("orders");
  node.produce(topic, batch_of({std::string(900'000, 'x')}));
  node.with_client([&](TestClient& client) {
    constexpr int fetches = 100;
    for (int left = fetches; left > 0; --left) client.send(fetch_request(topic, {0}));
    sleep_for(client.env, 1min);
    EXPECT_LT(client.bytes_before_hang_up(), fetches * 900'000 / 2);
  });
}

}  // namespace
}  // namespace reprise::kafka
