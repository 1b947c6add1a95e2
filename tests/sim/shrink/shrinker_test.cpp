#include "sim/shrink/shrinker.hpp"

#include <gmock/gmock.h>

#include "sim/shrink/plan_edits.hpp"
#include "sim/shrink/write_up.hpp"

namespace reprise::sim {
namespace {

using testing::HasSubstr;

// Only the lost answer matters.
constexpr const char* cluttered = R"(
version = 1
duration = "4s"
cluster = { brokers = 2, voters = 1, config = { "log.retention.check.interval.ms" = 1000 } }
topic = [{ name = "orders", partitions = 2 }, { name = "clicks" }]
producer = [{ topic = "clicks", rate = 2 }, { topic = "orders", rate = 5 }]
consumer = [{ topic = "orders" }]
fault = [
  { at = "0.5s", do = "clock-jump", target = "broker:2" },
  { at = "1s", do = "pause", target = "consumer:0", for = "1s" },
  { at = "1.5s", do = "slow-disk", target = "leader:clicks-0", for = "0.2s" },
  { at = "2.123s", do = "drop-response", target = "producer:1" },
  { at = "3s", do = "reset", target = "producer:0" },
]
)";

Scenario cluttered_scenario() {
  return read_scenario("cluttered", cluttered).value();
}

Safeguards forgetful() {
  return Safeguards{}.without(Safeguard::retry_not_recognised);
}

TEST(Shrinker, LeavesTheOneFaultThatMattersInAFileThatProvesIt) {
  const Shrunk shrunk = shrink({cluttered_scenario(), forgetful()}, {.most_seeds = 1}).value();
  EXPECT_EQ(size_of(shrunk.original), "5 faults, 2 nodes, 3 clients, 4s");
  EXPECT_THAT(size_of(shrunk.run.scenario.plan), testing::StartsWith("1 fault, 1 node, 1 client"));

  const WriteUp written = write_up(play_here, shrunk, {"A preface."});
  EXPECT_THAT(written.file, testing::StartsWith("# A preface.\n"));
  EXPECT_THAT(written.file, HasSubstr("# duplicate: record "));
  EXPECT_THAT(written.file, HasSubstr("# It strikes producer 0 at "));
  const Scenario saved = read_scenario("saved", written.file).value();
  EXPECT_EQ(saved.plan.faults.at(0).kind, FaultKind::drop_response);
  EXPECT_TRUE(saved.plan.config.empty());
  EXPECT_THAT(saved.proves.value_or(Proof{}).expect, testing::ElementsAre(AnomalyKind::duplicate));
  EXPECT_TRUE(play_run({saved}).passed());
  EXPECT_TRUE(play_run({saved, forgetful()}).shows(AnomalyKind::duplicate));
}

TEST(Shrinker, StopsWhenToldToWithTheBestSoFar) {
  int runs = 0;
  const auto may_go_on = [&](const Shrunk& /*best*/) { return ++runs < 2; };
  const Shrunk shrunk =
      shrink({cluttered_scenario(), forgetful()}, {.may_go_on = may_go_on}).value();
  EXPECT_EQ(runs, 2);
  EXPECT_TRUE(play_run(shrunk.run).shows(AnomalyKind::duplicate));
}

TEST(Shrinker, RefusesARunWithNoAnomaly) {
  const Result<Shrunk> shrunk = shrink({cluttered_scenario()});
  ASSERT_FALSE(shrunk);
  EXPECT_THAT(shrunk.error().message, HasSubstr("shows no anomaly under seed 1"));
}

// A stand-in for the simulator, in which one broker alone loses writes whatever the safeguards.
void play_with_lone_brokers_losing(const Programme& programme) {
  for (std::size_t index = 0; index < programme.runs; ++index) {
    const auto run = programme.run_at(index);
    const bool is_guarded = run.safeguards.guard_against(Safeguard::retry_not_recognised);
    Verdict verdict{.passed = is_guarded && run.scenario.plan.brokers > 1};
    if (!verdict.passed) verdict.anomalies = {AnomalyKind::lost_write};
    if (!programme.hear(index, verdict)) return;
  }
}

TEST(Shrinker, DoesNotSlipToAnotherCause) {
  const ShrinkOptions options{.player = play_with_lone_brokers_losing};
  const Plan plan = shrink({cluttered_scenario(), forgetful()}, options).value().run.scenario.plan;
  EXPECT_TRUE(plan.faults.empty());
  EXPECT_EQ(plan.brokers, 2);
}

TEST(PlanEdits, FaultsFollowTheirTargetsOrGoWithThem) {
  const Plan plan = without_topic(cluttered_scenario().plan, "clicks");
  ASSERT_EQ(plan.faults.size(), 3);
  EXPECT_EQ(plan.faults[2].kind, FaultKind::drop_response);
  EXPECT_EQ(plan.faults[2].target.number, 0);
  EXPECT_EQ(without_node(plan, 1).faults.at(0).target.number, 1);
  EXPECT_EQ(without_node(plan, 2).faults.size(), 2);
  EXPECT_EQ(ending_at(plan, std::chrono::seconds{1}).faults.size(), 1);
}

}  // namespace
}  // namespace reprise::sim
