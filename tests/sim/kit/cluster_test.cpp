#include <sstream>

#include "tests/sim/kit/programs.hpp"

namespace reprise::testkit {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Optional;
using testing::ThrowsMessage;

// Just after the fifth such answer, and so in the midst of the work.
Plan crashing_after(const std::string& api) {
  Plan plan = copying_plan();
  plan.feeds.front().rate = 50;
  plan.faults = {{.what = "crash",
                  .target = "app",
                  .lasts = 1s,
                  .options = {{"on.event", "response"},
                              {"on.api", api},
                              {"on.nth", "5"},
                              {"after", api == "OffsetCommit" ? "50ms" : "0ms"}}}};
  return plan;
}

TEST(Kit, AMatcherTellsTheStoryAndHowToReplayIt) {
  const Outcome copied = run(crashing_after("OffsetCommit"), copier(true));
  EXPECT_THAT(copied, delivers_at_most_once("in", "out"));
  EXPECT_THAT(copied, Not(delivers_at_least_once("in", "out")));
  EXPECT_THAT(copied.check("at-least-once", "in", "out"),
              Optional(AllOf(HasSubstr("unprocessed: after the fault at"), HasSubstr("app crashes"),
                             HasSubstr(R"(.what = "crash", .target = "app", .lasts = 1000ms)"))));
  EXPECT_THAT(copied.html_report(), HasSubstr("app crashes"));
}

TEST(Kit, WorkThatIsDoneAgainIsADuplicate) {
  Plan plan = crashing_after("OffsetCommit");
  plan.faults.front().options["after"] = "170ms";
  const Outcome copied = run(plan, copier(false));
  EXPECT_THAT(copied, delivers_at_least_once("in", "out"));
  EXPECT_THAT(copied.check("exactly-once", "in", "out"), Optional(HasSubstr("out repeats")));
}

TEST(Kit, ATopicThatDeletesRecordsCannotBeChecked) {
  Plan plan = copying_plan();
  plan.faults = {{.what = "trim", .at = 3s, .options = {{"topic", "out"}}}};
  EXPECT_THAT(run(plan, copier(false)).check("at-most-once", "in", "out"),
              Optional(HasSubstr("out cannot be checked")));
}

TEST(Kit, ADeliveryCallbackMayNotWaitHereEither) {
  const Cluster cluster{{.brokers = 1, .topics = {{"orders"}}}};
  Producer producer{cluster.context()};
  const auto flush = [&](const Delivery& /*delivery*/) {
    EXPECT_THROW(producer.flush(), std::logic_error);
  };
  EXPECT_EQ(producer.send({"orders"}, flush).value().offset, 0);
}

TEST(Kit, AMissingTopicFailsOnlyItsOwnRecords) {
  const Cluster cluster{{.brokers = 1, .topics = {{"orders"}}}};
  Producer producer{cluster.context(), {{"allow.auto.create.topics", "false"}}};
  const PendingDelivery astray = producer.send({"no-such-topic"});
  EXPECT_EQ(producer.send({"orders"}).wait().offset, 0);
  EXPECT_TRUE(astray.wait().error);
}

TEST(Kit, APlanGivesOneHistory) {
  Plan plan = crashing_after("EndTxn");
  const std::uint64_t hash = run(plan, transactional_copier).trace_hash();
  EXPECT_EQ(run(plan, transactional_copier).trace_hash(), hash);
  ++plan.seed;
  EXPECT_NE(run(plan, transactional_copier).trace_hash(), hash);
}

TEST(Kit, AnAppStartsOnlyOnceItsTopicsExist) {
  Plan plan{.topics = {{"in", 2}}, .settle = 0s, .duration = 3s};
  plan.faults = {{.what = "pause", .target = "all", .lasts = 1s}};
  std::vector<std::string> found;
  run(plan,
      [&](App& app) { found.push_back(Admin{app.context()}.create_topic({"in"}).error().name); });
  EXPECT_THAT(found, ElementsAre("TOPIC_ALREADY_EXISTS"));
}

TEST(Kit, AnAppThatNeverCatchesUpStalls) {
  Plan plan = copying_plan();
  plan.settle = 2s;
  plan.duration = 2s;
  const Outcome idled = run(plan, [](App& app) {
    app.context().sleep_for(1s);
    throw std::runtime_error{"no licence"};
  });
  EXPECT_THAT(idled.check(), Optional(AllOf(HasSubstr("group copiers has committed 0 of"),
                                            HasSubstr("app dies of an exception: no licence"))));
}

TEST(Kit, ClientsInTheBodyAdvanceTheWorld) {
  Cluster cluster{{.topics = {{"orders"}}, .duration = 1s}};
  Producer producer{cluster.context()};
  EXPECT_EQ(producer.send("orders", "key", "first").value().offset, 0);

  cluster.inflict({.what = "power-loss", .target = "leader:orders-0"});
  const auto before = cluster.context().steady_time();
  EXPECT_EQ(producer.send("orders", "key", "second").value().offset, 1);
  EXPECT_GT(cluster.context().steady_time() - before, 1s);
  cluster.heal();

  const Outcome ended = cluster.finish();
  EXPECT_EQ(ended.check(), std::nullopt);
  EXPECT_EQ(ended.faults(), 1);
  const auto has_value = [](const char* value) {
    return testing::Field(&ConsumerRecord::value, value);
  };
  EXPECT_THAT(ended.records("orders"), ElementsAre(has_value("first"), has_value("second")));
  EXPECT_THROW(producer.flush(), std::logic_error);
}

TEST(Kit, AClientMayOutliveItsCluster) {
  std::optional<Consumer> consumer;
  {
    const Cluster cluster{{.brokers = 1, .topics = {{"orders"}}}};
    consumer.emplace(cluster.context(), Properties{{"group.id", "late"}});
    consumer->subscribe({"orders"}).value();
    EXPECT_TRUE(consumer->poll(1s));
  }
  EXPECT_THROW(static_cast<void>(consumer->poll(1s)), std::logic_error);
}

TEST(Kit, ClosingFailsWhatTakesTooLong) {
  Cluster cluster{{.brokers = 1, .topics = {{"orders"}}}};
  Producer producer{cluster.context()};
  producer.send("orders", "key", "first").value();
  cluster.inflict({.what = "pause", .target = "all"});
  const PendingDelivery sent = producer.send("orders", "key", "second");
  const PendingDelivery unsent = producer.send("unheard-of", "key", "third");
  producer.close(1s);

  ASSERT_TRUE(sent.is_ready() && unsent.is_ready());
  EXPECT_TRUE(sent.wait().error && sent.wait().maybe_written);
  EXPECT_TRUE(unsent.wait().error && !unsent.wait().maybe_written);
}

TEST(Kit, RecordsThatWaitTogetherTimeOutTogether) {
  Cluster cluster{{.brokers = 1}};
  cluster.inflict({.what = "crash", .target = "all"});
  Producer producer{cluster.context(), {{"max.block.ms", "2000"}}};
  const auto before = cluster.context().steady_time();
  for (int number = 0; number < 100; ++number) producer.send("orders", number, number);
  EXPECT_TRUE(producer.send("orders", "last", "").wait().error);
  EXPECT_LT(cluster.context().steady_time() - before, 3s);
}

TEST(Kit, AProducerHoldsBoundedMemory) {
  Cluster cluster{{.brokers = 1, .topics = {{"orders"}}}};
  Producer producer{cluster.context(), {{"buffer.memory", "1000000"}}};
  producer.send("orders", "key", "first").value();
  cluster.inflict({.what = "pause", .target = "all", .lasts = 5s});
  const auto paused_at = cluster.context().steady_time();
  int taken = 0;
  for (; cluster.context().steady_time() - paused_at < 5s && taken < 100; ++taken) {
    producer.send("orders", taken, std::string(100'000, 'x'));
  }
  EXPECT_THAT(taken, AllOf(testing::Gt(10), testing::Lt(25)));
}

std::vector<std::optional<std::string>> found_after(const std::string& fault, std::uint64_t seed) {
  std::vector<std::optional<std::string>> found;
  const Plan plan{.seed = seed,
                  .brokers = 1,
                  .settle = 0s,
                  .duration = 2s,
                  .faults = {{fault, "app", 1s, 100ms}}};
  run(plan, [&](App& app) {
    Files& files = app.files();
    found = {files.read("synced").value(), files.read("unsynced").value()};
    files.write("new", "a").value();
    files.append("new", "b").value();
    files.rename("new", "synced").value();
    files.sync().value();
    files.write("unsynced", "c").value();
    while (app.is_running()) app.context().sleep_for(100ms);
  });
  return found;
}

TEST(Kit, FilesSurviveWhatRealOnesDo) {
  EXPECT_THAT(found_after("crash", 1), ElementsAre("ab", "c"));
  EXPECT_THAT(found_after("wipe", 1), ElementsAre(std::nullopt, std::nullopt));
  bool has_lost_any = false;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const auto found = found_after("power-loss", seed);
    EXPECT_EQ(found.at(0), "ab");
    has_lost_any = has_lost_any || found.at(1) != "c";
  }
  EXPECT_TRUE(has_lost_any);
}

TEST(Kit, WhatIsNoErrorOfTheProgramIsPassedOn) {
  struct Verdict {};
  EXPECT_THROW(run({.brokers = 1}, [](App& /*app*/) { throw Verdict{}; }), Verdict);
}

TEST(Kit, NamesWhatIsWrongWithAPlan) {
  const auto is_refused_for = [](const char* words) {
    return ThrowsMessage<std::invalid_argument>(HasSubstr(words));
  };
  EXPECT_THAT([] { run({.faults = {{"crush"}}}); }, is_refused_for("Plan::faults[0]: \"crush\""));
  EXPECT_THAT([] { run({.faults = {{"crash", "app"}}}); }, is_refused_for("the scenario has 0"));
  EXPECT_THAT([] { run({.config = {{"num.partition", "1"}}}); }, is_refused_for("num.partitions"));
  EXPECT_THAT([] { possible_faults({}, {"wipe"}); }, is_refused_for("wipe"));
}

TEST(Kit, PrintsAPlanAsCode) {
  std::ostringstream text;
  text << Plan{.seed = 7, .topics = {{"a\"b", 2}}, .faults = {{"reset", "app", 5ms}}};
  EXPECT_EQ(text.str(), R"({.seed = 7,
 .topics = {{.name = "a\"b", .partitions = 2}},
 .faults = {{.what = "reset", .target = "app", .at = 5ms}}})");
}

}  // namespace
}  // namespace reprise::testkit
