// What happens at the bounds of docs/limits.md.
#include <deque>

#include <gmock/gmock.h>

#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "net/kafka/request_budget.hpp"
#include "net/peer/dialer.hpp"
#include "tests/net/kafka/group_requests.hpp"
#include "tests/net/kafka/test_transactions.hpp"

namespace reprise::kafka {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::int64_t megabyte = 1'000'000;

SettingValues with_budget(std::int64_t bytes) {
  return {{"queued.max.request.bytes", std::to_string(bytes)}, {"http.listener", "0.0.0.0:9644"}};
}

std::int64_t request_memory(const Env& env) {
  const auto connection = await(env, env.network.connect({"broker", 9644})).value();
  await(env, connection->send({Bytes{"GET /metrics HTTP/1.0\r\n\r\n"}})).value();
  std::string page;
  while (const auto bytes = await(env, connection->receive(1, 65536))) page += bytes->view();
  const std::string name = "\nreprise_request_memory_bytes ";
  return std::stoll(page.substr(page.find(name) + name.size()));
}

// Clients that announce a request, send a part of it, and say no more.
std::deque<TestClient> stall(const Env& env, int count, std::int64_t announced, std::int64_t sent) {
  std::string start;
  append_big_endian(start, static_cast<std::int32_t>(announced));
  start.resize(start.size() + sent);
  std::deque<TestClient> clients;
  for (int i = 0; i < count; ++i) clients.emplace_back(env).send_bytes(start);
  sleep_for(env, 1s);
  return clients;
}

ErrorCode write_bytes(TestClient& client, const TopicId& topic, std::size_t size) {
  const auto request = produce_request(topic, batch_of({std::string(size, 'x')}));
  return first_partition(client.call(request)).error;
}

TEST(RequestBudget, IsNotSpentByWhatIsOnlyAnnounced) {
  TestNode node{with_budget(8 * megabyte)};
  const TopicId topic = node.create_topic("orders");
  node.with_client([&](TestClient& client) {
    const auto huge = stall(client.env, 200, 90 * megabyte, 10);
    EXPECT_EQ(request_memory(client.env), 200 * 10);
    const auto middling = stall(client.env, 200, megabyte / 2, 10);
    EXPECT_LT(request_memory(client.env), 2 * megabyte + 400 * 10);
    EXPECT_EQ(write_bytes(client, topic, 900'000), ErrorCode::none);
  });
  EXPECT_THAT(node.logged(), IsEmpty());
}

TEST(RequestBudget, IsTakenFromThoseWhoSitOnItWhenOthersNeedIt) {
  TestNode node{with_budget(megabyte)};
  const TopicId topic = node.create_topic("orders");
  node.with_client([&](TestClient& client) {
    auto sitters = stall(client.env, 4, 90 * megabyte, 300'000);
    EXPECT_GT(request_memory(client.env), megabyte);

    const Instant began = client.env.clock.now();
    EXPECT_EQ(write_bytes(client, topic, 10), ErrorCode::none);
    EXPECT_LT(client.env.clock.now() - began, 1s) << "a small request never waits";
    EXPECT_EQ(write_bytes(client, topic, 900'000), ErrorCode::none);
    EXPECT_LT(client.env.clock.now() - began, RequestBudget::patience + 1s);
    EXPECT_TRUE(sitters.front().is_hung_up_on());
  });
  EXPECT_THAT(node.logged(), Contains(HasSubstr("it was slow to finish a request")));
}

TEST(RequestBudget, HoldsBackNoNodeThatHasJustConnected) {
  for (const std::int64_t budget : {std::int64_t{16}, megabyte}) {
    SettingValues settings = with_budget(budget);
    settings["listeners"] = "PLAINTEXT://:9092,CONTROLLER://:9093";
    TestNode node{settings};
    node.with_client([&](TestClient& client) {
      const Env& env = client.env;
      const auto sitters = stall(env, 4, 90 * megabyte, 300'000);
      const auto line = peer::dialer(env)({"broker", 9093}, PeerRole::controller);
      const Bytes large{std::string(100'000, 'x')};
      EXPECT_TRUE(line->exchange({10'999, "Unknown"}, {large}, env.clock.after(1s)));
    });
  }
}

TEST(RequestBudget, HoldsBackManyLargeRequestsAndLosesNone) {
  constexpr int writers = 20;
  constexpr std::int64_t size = 400'000;
  TestNode node{with_budget(megabyte)};
  const TopicId topic = node.create_topic("orders");
  node.with_client([&](TestClient& watcher) {
    std::vector<ErrorCode> outcomes;
    Scope tasks{watcher.env};
    for (int i = 0; i < writers; ++i) {
      tasks.spawn([&] {
        TestClient writer{watcher.env};
        outcomes.push_back(write_bytes(writer, topic, size));
      });
    }
    std::int64_t most = 0;
    while (outcomes.size() < writers) most = std::max(most, request_memory(watcher.env));
    EXPECT_THAT(outcomes, Each(ErrorCode::none));
    EXPECT_GT(most, megabyte / 2);
    EXPECT_LT(most, megabyte + 2 * size);
    EXPECT_EQ(request_memory(watcher.env), 0);
  });
  EXPECT_THAT(node.logged(), IsEmpty());
}

TEST(RequestBudget, BoundsTheRepliesThatNobodyReads) {
  TestNode node{with_budget(3 * megabyte)};
  billing::await_coordinator(node);
  // Its answer is twenty times as large, and more than a socket holds.
  const wire::FindCoordinatorRequest request{.keys = std::vector<std::string>(60'000)};
  node.with_client([&](TestClient& client) {
    std::deque<TestClient> deaf;
    for (int i = 0; i < 5; ++i) {
      deaf.emplace_back(client.env).send(request);
      sleep_for(client.env, 200ms);
    }
    EXPECT_GT(request_memory(client.env), megabyte);
    EXPECT_LT(request_memory(client.env), 3 * megabyte + megabyte / 4);
    EXPECT_EQ(client.call(wire::MetadataRequest{}).brokers.size(), 1);
  });
  EXPECT_THAT(node.logged(), Contains(HasSubstr("it was slow to read a reply")));
}

ErrorCode write_as(TestNode& node, const TopicId& topic, std::int64_t producer,
                   std::int32_t sequence) {
  const Bytes batch = batch_of({"a"}, Compression::none, {{producer}, {0}, sequence});
  return first_partition(node.call(produce_request(topic, batch))).error;
}

TEST(ProducerCensus, RefusesNewcomersWhenItIsFullAndMakesRoomInTime) {
  TestNode node{{{"producer.state.max.count", "20"}}};
  const TopicId topic = node.create_topic("orders", 1, {{"retention.ms", "-1"}});
  for (int id = 0; id < 20; ++id) ASSERT_EQ(write_as(node, topic, id, 0), ErrorCode::none);
  EXPECT_EQ(write_as(node, topic, 20, 0), ErrorCode::policy_violation);
  EXPECT_EQ(write_as(node, topic, 0, 1), ErrorCode::none);

  node.restart();
  node.world().run_for(10min);
  EXPECT_EQ(write_as(node, topic, 20, 0), ErrorCode::policy_violation);
  EXPECT_EQ(write_as(node, topic, 0, 2), ErrorCode::none);
  node.world().run_for(11min);
  EXPECT_EQ(write_as(node, topic, 20, 0), ErrorCode::none);
  EXPECT_EQ(write_as(node, topic, 0, 2), ErrorCode::none);
  EXPECT_EQ(node.values_in(topic).size(), 23) << "the retry of one who was not silent is known";
}

TEST(ProducerCensus, ForgetsNobodyEarlyWhileTheyAreFew) {
  TestNode node{{{"producer.state.max.count", "20"}}};
  const TopicId topic = node.create_topic("orders", 1, {{"retention.ms", "-1"}});
  ASSERT_EQ(write_as(node, topic, 0, 0), ErrorCode::none);
  node.world().run_for(21min);
  EXPECT_EQ(write_as(node, topic, 0, 0), ErrorCode::none);
  EXPECT_EQ(node.values_in(topic).size(), 1);
}

ErrorCode commit_for(TestNode& node, const std::string& group, const std::string& metadata = "") {
  wire::OffsetCommitRequest request = billing::commit_request(7);
  request.group_id = group;
  first_partition(request).metadata = metadata;
  return first_partition(node.call(request, billing::by_name)).error;
}

int fill_with_groups(TestNode& node) {
  int count = 0;
  while (count < 100 && commit_for(node, fmt::format("group-{}", count)) == ErrorCode::none) {
    ++count;
  }
  return count;
}

TEST(Allotment, RefusesNewGroupsAndServesTheOthers) {
  TestNode node{billing::quick_settings({{"group.coordinator.max.bytes", "10000"}})};
  node.create_topic("orders");
  billing::await_coordinator(node);
  const int groups = fill_with_groups(node);
  EXPECT_GT(groups, 4);
  EXPECT_LT(groups, 12);
  EXPECT_THAT(node.logged(), Contains(HasSubstr("group.coordinator.max.bytes is 10000")));

  node.restart();
  billing::await_coordinator(node);
  EXPECT_EQ(fill_with_groups(node), groups) << "what is loaded counts as it did before";
  EXPECT_EQ(node.call(billing::join_request()).error, ErrorCode::policy_violation);
  const wire::ConsumerGroupHeartbeatRequest newcomer{.group_id = "billing",
                                                     .member_id = "a",
                                                     .rebalance_timeout_ms = 60'000,
                                                     .topics = std::vector<std::string>{"orders"},
                                                     .owned = std::vector<wire::AssignedTopic>{}};
  EXPECT_EQ(node.call(newcomer).error, ErrorCode::policy_violation);

  node.call(wire::DeleteGroupsRequest{{"group-0", "group-1"}});
  EXPECT_EQ(node.call(newcomer).error, ErrorCode::none);
}

TEST(Allotment, StopsGroupsFromGrowingAtTwiceItsSize) {
  TestNode node{billing::quick_settings({{"group.coordinator.max.bytes", "10000"}})};
  node.create_topic("orders");
  billing::await_coordinator(node);
  fill_with_groups(node);
  const std::string long_text(4000, 'x');
  for (const char* group : {"group-0", "group-1", "group-2"}) {
    EXPECT_EQ(commit_for(node, group, long_text), ErrorCode::none);
  }
  EXPECT_EQ(commit_for(node, "group-3", long_text), ErrorCode::policy_violation);
  EXPECT_EQ(commit_for(node, "group-3"), ErrorCode::none);
  EXPECT_EQ(commit_for(node, "group-0"), ErrorCode::none);
  EXPECT_EQ(commit_for(node, "group-3", long_text), ErrorCode::none);
}

TEST(Allotment, RefusesNewTransactionalIdsAndServesTheOthers) {
  TestNode node{billing::quick_settings({{"transaction.coordinator.max.bytes", "1000"}})};
  const TopicId topic = node.create_topic("orders");
  std::deque<TestTransactor> known;
  for (const char* id : {"a", "b", "c", "d"}) {
    ASSERT_EQ(known.emplace_back(node, TxnProtocol::second, id).init(), ErrorCode::none);
  }
  EXPECT_EQ(TestTransactor(node, TxnProtocol::second, "e").init(), ErrorCode::policy_violation);
  EXPECT_EQ(known[0].write(topic, "kept"), ErrorCode::none);
  EXPECT_EQ(known[0].commit(), ErrorCode::none);
  EXPECT_EQ(known[1].init(), ErrorCode::none);
  EXPECT_EQ(committed_values(node, topic), std::vector<std::string>{"kept"});
}

}  // namespace
}  // namespace reprise::kafka
