#include "sim/scenario/chaos.hpp"

#include <set>

#include <gmock/gmock.h>

namespace reprise::sim {
namespace {

using testing::ElementsAre;

std::vector<Plan> plans_drawn(std::uint64_t count, const std::vector<std::string>& overrides = {}) {
  const Scenario chaos = read_scenario("chaos", find_built_in("chaos")->text, overrides).value();
  std::vector<Plan> plans;
  for (std::uint64_t seed = 1; seed <= count; ++seed) plans.push_back(expand(chaos, seed).plan);
  return plans;
}

TEST(ChaosExpansion, LeavesGivenSettingsAlone) {
  for (const Plan& plan : plans_drawn(
           30, {"cluster.brokers=4", "cluster.config.log.roll.hours=1",
                "cluster.config.log.journal.bytes=777", "topic.config.min.insync.replicas=2",
                "producer.config.request.timeout.ms=50000"})) {
    EXPECT_EQ(plan.nodes(), 4);
    EXPECT_EQ(plan.config.at("log.journal.bytes"), "777");
    EXPECT_FALSE(plan.config.contains("log.roll.ms"));
    EXPECT_EQ(plan.topics[0].config.at("min.insync.replicas"), "2");
    EXPECT_EQ(plan.producers[0].config.at("request.timeout.ms"), "50000");
    for (const Fault& fault : plan.faults) {
      EXPECT_FALSE(fault.config.contains("segment.ms"));
      EXPECT_FALSE(fault.config.contains("min.insync.replicas"));
    }
  }
}

TEST(ChaosExpansion, DrawsEveryFaultShapeAndCodec) {
  std::set<FaultKind> kinds;
  std::set<std::string> codecs;
  std::set<std::int64_t> brokers;
  std::set<std::int64_t> controllers;
  std::set<std::string> caching;
  for (Plan& plan : plans_drawn(100)) {
    for (const Fault& fault : plan.faults) kinds.insert(fault.kind);
    codecs.insert(plan.producers[0].config.at("compression.type"));
    brokers.insert(plan.brokers);
    controllers.insert(plan.controllers);
    caching.insert(plan.config["log.write.caching"]);
  }
  EXPECT_EQ(kinds.size(), fault_names.size());
  EXPECT_EQ(codecs.size(), 5U);
  EXPECT_THAT(brokers, ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(controllers, ElementsAre(0, 1, 3));
  EXPECT_THAT(caching, testing::IsSupersetOf({"false", "true"}));
}

TEST(ChaosExpansion, DrawsLoginsForSomeRuns) {
  std::set<std::string> mechanisms;
  for (Plan& plan : plans_drawn(150)) mechanisms.insert(plan.config["sasl.enabled.mechanisms"]);
  EXPECT_THAT(mechanisms, testing::IsSupersetOf({"", "PLAIN", "SCRAM-SHA-256"}));
}

TEST(ChaosExpansion, DrawsEveryProtocolAndSparesOnlyTheOldTransactions) {
  std::set<std::string> protocols;
  std::set<std::string> generations;
  for (Plan& plan : plans_drawn(40, {"chaos.optional=[]"})) {
    auto& [input, output] = plan.pipelines.at(0);
    protocols.insert(input.config["group.protocol"] + " " +
                     input.config["partition.assignment.strategy"]);
    const std::string generation = output.config["transaction.version.max"];
    generations.insert(generation);
    const bool is_exposed =
        generation == "1" && output.config["transaction.fence.strays"] != "true";
    EXPECT_EQ(output.late_requests.value_or(true), !is_exposed);
  }
  EXPECT_THAT(protocols, ElementsAre("classic cooperative-sticky", "classic range", "consumer "));
  EXPECT_THAT(generations, ElementsAre("1", "2"));
}

TEST(ChaosExpansion, LeavesOutOptionalTopicsWithTheirClients) {
  std::set<std::size_t> topic_counts;
  for (const Plan& plan : plans_drawn(100)) {
    topic_counts.insert(plan.topics.size());
    EXPECT_EQ(plan.topics.front().name, "orders");
    for (const ProducerPlan* producer : all_producers(plan)) {
      EXPECT_EQ(std::ranges::count(plan.topics, producer->topic, &TopicPlan::name), 1);
    }
  }
  EXPECT_THAT(topic_counts, ElementsAre(1, 2, 3, 4, 5));
}

TEST(ChaosExpansion, RecreatesNoTopicThatIsWrittenByNameAlone) {
  int recreations = 0;
  for (const Plan& plan : plans_drawn(30, {"chaos.faults=recreate-topic"})) {
    for (const Fault& fault : plan.faults) {
      ++recreations;
      for (const ProducerPlan* producer : all_producers(plan)) {
        EXPECT_FALSE(producer->topic == fault.topic && uses_old_transactions(*producer));
      }
    }
  }
  EXPECT_GT(recreations, 0);
}

TEST(ChaosExpansion, WhatItDrawsReadsBackAsItIs) {
  const Scenario chaos = read_scenario("chaos", find_built_in("chaos")->text).value();
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    const std::string text = write_scenario(expand(chaos, seed));
    const Result<Scenario> again = read_scenario("expanded", text);
    ASSERT_TRUE(again.ok()) << again.error().message << '\n' << text;
    EXPECT_EQ(write_scenario(*again), text);
  }
}

TEST(ChaosExpansion, FaultsThatNeedCopiesAreGivenThem) {
  for (const Plan& plan : plans_drawn(20, {"chaos.faults=wipe"})) {
    EXPECT_TRUE(keeps_two_copies(plan));
    EXPECT_FALSE(plan.faults.empty());
    for (const Fault& fault : plan.faults) EXPECT_TRUE(fault.guarded);
  }
}

}  // namespace
}  // namespace reprise::sim
