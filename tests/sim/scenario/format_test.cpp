#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/scenario/scenario.hpp"

namespace reprise::sim {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string opening = "version = 1\n[[topic]]\nname = \"orders\"\n";

Scenario read(const std::string& text, const std::vector<std::string>& overrides = {}) {
  Result<Scenario> scenario = read_scenario("s.toml", text, overrides);
  if (!scenario) throw std::runtime_error{scenario.error().message};
  return std::move(scenario).value();
}

std::string complaint(const std::string& text, const std::vector<std::string>& overrides = {}) {
  const Result<Scenario> scenario = read_scenario("s.toml", text, overrides);
  return scenario ? "accepted" : scenario.error().message;
}

TEST(ScenarioFile, HoldsAWholeStory) {
  const Scenario scenario = read(R"(
    version = 1
    duration = "1.5m"
    seed = 7
    expect = ["lost-write"]
    [cluster]
    config = { log.write.caching = true, "replica.lag.time.max.ms" = 10000 }
    [[topic]]
    name = "my-orders"
    partitions = 2
    [[producer]]
    rate = 0.5
    config = { acks = "1", "enable.idempotence" = false }
    [[consumer]]
    group = "billing"
    [[fault]]
    on = { event = "response", api = "Produce", nth = 3 }
    do = "slow-network"
    target = "leader:my-orders-1"
    with = ["producer:0"]
    for = "20s")");
  EXPECT_EQ(scenario.seed, 7U);
  EXPECT_EQ(scenario.plan.duration, 90s);
  EXPECT_THAT(scenario.expect, ElementsAre(AnomalyKind::lost_write));
  EXPECT_EQ(scenario.plan.config.at("log.write.caching"), "true");
  EXPECT_EQ(scenario.plan.producers.at(0).topic, "my-orders");
  EXPECT_EQ(scenario.plan.producers.at(0).rate, 0.5);
  const Fault& fault = scenario.plan.faults.at(0);
  EXPECT_EQ(fault.on->nth, 3);
  EXPECT_EQ(fault.target.partition, (TopicPartition{"my-orders", 1}));
  EXPECT_EQ(fault.length, 20s);
  EXPECT_EQ(scenario.plan.consumers.at(0).group, "billing");
  EXPECT_EQ(write_scenario(read(write_scenario(scenario))), write_scenario(scenario));
}

TEST(ScenarioFile, HoldsPipelinesAndTheirCoordinators) {
  const Scenario scenario = read(opening + R"(
    [[topic]]
    name = "invoices"
    [[pipeline]]
    to = "invoices"
    group = "billing"
    late_requests = false
    [[fault]]
    at = "1s"
    do = "partition"
    groups = [["pipeline:0", "coordinator:billing"], ["txn-coordinator:pipeline-0"]])",
                                 {"pipeline.producer.linger.ms=7"});
  const auto& [input, output] = scenario.plan.pipelines.at(0);
  EXPECT_EQ(input.topic, "orders");
  EXPECT_EQ(input.config.at("isolation.level"), "read_committed");
  EXPECT_EQ(output.config.at("linger.ms"), "7");
  EXPECT_EQ(output.late_requests, false);
  EXPECT_EQ(scenario.plan.faults.at(0).groups.at(1).at(0).key, "pipeline-0");
  EXPECT_EQ(write_scenario(read(write_scenario(scenario))), write_scenario(scenario));
}

TEST(ScenarioFile, MayComeFromWindows) {
  const Scenario scenario = read("\xef\xbb\xbfversion = 1\r\n[[topic]]\r\nname = \"orders\"\r\n");
  EXPECT_EQ(scenario.plan.topics.at(0).name, "orders");
}

TEST(ScenarioFile, KeepsOddTextAndTheLargestSeedWhenWritten) {
  Scenario scenario = read(opening);
  scenario.description = "\"quoted\" \\ and\nbroken";
  scenario.seed = std::numeric_limits<std::uint64_t>::max();
  const Scenario again = read(write_scenario(scenario));
  EXPECT_EQ(again.description, scenario.description);
  EXPECT_EQ(again.seed, scenario.seed);
}

TEST(ScenarioFile, MistakesAreRefusedWithTheirLineAndTheFix) {
  const std::string fault = "[[fault]]\nat = \"1s\"\n";
  const std::string member = "[[consumer]]\ngroup = \"billing\"\n";
  const std::tuple<std::string, const char*, const char*> cases[] = {
      {"partitons = 3", "s.toml:4: ", "did you mean partitions?"},
      {"partitions = \"3\"", "s.toml:4: ", "write a whole number from 1 to 1000"},
      {"partitions = 99999999999", "s.toml:4: ", "from 1 to 1000"},
      {"partitions = ", "s.toml:4: ", "not TOML"},
      {"replicas = 3", "s.toml:4: ", "cannot exceed the brokers"},
      {"config.retention.mss = 1", "s.toml:4: ", "did you mean retention.ms?"},
      {"config.write.caching = 5", "s.toml:4: ", "true or false"},
      {"[[topic]]\nname = \"orders\"", "s.toml:5: ", "already"},
      {"[[topic]]\nname = \"../x\"", "s.toml:5: ", "../x"},
      {"[producer]", "s.toml:4: ", "[[producer]]"},
      {"[[producer]]\ntopic = \"order\"", "s.toml:5: ", "did you mean orders?"},
      {"[[producer]]\nrate = nan", "s.toml:5: ", "write a number"},
      {"[[producer]]\nconfig.ack = 1", "s.toml:5: ", "did you mean acks?"},
      {"[[producer]]\nconfig = { acks = 1, enable.idempotence = true }", "s.toml:5: ", "acks=all"},
      {"[[producer]]\nrate = 100000\nsize = 100000", "s.toml:1: ", "GB of memory"},
      {"[[producer]]\nabort_one_in = 2", "s.toml:5: ", "needs a transactional.id"},
      {"[[producer]]\ntombstone_one_in = 2", "s.toml:5: ", "needs keys"},
      {"[[consumer]]\ncommit = \"before\"", "s.toml:5: ", "needs a group"},
      {"[[consumer]]\nconfig.group.id = \"g\"", "s.toml:5: ", "in place of group.id"},
      {member + "commit = \"befor\"", "s.toml:6: ", "did you mean before?"},
      {member + member + "exactly_once = true", "s.toml:7: ", "agree on exactly_once"},
      {member + member + "no_gaps = true", "s.toml:7: ", "agree on exactly_once, no_gaps"},
      {"[[consumer]]\nhangs = true", "s.toml:5: ", "needs a group"},
      {"[[pipeline]]\ngroup = \"g\"\nto = \"orders\"", "s.toml:6: ", "the topic that it reads"},
      {member + fault + "do = \"crash\"\ntarget = \"coordinator:biling\"",
       "s.toml:9: ", "did you mean billing?"},
      {fault + "do = \"trim\"\ntarget = \"leader:__consumer_offsets-0\"",
       "s.toml:7: ", "leaves internal topics alone"},
      {"[cluster]\nconfig.log.segment.byte = 1", "s.toml:5: ", "did you mean log.segment.bytes?"},
      {"[cluster]\nconfig.listeners = \"X://:1\"", "s.toml:5: ", "sets listeners itself"},
      {fault, "s.toml:4: ", "add do = "},
      {fault + "do = \"crush\"", "s.toml:6: ", "did you mean crash?"},
      {fault + "do = \"lag\"", "s.toml:4: ", "only one of several brokers"},
      {fault + "do = \"crash\"\nfor = 5", "s.toml:7: ", "with its unit"},
      {fault + "do = \"crash\"\nfor = \"5 parsecs\"", "s.toml:7: ", "with its unit"},
      {fault + "do = \"reset\"\nfor = \"5s\"", "s.toml:7: ", "that does reset"},
      {fault + "do = \"crash\"\ntarget = \"broker:2\"", "s.toml:7: ", "has 1, counted from 1"},
      {fault + "do = \"crash\"\ntarget = \"leader:orders-1\"", "s.toml:7: ", "no partition"},
      {fault + "do = \"crash\"\non.event = \"respons\"", "s.toml:7: ", "did you mean response?"},
      {"[[fault]]\nat = \"1h\"\ndo = \"crash\"", "s.toml:5: ", "the run is over by then"},
      {"[chaos]\nevery = \"0s\"", "s.toml:5: ", "write a time from"},
      {"[chaos]\noptional = [\"other\"]", "s.toml:5: ", "not among the topics"},
      {"[proves]\nwithout = [\"x\"]\nexpect = []", "s.toml:5: ", "is no safeguard"},
  };
  for (const auto& [text, place, fix] : cases) {
    EXPECT_THAT(complaint(opening + text), AllOf(StartsWith(place), HasSubstr(fix))) << text;
  }
}

const std::string four_brokers = R"(version = 1
cluster = { brokers = 4, racks = 2 }
topic = [{ name = "orders", partitions = 2 }]
producer = [{}]
[[fault]]
at = "1s"
)";

TEST(FaultTable, EveryKindHasDefaults) {
  for (const std::string_view name : fault_names) {
    if (name == "alter-config") continue;
    const Scenario scenario = read(fmt::format("{}do = \"{}\"", four_brokers, name));
    EXPECT_EQ(fault_names.at(static_cast<std::size_t>(scenario.plan.faults.at(0).kind)), name);
    EXPECT_EQ(write_scenario(read(write_scenario(scenario))), write_scenario(scenario));
  }
}

TEST(FaultTable, EveryKeyIsWrittenAsItWasRead) {
  const std::vector<std::string> faults[] = {
      {R"(do = "crash")", R"(target = "event")", "guarded = true", R"(after = "1ms")",
       R"(on = { event = "request", api = "ChangeIsrs", node = "controller", nth = 2 })"},
      {R"(do = "pause")", R"(on = { event = "elected", of = "orders-1", nth = 1 })"},
      {R"(do = "corrupt")", R"(topic = "orders")", "partition = 1", "tail = true"},
      {R"(do = "corrupt")", "metadata = true", R"(for = "2s")"},
      {R"(do = "isolate")", R"(with = ["producer:0"])", "one_way = true"},
      {R"(do = "partition")", R"(groups = [["broker:1", "producer:0"], ["all"]])",
       R"(bridge = ["follower:orders-1"])"},
      {R"(do = "slow-network")", R"(delay = "30ms")", "bandwidth = 1000"},
      {R"(do = "drop-response")", R"(api = "any")", "count = 3"},
      {R"(do = "delay-request")", R"(api = "ReplicaFetch")", R"(delay = "1m")", "hang_up = true"},
      {R"(do = "disk-full")", "free = 4096"},
      {R"(do = "disk-error")", R"(fails = ["sync", "read"])", "one_in = 5"},
      {R"(do = "clock-skew")", "rate = 0.97", R"(offset = "-1500ms")"},
      {R"(do = "reassign")", "partition = 1", "to = [4, 2]", "throttle = 1000"},
      {R"(do = "reassign")", "cancel = true"},
      {R"(do = "elect")", "unclean = true"},
  };
  for (const std::vector<std::string>& lines : faults) {
    const std::string written =
        write_scenario(read(fmt::format("{}{}", four_brokers, fmt::join(lines, "\n"))));
    for (const std::string& line : lines) EXPECT_THAT(written, HasSubstr("\n" + line + "\n"));
    EXPECT_THAT(written, HasSubstr("racks = 2"));
    EXPECT_EQ(write_scenario(read(written)), written);
  }
}

TEST(FaultTable, MistakesAreRefusedWithTheirLineAndTheFix) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"crash", R"(target = "broker:5")", "has 4, counted from 1"},
      {"crash", R"(target = "follower:orders")", "write follower:TOPIC-P"},
      {"crash", R"(target = "event")", "add on = "},
      {"crash", R"(on = { event = "start", api = "Fetch" })", "api goes only with"},
      {"crash", R"(on = { event = "elected", of = "orders-7" })", "no partition"},
      {"crash", R"(on = { event = "start", node = "producer:0" })", "happen at nodes"},
      {"wipe", R"(target = "producer:0")", "aim at a node"},
      {"add-broker", R"(target = "broker:3")", "no controller"},
      {"partition", R"(groups = [["broker:1"]])", "two or more lists"},
      {"partition", R"(groups = [["broker:1"], []])", "two or more lists"},
      {"partition", R"(groups = [["broker:1"], ["brooker:2"]])", "did you mean broker?"},
      {"partition", "groups = [[\"broker:1\"], [\"all\"]]\nwith = []", "takes the place of"},
      {"isolate", "oneway = true", "did you mean one_way?"},
      {"slow-network", "bandwidth = 0", "a whole number from 1"},
      {"drop-request", R"(api = "ReplicaFech")", "did you mean ReplicaFetch?"},
      {"disk-error", R"(fails = ["synk"])", "did you mean sync?"},
      {"disk-error", "fails = []", "some of write"},
      {"corrupt", "metadata = true\npartition = 0", "is no topic"},
      {"clock-skew", "rate = 0", "a number from 0.1 to 10"},
      {"clock-jump", R"(offset = "--1s")", "with its unit"},
      {"reassign", "to = [1, 1]", "different brokers"},
      {"reassign", "to = [5]", "from 1 to 4"},
      {"reassign", "cancel = true\nto = [1]", "starts no move"},
  };
  for (const auto& [kind, text, fix] : cases) {
    EXPECT_THAT(complaint(fmt::format("{}do = \"{}\"\n{}", four_brokers, kind, text)),
                AllOf(StartsWith("s.toml:8: "), HasSubstr(fix)))
        << text;
  }
}

TEST(ScenarioFile, NeedsAVersionThatWeKnow) {
  EXPECT_THAT(complaint(""), HasSubstr("add version = 1"));
  EXPECT_THAT(complaint("novelty = true\nversion = 2"), HasSubstr("use a newer reprise"));
}

TEST(Overrides, ReachAnyKeyByItsPath) {
  const Scenario scenario =
      read(opening + "config.write.caching = false\n[[producer]]\n[[producer]]",
           {"producer.config.acks=1", "producer.1.rate=10", "topic.config.write.caching=true",
            "cluster.config.log.journal.bytes=0", "duration=5s", "expect=lost-write,unseen",
            "chaos.faults=[\"crash\"]"});
  const Plan& plan = scenario.plan;
  EXPECT_EQ(plan.producers[0].config.at("acks"), "1");
  EXPECT_EQ(plan.producers[1].config.at("acks"), "1");
  EXPECT_EQ(plan.producers[0].rate, 50);
  EXPECT_EQ(plan.producers[1].rate, 10);
  EXPECT_EQ(plan.topics[0].config.at("write.caching"), "true");
  EXPECT_EQ(plan.config.at("log.journal.bytes"), "0");
  EXPECT_EQ(plan.duration, 5s);
  EXPECT_THAT(scenario.expect, ElementsAre(AnomalyKind::lost_write, AnomalyKind::unseen));
  EXPECT_THAT(scenario.chaos->faults, ElementsAre(FaultKind::crash));
}

TEST(Overrides, AreNamedWhenTheyAreWrong) {
  for (const std::string wrong : {"duration", "duration=5", "durations=5s", "producer.rate=1",
                                  "topic.1.partitions=2", "version.x=1", "expect=[oops"}) {
    EXPECT_THAT(complaint(opening, {wrong}), StartsWith("--set " + wrong + ": "));
  }
}

}  // namespace
}  // namespace reprise::sim
