#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "sim/report/branches.hpp"
#include "sim/report/html_report.hpp"
#include "sim/report/junit.hpp"
#include "sim/report/trace.hpp"

namespace reprise::sim {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* hostile_text = "</script><b>&\"/* the scripts */";

Run losing_run() {
  const std::vector<std::string> overrides{"expect=[]", "producer.rate=5"};
  Run run{read_scenario("weak-acks", find_built_in("weak-acks")->text, overrides).value()};
  run.scenario.description = hostile_text;
  return run;
}

std::vector<nlohmann::json> lines_in(const std::string& trace) {
  std::vector<nlohmann::json> lines;
  for (std::size_t start = 0; start < trace.size(); start = trace.find('\n', start) + 1) {
    lines.push_back(nlohmann::json::parse(trace.substr(start, trace.find('\n', start) - start)));
  }
  return lines;
}

TEST(Trace, OpensWithTheRunAndGoesOnInTheOrderOfTime) {
  const Recording recording = record_run(play_here, losing_run(), "the command");
  const std::vector<nlohmann::json> lines = lines_in(recording.trace);
  EXPECT_EQ(lines.at(0)["type"], "run");
  EXPECT_EQ(lines.at(0)["replay"], "the command");
  EXPECT_EQ(lines.at(0)["description"], hostile_text);
  EXPECT_THAT(recording.story, HasSubstr("lost-write"));

  std::set<std::string> types;
  double latest = 0;
  for (const nlohmann::json& line : lines) {
    types.insert(line["type"].get<std::string>());
    EXPECT_GE(line["t"].get<double>(), latest);
    latest = line["t"].get<double>();
  }
  EXPECT_THAT(types, testing::IsSupersetOf({"acknowledged", "anomaly", "appended", "committed",
                                            "cut", "event", "fault", "leads", "log", "partition",
                                            "read-back", "sent", "synced"}));
}

TEST(Trace, IsTheSameEachTime) {
  EXPECT_EQ(record_run(play_here, losing_run(), "").trace,
            record_run(play_here, losing_run(), "").trace);
}

TEST(Page, HoldsAllThatItNeedsAndNoMarkupFromTheTrace) {
  const std::string page = html_report_of(nlohmann::json{{"description", hostile_text}}.dump());
  EXPECT_THAT(page, HasSubstr(R"(\u003c/script>\u003cb>&\"/* the scripts */)"));
  EXPECT_THAT(page, HasSubstr("function lifeOf("));
  EXPECT_THAT(page, HasSubstr("color-scheme"));
  EXPECT_THAT(page, Not(HasSubstr("<b>")));
  EXPECT_THAT(page, Not(HasSubstr("\nimport ")));
  EXPECT_THAT(page, Not(HasSubstr(" src=")));
}

TEST(Junit, AFailureCarriesItsReplayCommandAndTextStaysText) {
  const RunResult failed{.scenario = "<a>&\"b\x01", .seed = 7, .unmet = {"saw <none>"}};
  const std::string cases = junit_case(failed, "replay it", std::chrono::milliseconds{1500}) +
                            junit_case({.scenario = "fine", .seed = 8}, "unsaid", {});
  const std::string document = junit_document({.runs = 2, .failures = 1, .cases = cases});
  EXPECT_THAT(document, HasSubstr(R"(tests="2" failures="1")"));
  EXPECT_THAT(document, HasSubstr("&#60;a&#62;&#38;&#34;b"));
  EXPECT_THAT(document, HasSubstr("saw &#60;none&#62;"));
  EXPECT_THAT(document, HasSubstr("replay it"));
  EXPECT_THAT(document, Not(HasSubstr("unsaid")));
  EXPECT_THAT(document, Not(HasSubstr("\x01")));
}

TEST(Branches, ThoseThatNoRunReachedAreListed) {
  std::set<std::string> reached(named_branches().begin(), named_branches().end());
  EXPECT_EQ(tell_unreached(reached), "");
  reached.erase("a transaction times out");
  EXPECT_THAT(tell_unreached(reached), testing::StartsWith("no run reached 1 of the "));
  EXPECT_THAT(tell_unreached(reached), testing::EndsWith(":\n  a transaction times out\n"));
}

TEST(Branches, ARunReachesOnlyNamedOnes) {
  const Verdict verdict = play_one(play_here, losing_run());
  EXPECT_FALSE(verdict.branches.empty());
  for (const std::string& branch : verdict.branches) {
    EXPECT_THAT(named_branches(), testing::Contains(branch));
  }
}

TEST(Rerun, ARunThatGoesAnotherWayTheSecondTimeFails) {
  RunResult result{.trace_hash = 1};
  compare_with_rerun(result, {.trace_hash = 1});
  EXPECT_TRUE(result.passed());
  compare_with_rerun(result, {.trace_hash = 2});
  EXPECT_FALSE(result.passed());
  EXPECT_THAT(result.unmet, testing::ElementsAre(HasSubstr("cannot be replayed")));
}

}  // namespace
}  // namespace reprise::sim
