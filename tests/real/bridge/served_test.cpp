// `reprise sim serve`, as its users meet it.
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/process/child.hpp"

namespace reprise {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view copying = R"(version = 1
duration = "2s"
cluster.brokers = 3
topic = [{ name = "in" }, { name = "out" }]
producer = [{ topic = "in", rate = 20 }]
check = [{ kind = "at-least-once", from = "in", to = "out", by = "header:trace" }]
app = { group = "copiers", restart = true, session_timeout = "300ms", settle = "90s" }
)";

class SimServe : public testing::Test {
 protected:
  process::Command serve(const Words& words) const {
    Words all{REPRISE_PROGRAM, "sim", "serve"};
    all.insert(all.end(), words.begin(), words.end());
    return {all, home.path()};
  }

  void start(Words words) {
    words.insert(words.begin(), {"--port", "0"});
    endpoints = Json::parse(served.emplace(serve(words)).wait_for_first_line());
  }

  void start_copying(const Words& command) {
    process::write_file(home.path() / "copy.toml", copying);
    Words words{"copy.toml", "--repeats", "0", "--junit", "results.xml", "--"};
    words.insert(words.end(), command.begin(), command.end());
    start(words);
  }

  Json call(const std::string& route, const Words& more = {}) const {
    Words words{"curl", "--silent", "--noproxy", "*"};
    words.push_back(endpoints["http"].get<std::string>() + "/api/v1/sim/" + route);
    words.insert(words.end(), more.begin(), more.end());
    return Json::parse(process::run({words}).out);
  }
  Json inflict(const std::string& fault) const { return call("faults", {"--data", fault}); }

  process::Outcome kcat(const Words& more) const {
    Words words{"kcat", "-m", "60", "-b", endpoints["bootstrap_servers"]};
    words.insert(words.end(), more.begin(), more.end());
    return process::run({words, home.path()});
  }

  static bool comes_true(const std::function<bool()>& holds) {
    for (int tries = 0; tries < 6000 && !holds(); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds{20});
    }
    return holds();
  }

  // The program writes a process id into the file.
  std::string await_id_in(const char* name) const {
    const auto read = [&] { return process::read_file(home.path() / name); };
    EXPECT_TRUE(comes_true([&] { return read().ends_with('\n'); }));
    return read().substr(0, read().find('\n'));
  }

  // 'S' for asleep, 'T' for stopped, and 0 for gone.
  static char state_of(const std::string& id) {
    std::string word;
    char state = 0;
    std::ifstream{"/proc/" + id + "/stat"} >> word >> word >> state;
    return state;
  }

  process::ScratchFolder home;
  std::optional<process::Child> served;
  Json endpoints;
};

TEST_F(SimServe, AnUnmodifiedClientMeetsTheFaultsThatATestAsksFor) {
  start({});
  process::write_file(home.path() / "record", "once");
  const Words produce{"-P", "-t", "orders", "-X", "enable.idempotence=false", "record"};
  EXPECT_EQ(kcat(produce).status, 0);
  EXPECT_EQ(inflict(R"({"do": "drop-response", "api": "Produce"})")["faults"].size(), 1);
  EXPECT_EQ(kcat(produce).status, 0);

  const int leader = call("state")["partitions"]["orders-0"]["leader"];
  const Json struck = inflict(R"({"do": "crash", "target": "leader:orders-0"})");
  EXPECT_EQ(struck["nodes"][leader - 1]["state"], "down");
  EXPECT_EQ(kcat({"-C", "-t", "orders", "-c", "3"}).out, "once\nonce\nonce\n");
  EXPECT_EQ(call("heal", {"--data", ""})["nodes"][leader - 1]["state"], "running");
  EXPECT_TRUE(comes_true([&] { return call("state")["is_whole"].get<bool>(); }));

  const process::Outcome ended = served->stop_with(SIGTERM);
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_THAT(ended.out, AllOf(HasSubstr("crashes"), HasSubstr("2 faults")));
}

TEST_F(SimServe, RefusesBadRequestsAndGoesOn) {
  start({});
  const auto refusal_of = [&](const std::string& fault) {
    return inflict(fault).value("error", "");
  };
  EXPECT_THAT(refusal_of(R"({"do": "crush"})"), HasSubstr("did you mean"));
  EXPECT_THAT(refusal_of(R"({"do": "crash", "target": "broker:9"})"), HasSubstr("broker:9"));
  EXPECT_THAT(refusal_of(R"({"do": "trim"})"), HasSubstr("no topic"));
  EXPECT_THAT(refusal_of(R"({"do": "disk-full", "target": "app"})"), HasSubstr("own disk"));
  EXPECT_THAT(refusal_of(R"({"do": "crash", "with": [[[[[[1]]]]]]})"), HasSubstr("so deep"));
  EXPECT_THAT(refusal_of("do = crash"), HasSubstr("JSON object"));
  EXPECT_EQ(call("heal")["error"], "use POST");
  EXPECT_TRUE(call("state", {"-H", "Origin: http://example.test"}).contains("error"));
  EXPECT_TRUE(call("state", {"-H", "Host: example.test"}).contains("error"));
  EXPECT_TRUE(call("state")["faults"].empty());
}

TEST_F(SimServe, PassesAProgramThatKeepsItsPromise) {
  start_copying({REPRISE_COPIER});
  const process::Outcome ended = served->wait();
  EXPECT_EQ(ended.status, 0) << ended.out;
  EXPECT_THAT(ended.out, HasSubstr("copy.toml, seed 1: passed"));
  EXPECT_FALSE(std::filesystem::exists(home.path() / "reprise-failures"));
}

// It can catch up only if its first life is put out of the group long before its session ends.
TEST_F(SimServe, NamesWhatAProgramLosesAndKeepsTheEvidence) {
  start_copying(
      {"sh", "-c", "until [ -e armed ]; do sleep 0.05; done; exec \"$0\" lived", REPRISE_COPIER});
  // Healing would drop a fault that still waits, however slow this machine is.
  ASSERT_TRUE(comes_true([&] { return call("state")["t"] > 2.0; }));
  inflict(R"({"do": "crash", "target": "app", "for": "100ms",
              "on": {"event": "response", "api": "OffsetCommit"}})");
  process::write_file(home.path() / "armed", "");

  const process::Outcome ended = served->wait();
  const auto names_the_loss =
      AllOf(HasSubstr("(crash: app), out lacks the"), testing::ContainsRegex("header.*0"));
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.out, AllOf(names_the_loss, HasSubstr("a seed repeats the faults")));
  for (const char* file :
       {"results.xml", "reprise-failures/copy-1.html", "reprise-failures/copy-1.jsonl"}) {
    EXPECT_THAT(process::read_file(home.path() / file), HasSubstr("(crash: app), out lacks the"));
  }
}

TEST_F(SimServe, FaultsFreezeKillAndRestartAllOfTheProgram) {
  start({"--", "sh", "-c", "setsid sleep 600 & echo $! >stray; echo $$ >id; exec sleep 600"});
  const std::string id = await_id_in("id");
  const std::string stray = await_id_in("stray");
  inflict(R"({"do": "pause", "target": "app"})");
  EXPECT_TRUE(comes_true([&] { return state_of(id) == 'T'; }));
  call("heal", {"--data", ""});
  EXPECT_TRUE(comes_true([&] { return state_of(id) == 'S'; }));

  inflict(R"({"do": "crash", "target": "app"})");
  EXPECT_TRUE(comes_true([&] { return state_of(id) == 0 && state_of(stray) == 0; }));
  std::filesystem::remove(home.path() / "id");
  call("heal", {"--data", ""});
  const std::string next = await_id_in("id");
  const std::string next_stray = await_id_in("stray");

  served->stop_with(SIGKILL);
  EXPECT_TRUE(comes_true([&] { return state_of(next) == 0 && state_of(next_stray) == 0; }));
}

TEST_F(SimServe, AWrappedProgramGetsTimeToStop) {
  process::write_file(home.path() / "inner.sh", R"(trap 'sleep 0.3; echo $$ >flushed; exit' TERM
echo $$ >id; while true; do sleep 0.05; done)");
  start({"--", "sh", "-c", "sh inner.sh; true"});
  const std::string id = await_id_in("id");
  inflict(R"({"do": "stop", "target": "app"})");
  EXPECT_EQ(await_id_in("flushed"), id);
}

TEST_F(SimServe, AProgramThatFailsAsItStopsHasFailed) {
  start({"--", "sh", "-c", "trap 'exit 3' TERM; echo $$ >id; while true; do sleep 0.05; done"});
  await_id_in("id");
  process::run({{"curl", "--noproxy", "*", "--data", R"({"do": "stop", "target": "app"})",
                 endpoints["http"].get<std::string>() + "/api/v1/sim/faults"}});
  EXPECT_THAT(served->wait().out, HasSubstr("the program exited with status 3"));
}

TEST_F(SimServe, AProgramThatComesAfterTheFaultsHasNotPassed) {
  const std::string late =
      "until [ -e go ]; do sleep 0.05; done; kcat -L -b $KAFKA_BOOTSTRAP_SERVERS";
  start({"--", "sh", "-c", late});
  const double struck_at = inflict(R"({"do": "reset"})")["t"];
  ASSERT_TRUE(comes_true([&] { return call("state")["t"] > struck_at; }));
  process::write_file(home.path() / "go", "");
  EXPECT_THAT(served->wait().out, HasSubstr("the faults were over before the program connected"));
}

TEST_F(SimServe, WithoutRestartTheProgramsStatusDecides) {
  const auto outcome_of = [&](const std::string& script) {
    return process::run(serve({"--json", "--", "sh", "-c", script}));
  };
  const std::string connect = "kcat -L -m 60 -b $KAFKA_BOOTSTRAP_SERVERS";
  const process::Outcome fine = outcome_of(connect);
  EXPECT_EQ(fine.status, 0) << fine.out;
  EXPECT_EQ(std::ranges::count(fine.out, '\n'), 2);
  EXPECT_THAT(fine.err, HasSubstr("3 brokers"));

  const process::Outcome failed = outcome_of(connect + "; exit 7");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.out, HasSubstr("the program exited with status 7"));
  const process::Outcome absent = outcome_of("true");
  EXPECT_EQ(absent.status, 1);
  EXPECT_THAT(absent.out, HasSubstr("never connected"));
}

TEST_F(SimServe, SaysHowOftenASeedFailsAgain) {
  process::write_file(home.path() / "copy.toml", copying);
  const process::Outcome ended =
      process::run(serve({"copy.toml", "--seeds", "4..5", "--jobs", "2", "--repeats", "2", "--set",
                          "app.settle=0s", "--", "true"}));
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.out, AllOf(HasSubstr("the app does not catch up"), HasSubstr("out is empty"),
                               HasSubstr("seed 4 failed again in 2 of 2 further runs"),
                               HasSubstr("2 runs: 0 passed, 2 failed")));
  const process::Outcome again =
      process::run(serve({"reprise-failures/copy-5.toml", "--repeats", "0", "--", "true"}));
  EXPECT_THAT(again.out, HasSubstr("seed 5: stall"));
}

TEST_F(SimServe, ExplainsBadUsage) {
  process::write_file(home.path() / "copy.toml", copying);
  const auto complaint_about = [&](const Words& words) {
    const process::Outcome outcome = process::run(serve(words));
    return outcome.status == 2 ? outcome.err : "";
  };
  EXPECT_THAT(complaint_about({"--", "no-such-program"}), HasSubstr("not on the PATH"));
  EXPECT_THAT(complaint_about({"--"}), HasSubstr("name a program"));
  EXPECT_THAT(complaint_about({"--seeds", "1..2"}), HasSubstr("needs a program"));
  EXPECT_THAT(complaint_about({"--port", "70000"}), HasSubstr("--port cannot be"));
  EXPECT_THAT(complaint_about({"copy.toml", "--set", "check.by=size"}), HasSubstr("header:NAME"));
  EXPECT_THAT(process::run({{REPRISE_PROGRAM, "sim", "run", "copy.toml"}, home.path()}).err,
              HasSubstr("use reprise sim serve"));
}

}  // namespace
}  // namespace reprise
