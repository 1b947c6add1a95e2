#include "core/env/scope.hpp"
#include "core/env/wait.hpp"
#include "net/client/consumer.hpp"
#include "net/console/console.hpp"
#include "sim/cluster/cluster.hpp"
#include "tests/net/console/console_rig.hpp"

namespace reprise::console {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class ConsoleRoutes : public ConsoleRig {
 protected:
  ConsoleRoutes() {
    start();
    create_topic("orders", 2);
  }

  void write(int count) {
    const client::ProducerRecord record{.topic = "orders", .partition = 0, .value = Bytes{"a"}};
    produce(std::vector(static_cast<std::size_t>(count), record));
  }

  json setting(const std::string& query, const std::string& name) {
    const json answer = get("settings?" + query).body();
    for (const json& one : answer.at("settings")) {
      if (one["name"] == name) return one;
    }
    return {};
  }
};

TEST_F(ConsoleRoutes, DescribesTheClusterAndItsTopics) {
  write(3);
  const json cluster = get("cluster").body();
  EXPECT_EQ(cluster["problems"], json::array());
  EXPECT_EQ(cluster["brokers"][0]["address"], "node:9092");
  EXPECT_EQ(cluster["partitions"], 2);
  EXPECT_EQ(get("topics").body()["topics"][0]["written"], "3");
  EXPECT_EQ(get("topic?name=orders").body()["partitions"][0]["end"], "3");
  EXPECT_EQ(post("topics", {{"name", "orders"}}).status, 409);
}

TEST_F(ConsoleRoutes, LookingForATopicCreatesNone) {
  EXPECT_EQ(get("topic?name=absent").status, 404);
  EXPECT_EQ(post("records/search", {{"topic", "absent"}}).status, 404);
  EXPECT_EQ(post("records", {{"topic", "absent"}, {"value", "a"}}).status, 404);
  EXPECT_EQ(get("topics").body()["topics"].size(), 1);
}

TEST_F(ConsoleRoutes, ChangesATopicsSettingAndTakesItBack) {
  const auto change = [&](const json& value) {
    return post("settings", {{"topic", "orders"}, {"changes", {{"retention.ms", value}}}});
  };
  EXPECT_EQ(change("1000").status, 200);
  EXPECT_EQ(setting("topic=orders", "retention.ms")["value"], "1000");
  EXPECT_THAT(change("soon").error(), HasSubstr("retention.ms"));
  EXPECT_EQ(change(nullptr).status, 200);
  EXPECT_EQ(setting("topic=orders", "retention.ms")["source"], "default");
  EXPECT_EQ(setting("broker=1", "http.listener")["value"], "0.0.0.0:9644");
}

TEST_F(ConsoleRoutes, APreviewChangesNothingAndAResetAppliesIt) {
  write(5);
  const std::string group = "a b/../&=%<c>";
  const std::string route = "group?id=a+b%2F..%2f%26%3D%%3Cc%3E";
  const Reply planned =
      post("reset/plan", {{"group", group}, {"topic", "orders"}, {"to", "offset"}, {"value", "2"}});
  ASSERT_EQ(planned.status, 200) << planned.text;
  EXPECT_EQ(get(route).status, 404);
  EXPECT_EQ(post("reset", planned.body()).status, 200);
  EXPECT_EQ(get(route).body()["lag"], 3);

  const json shift = post("reset/plan", {{"group", group}, {"to", "shift"}, {"value", -1}}).body();
  EXPECT_EQ(shift["changes"][0],
            (json{{"topic", "orders"}, {"partition", 0}, {"from", "2"}, {"to", "1"}}));
  EXPECT_EQ(get("groups").body()["groups"][0]["topics"][0]["lag"], 3);
}

TEST_F(ConsoleRoutes, OffsetsKeepAllTheirBits) {
  const json change{{"topic", "orders"}, {"partition", 0}, {"to", "9007199254740993"}};
  ASSERT_EQ(post("reset/plan", {{"group", "g"}, {"topic", "orders"}, {"to", "latest"}}).status,
            200);
  ASSERT_EQ(post("reset", {{"group", "g"}, {"changes", {change}}}).status, 200);
  EXPECT_EQ(get("group?id=g").body()["positions"][0]["committed"], "9007199254740993");
}

TEST_F(ConsoleRoutes, AGroupWithMembersIsNotReset) {
  bool has_joined = false;
  world.machine("member").boot([&](const Env& env) {
    const SettingValues config{{"bootstrap.servers", "node:9092"}, {"group.id", "busy"}};
    client::Consumer consumer{env, client::load_consumer_settings(config).value()};
    consumer.subscribe({"orders"}).value();
    while (consumer.poll(200ms)) has_joined = !consumer.assignment().empty();
  });
  ASSERT_TRUE(world.run_until([&] { return has_joined; }, 1min));
  EXPECT_EQ(get("group?id=busy").body()["members"][0]["partition_count"], 2);
  EXPECT_EQ(post("reset/plan", {{"group", "busy"}, {"to", "earliest"}}).status, 409);
  world.stop();
}

TEST_F(ConsoleRoutes, BadInputIsToldWhatIsWrong) {
  const auto search_error = [&](const std::string& name, const json& value) {
    const Reply reply = post("records/search", {{"topic", "orders"}, {name, value}});
    EXPECT_EQ(reply.status, 400) << name;
    return reply.error();
  };
  EXPECT_THAT(search_error("limit", 0), HasSubstr("from 1 to 500"));
  EXPECT_THAT(search_error("limit", 1.5), HasSubstr("whole number"));
  EXPECT_THAT(search_error("order", "sideways"), HasSubstr("newest, oldest"));
  EXPECT_THAT(search_error("from", {{"0", "9223372036854775808"}}), HasSubstr("whole number"));
  EXPECT_THAT(search_error("from", {{"first", 0}}), HasSubstr("number of a partition"));
  EXPECT_THAT(search_error("text", std::string(300, 'a')), HasSubstr("at most 256"));
  EXPECT_THAT(search_error("limt", 5), HasSubstr("limt"));
  EXPECT_THAT(post("records", {{"topic", "orders"}, {"key", {{"base64", "!"}}}}).error(),
              HasSubstr("valid base 64"));
  EXPECT_THAT(post("records", {{"topic", "orders"}, {"partition", 2}}).error(),
              HasSubstr("no partition 2"));
  EXPECT_THAT(get("topic").error(), HasSubstr("?name="));
  const std::string deep = std::string(50'000, '[') + std::string(50'000, ']');
  for (const std::string& body : {std::string{"{\"topic\": \"\xff\"}"}, std::string{"{"}, deep,
                                  "{\"topic\": " + deep + "}"}) {
    EXPECT_EQ(ask("POST", "/api/v1/records", body).status, 400);
  }
  EXPECT_EQ(get("topics").body()["topics"][0]["written"], "0");
}

TEST(ConsoleOfThree, ShowsABrokerThatIsDownAndReadsWhatIsLeft) {
  sim::Cluster cluster{
      {.brokers = 3, .config = {{"default.replication.factor", "1"}}, .rare_turns = false}};
  cluster.create_topic("orders", 3);
  for (std::int32_t index = 0; index < 3; ++index) cluster.produce("orders", "a", index);
  cluster.crash(cluster.leader_of("orders", 1), 10min);
  cluster.run([&](const Env& env) {
    const auto servers = client::load_admin_settings(cluster.client_config()).value();
    const http::Handler console = open(env, {open_entrance(servers.bootstrap_servers)});
    sleep_for(env, 30s);
    const json health = json::parse(console({"GET", "/api/v1/cluster"}).body);
    EXPECT_EQ(health["offline"], 1) << health;
    EXPECT_THAT(health["problems"].dump(), HasSubstr("is down"));

    const http::Request search{.method = "POST",
                               .path = "/api/v1/records/search",
                               .body = R"({"topic": "orders"})",
                               .content_type = "application/json"};
    const json findings = json::parse(console(search).body);
    EXPECT_EQ(texts_in(findings).size(), 2);
    EXPECT_EQ(findings["is_complete"], false);
    EXPECT_THAT(findings["faults"].dump(), HasSubstr("partition 1"));

    std::size_t refused = 0;
    Scope visitors{env};
    for (std::size_t i = 0; i < most_requests_at_once + 3; ++i) {
      visitors.spawn([&] { refused += console(search).status == 429 ? 1 : 0; });
    }
    visitors.join();
    EXPECT_EQ(refused, 3);
  });
}

}  // namespace
}  // namespace reprise::console
