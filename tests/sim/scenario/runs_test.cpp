#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/report/json_report.hpp"
#include "sim/report/text_report.hpp"
#include "sim/scenario/runner.hpp"

namespace reprise::sim {
namespace {

using testing::HasSubstr;

#ifdef REPRISE_SANITIZE
constexpr bool is_slow_build = true;
constexpr int chaos_shards = 4;
constexpr std::uint64_t chaos_seeds_a_shard = 1;
constexpr std::uint64_t story_seeds = 1;
#else
constexpr bool is_slow_build = false;
constexpr int chaos_shards = 6;
constexpr std::uint64_t chaos_seeds_a_shard = 50;
constexpr std::uint64_t story_seeds = 5;
#endif

Scenario built_in(std::string_view name, const std::vector<std::string>& overrides = {}) {
  return read_scenario(name, find_built_in(name)->text, overrides).value();
}

std::string story_of(const RunResult& result) {
  return report_as_text(result,
                        fmt::format("reprise sim run {} --seed {}", result.scenario, result.seed));
}

class ChaosSweep : public testing::TestWithParam<int> {};

TEST_P(ChaosSweep, BreaksNoGuarantee) {
  const Scenario chaos = built_in("chaos");
  const std::uint64_t first = 1 + static_cast<std::uint64_t>(GetParam()) * chaos_seeds_a_shard;
  std::uint64_t searching_runs = 0;
  for (std::uint64_t seed = first; seed < first + chaos_seeds_a_shard; ++seed) {
    const RunResult result = run_scenario(chaos, {.seed = seed});
    ASSERT_TRUE(result.passed()) << story_of(result);
    if (result.faults >= 5 && result.acknowledged >= 500) ++searching_runs;
  }
  EXPECT_GE(searching_runs, chaos_seeds_a_shard / 2);
}

INSTANTIATE_TEST_SUITE_P(Shards, ChaosSweep, testing::Range(0, chaos_shards));

// Under the sanitizers a run takes many seconds. Those in which objects come and go gain the most.
bool is_worth_sanitizing(std::string_view name) {
  return name == "damaged-replica" || name == "failed-disk" || name == "replaced-disks" ||
         name == "scale-out" || name == "single-broker-crash" || name == "exactly-once" ||
         name == "compaction";
}

std::vector<std::string> story_names() {
  std::vector<std::string> names;
  for (const auto& [name, text] : built_in_scenarios()) {
    if (name != "chaos" && (!is_slow_build || is_worth_sanitizing(name))) names.emplace_back(name);
  }
  return names;
}

class BuiltInStory : public testing::TestWithParam<std::string> {};

TEST_P(BuiltInStory, PassesAndProvesWhatItClaims) {
  const Scenario scenario = built_in(GetParam());
  for (std::uint64_t seed = 1; seed <= story_seeds; ++seed) {
    const RunResult result = run_scenario(scenario, {.seed = seed});
    EXPECT_TRUE(result.passed()) << story_of(result);
    if (!scenario.cure.empty()) {
      const RunResult cured =
          run_scenario(built_in(GetParam(), overrides_to_cure(scenario)), {.seed = seed});
      EXPECT_TRUE(cured.passed()) << story_of(cured);
    }
    if (!scenario.proves) continue;

    Safeguards fewer;
    for (const Safeguard safeguard : scenario.proves->without) fewer = fewer.without(safeguard);
    const RunResult unguarded = run_scenario(scenario, {.seed = seed, .safeguards = fewer});
    for (const AnomalyKind kind : scenario.proves->expect) {
      EXPECT_TRUE(unguarded.shows(kind)) << story_of(unguarded);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, BuiltInStory, testing::ValuesIn(story_names()), [](const auto& test) {
  std::string name = test.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST(Library, HasAScenarioNamedForEachSafeguardThatProvesIt) {
  for (const auto& [safeguard, name, rule] : all_safeguards) {
    ASSERT_NE(find_built_in(name), nullptr) << name;
    const std::optional<Proof> proof = built_in(name).proves;
    EXPECT_THAT(proof.value_or(Proof{}).without, testing::Contains(safeguard)) << name;
  }
}

TEST(Library, HasACureForEachAnomalyThatItExpects) {
  int cures = 0;
  for (const auto& [name, text] : built_in_scenarios()) {
    const Scenario scenario = built_in(name);
    EXPECT_EQ(scenario.cure.empty(), scenario.expect.empty()) << name;
    if (!scenario.cure.empty()) ++cures;
  }
  EXPECT_GE(cures, 10);
}

TEST(Determinism, ASeedHasOneHistoryWhetherLoggedExpandedOrNeither) {
  const Scenario chaos = built_in("chaos", {"duration=3s"});
  std::set<std::uint64_t> hashes;
  for (std::uint64_t seed = 1; seed <= story_seeds + 1; ++seed) {
    const std::uint64_t hash = run_scenario(chaos, {.seed = seed}).trace_hash;
    EXPECT_TRUE(hashes.insert(hash).second);

    int lines = 0;
    const auto count_line = [&](const LogLine& /*line*/) { ++lines; };
    EXPECT_EQ(run_scenario(chaos, {.seed = seed, .log = count_line}).trace_hash, hash);
    EXPECT_GT(lines, 0);

    const Scenario expanded = read_scenario("x", write_scenario(expand(chaos, seed))).value();
    EXPECT_EQ(run_scenario(expanded, {.seed = expanded.seed}).trace_hash, hash);
  }
}

TEST(Verdict, ChaosSparesCachedWrites) {
  const Scenario chaos =
      built_in("chaos", {"duration=6s", "cluster.brokers=1", R"(chaos.faults=["power-loss"])",
                         "topic.config.write.caching=true"});
  const RunResult result = run_scenario(chaos, {});
  EXPECT_TRUE(result.findings.empty()) << story_of(result);
}

TEST(Verdict, AFaultOfTheScenariosOwnSparesNothing) {
  const RunResult result = run_scenario(built_in("power-cut-no-fsync", {"expect=[]"}), {});
  EXPECT_FALSE(result.passed());
  EXPECT_THAT(story_of(result), HasSubstr("power-cut-no-fsync, seed 1: lost-write: "));
  EXPECT_THAT(story_of(result), HasSubstr("s  broker 1 loses power\n"));
  EXPECT_THAT(
      story_of(result),
      testing::EndsWith("replay: reprise sim run power-cut-no-fsync --seed 1 --report run.html\n"));
  EXPECT_THAT(report_as_json(result, ""), HasSubstr(R"("passed":false)"));
  EXPECT_THAT(report_as_json(result, ""), HasSubstr(R"({"kind":"lost-write","count":)"));
}

TEST(Story, TellsOfFencingElectionsAndTruncation) {
  const Scenario scenario = built_in("split-brain", {"producer.rate=5"});
  const std::string story =
      fmt::to_string(fmt::join(lines_of(run_scenario(scenario, {}).history.events), "\n"));
  std::size_t place = 0;
  for (const char* words : {"the quorum elects broker", "and producer 0 are cut off",
                            "the controller fences broker", "leader of orders-0, epoch",
                            "truncates offsets", "the ISR of orders-0 grows to brokers 1, 2, 3"}) {
    place = story.find(words, place);
    ASSERT_NE(place, std::string::npos) << words << '\n' << story;
  }
}

TEST(Verdict, AnExpectedAnomalyMustOccur) {
  const RunResult cured =
      run_scenario(built_in("blind-retry", {"producer.config.enable.idempotence=true"}), {});
  EXPECT_TRUE(cured.findings.empty());
  EXPECT_FALSE(cured.passed());
  EXPECT_THAT(story_of(cured), HasSubstr("expected duplicate, and saw none"));
}

TEST(Verdict, ALateEndTxnHarmsOnlyTheOldProtocol) {
  const RunResult cured = run_scenario(
      built_in("old-transactions", {"producer.config.transaction.version.max=2", "expect=[]"}), {});
  EXPECT_TRUE(cured.passed()) << story_of(cured);
}

// Its only member asks for a session that the coordinator refuses.
TEST(Verdict, AGroupThatNeverCatchesUpIsAStall) {
  const RunResult stuck = run_scenario(
      built_in("latest-on-new-partition", {"consumer.config.session.timeout.ms=5000"}), {});
  ASSERT_TRUE(stuck.shows(AnomalyKind::stall)) << story_of(stuck);
  EXPECT_THAT(story_of(stuck), HasSubstr("group billing is stuck at offset 0 of orders-0"));
}

TEST(Verdict, ARunWhoseFaultsNeverFiredDoesNotPass) {
  const RunResult idle = run_scenario(built_in("retry-not-recognised", {"fault.on.nth=99999"}), {});
  EXPECT_THAT(idle.unmet, testing::ElementsAre("no fault ever fired"));
}

}  // namespace
}  // namespace reprise::sim
