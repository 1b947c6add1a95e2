#include <csignal>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>

#include "real/cli/sim_workers.hpp"
#include "tests/real/cli/program.hpp"

namespace reprise::cli {
namespace {

using testing::HasSubstr;

constexpr const char* lost_answer = R"(version = 1
duration = "1s"
topic = [{ name = "orders" }]
producer = [{ rate = 10 }]
fault = [{ at = "0.2s", do = "clock-jump" }, { at = "0.5s", do = "drop-response" }]
)";

class SimCommands : public testing::Test {
 protected:
  SimCommands() { write("tiny.toml", lost_answer); }

  process::Outcome sim(Words words) const {
    words.insert(words.begin(), "sim");
    return process::run(reprise_command(home, words));
  }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream{home.path() / name, std::ios::binary} << text;
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream{home.path() / name}.rdbuf();
    return text.str();
  }

  void expect_refused(const Words& words, const std::string& complaint) const {
    const process::Outcome refused = sim(words);
    EXPECT_EQ(refused.status, 2) << complaint;
    EXPECT_THAT(refused.err, HasSubstr(complaint));
    EXPECT_EQ(refused.out, "");
  }

  process::ScratchFolder home;
};

TEST_F(SimCommands, ASweepGoesOnAfterAFailureAndKeepsEach) {
  const process::Outcome sweep =
      sim({"run", "tiny.toml", "--seeds", "1..2", "--without", "retry-not-recognised", "--junit",
           "results.xml", "--out", "failures", "--trace", "first.jsonl", "--report", "first.html"});
  EXPECT_EQ(sweep.status, 1);
  EXPECT_THAT(sweep.out, HasSubstr("2 runs: 0 passed, 2 failed"));
  EXPECT_THAT(sweep.out, HasSubstr("no run reached "));
  EXPECT_THAT(sweep.out, HasSubstr("replay: reprise sim run tiny.toml --seed 2 --without retry-"));
  EXPECT_THAT(read("results.xml"), HasSubstr(R"(tests="2" failures="2")"));
  EXPECT_THAT(read("first.jsonl"), HasSubstr(R"("seed":1,)"));
  EXPECT_THAT(read("first.html"), HasSubstr(R"("kind":"duplicate")"));
  EXPECT_THAT(read("failures/tiny-2.txt"), HasSubstr("seed 2: duplicate"));
  EXPECT_THAT(read("failures/tiny-2.html"), HasSubstr(R"("seed":2,)"));
  EXPECT_THAT(sim({"run", "failures/tiny-2.toml"}).out, HasSubstr("seed 2: passed"));
}

TEST_F(SimCommands, TheShardsOfASweepPlayEachRunOnce) {
  const auto play = [&](const std::string& shard) {
    return sim({"run", "tiny.toml", "--seeds", "1..3", "--json", "--shard", shard}).out;
  };
  const std::string odd = play("1/2");
  const std::size_t first_line = odd.find('\n') + 1;
  EXPECT_EQ(odd.substr(0, first_line) + play("2/2") + odd.substr(first_line), play("1/1"));
  EXPECT_EQ(play("0/2"), play("2/2"));
}

TEST_F(SimCommands, ASweepWithNoTimeGivesEachScenarioOneSeed) {
  const process::Outcome sweep = sim({"run", "tiny.toml", "tiny.toml", "--for", "0s"});
  EXPECT_EQ(sweep.status, 0);
  EXPECT_THAT(sweep.out, HasSubstr("2 runs: 2 passed"));
}

TEST_F(SimCommands, ShrinkWritesAFileThatFailsTheSameWay) {
  const process::Outcome shrunk =
      sim({"shrink", "tiny.toml", "--without", "retry-not-recognised", "-o", "a b.toml"});
  EXPECT_EQ(shrunk.status, 0);
  EXPECT_THAT(shrunk.out, HasSubstr("\nto   1 fault, 1 node, 1 client, 1s\n"));
  EXPECT_THAT(shrunk.out, HasSubstr("replay: reprise sim run 'a b.toml' --seed "));
  EXPECT_THAT(sim({"run", "a b.toml", "--without", "retry-not-recognised"}).out,
              HasSubstr(": duplicate: "));
}

TEST_F(SimCommands, ShrinkLeavesItsOutputAloneIfTheRunPasses) {
  write("kept.toml", "mine");
  const process::Outcome shrunk = sim({"shrink", "tiny.toml", "-o", "kept.toml"});
  EXPECT_EQ(shrunk.status, 1);
  EXPECT_THAT(shrunk.err, HasSubstr("nothing to shrink"));
  EXPECT_EQ(read("kept.toml"), "mine");
}

TEST_F(SimCommands, BadFlagsAreRefusedBeforeAnyRun) {
  write("producer.properties", "\nacks=most\n");
  expect_refused({"run", "tiny.toml", "--shard", "3/2"}, "--shard cannot be");
  expect_refused({"run", "tiny.toml", "--report", "nowhere/run.html"}, "cannot write");
  expect_refused({"run", "tiny.toml", "--out", "tiny.toml"}, "cannot write");
  expect_refused({"shrink", "tiny.toml", "-o", "."}, "cannot write");
  expect_refused({"check", "--client", "go"}, "java or librdkafka");
  expect_refused({"check", "--runs", "0"}, "--runs cannot be");
  expect_refused({"check", "--topic", "missing.properties"}, "missing.properties");
  expect_refused({"check", "--producer", "producer.properties"}, "producer.properties:2");
  EXPECT_FALSE(exists(home.path() / "reprise-check"));
}

TEST_F(SimCommands, ABadScenarioIsRefusedWithItsLineAndTheNearestWord) {
  write("bad.toml",
        "\xef\xbb\xbfversion = 1\r\n[[topic]]\r\nname = \"a\"\r\n"
        "[[fault]]\r\nat = \"1s\"\r\ndo = \"crsh\"\r\n");
  expect_refused({"run", "bad.toml"}, "bad.toml:6");
  expect_refused({"run", "bad.toml"}, "crash");
}

TEST(ForkedPlayer, ARunWhoseProcessDiesFailsAndTheOthersGoOn) {
  const auto run_at = [](std::size_t index) {
    sim::Run run{sim::read_scenario("tiny", lost_answer).value()};
    if (index == 1) run.log = [](const sim::LogLine& /*line*/) { std::raise(SIGKILL); };
    return run;
  };
  std::vector<bool> passed;
  const auto hear = [&](std::size_t index, const sim::Verdict& verdict) {
    EXPECT_EQ(verdict.shows(sim::AnomalyKind::assertion), index == 1);
    passed.push_back(verdict.passed);
    return true;
  };
  forked_player(2)({4, run_at, hear});
  EXPECT_THAT(passed, testing::ElementsAre(true, false, true, true));
}

}  // namespace
}  // namespace reprise::cli
