#include "sim/inquiry/inquiry.hpp"

#include <gmock/gmock.h>

#include "sim/inquiry/answer_report.hpp"

namespace reprise::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<SettingAssignment> file_of(const SettingValues& values) {
  std::vector<SettingAssignment> lines;
  lines.reserve(values.size());
  for (const auto& [key, value] : values) lines.push_back({key, value, "given.properties:3"});
  return lines;
}

Answer ask_about(std::string_view fault, const Question& question) {
  const auto found = std::ranges::find(fault_classes(), fault, &FaultClass::name);
  return inquire(question, {.classes = {found, 1}, .runs_a_class = 3}).value();
}

std::vector<std::string> cure_for(Harm harm, const Answer& answer) {
  std::vector<std::string> lines;
  for (const Counterexample& one : answer.classes.at(0).found) {
    if (one.harm != harm) continue;
    for (const SafeChoice& choice : one.cure) lines.push_back(to_string(choice));
  }
  return lines;
}

std::string as_text(const Answer& answer) {
  return answer_as_text(answer, [](const std::string& file) { return "play " + file; });
}

TEST(Inquiry, ReprisesDefaultsOutlastAPowerCut) {
  const std::string text = as_text(ask_about("power-cut-all", {}));
  EXPECT_THAT(text, testing::ContainsRegex("power-cut-all +none found +none found +none found"));
  EXPECT_THAT(text, HasSubstr("Each row is 3 runs."));
}

// Minutes under the sanitizers, which see the same code in the test after it.
#ifndef REPRISE_SANITIZE
TEST(Inquiry, KafkasDoNotAndTheCounterexampleHoldsBothWays) {
  const Answer answer = ask_about("power-cut-all", {.has_kafkas_defaults = true});
  EXPECT_THAT(cure_for(Harm::lost, answer), ElementsAre("topic: flush.messages=1"));
  EXPECT_THAT(as_text(answer), HasSubstr("replay: play power-cut-all-lost.toml"));

  const std::string& file = answer.classes.at(0).found.at(0).written.file;
  const Scenario scenario = read_scenario("found", file).value();
  const RunResult result = play_run({scenario});
  EXPECT_TRUE(result.passed());
  EXPECT_TRUE(result.shows(AnomalyKind::lost_write));
  EXPECT_TRUE(play_run({read_scenario("x", file, overrides_to_cure(scenario)).value()}).passed());
}

TEST(Inquiry, AGroupsOffsetsAreCuredInTheBrokersFile) {
  const Question question{.broker = file_of({{"min.insync.replicas", "1"}}),
                          .topic = file_of({{"min.insync.replicas", "2"}})};
  EXPECT_THAT(cure_for(Harm::lost, ask_about("lag-then-lost-disk", question)),
              ElementsAre("broker: min.insync.replicas=2"));

  const Question lone_copy{.broker = file_of({{"offsets.topic.replication.factor", "1"}})};
  EXPECT_THAT(cure_for(Harm::lost, ask_about("lost-disk", lone_copy)),
              ElementsAre("broker: offsets.topic.replication.factor=3"));
}
#endif

TEST(Inquiry, LibrdkafkasDefaultsDoubleRecords) {
  const Answer answer = ask_about("lost-messages", {.client = ClientLibrary::librdkafka});
  EXPECT_THAT(cure_for(Harm::doubled, answer), ElementsAre("producer: enable.idempotence=true"));
}

TEST(Model, TakesLibrdkafkasNamesAndDefaults) {
  const Plan plan =
      model_of(
          {.producer = file_of({{"request.required.acks", "1"}, {"message.timeout.ms", "5000"}}),
           .consumer = file_of({{"auto.offset.reset", "smallest"}}),
           .client = ClientLibrary::librdkafka})
          .value()
          .plan;
  EXPECT_EQ(plan.producers.at(0).config.at("acks"), "1");
  EXPECT_EQ(plan.producers.at(0).config.at("delivery.timeout.ms"), "5000");
  EXPECT_EQ(plan.producers.at(0).config.at("enable.idempotence"), "false");
  EXPECT_EQ(plan.consumers.at(0).config.at("auto.offset.reset"), "earliest");
  EXPECT_TRUE(plan.consumers.at(0).commits_first);
}

TEST(Model, NamesWhatItLeavesOutAndKeepsNoSecret) {
  const Model model =
      model_of(
          {.broker = file_of({{"ssl.keystore.password", "hunter2"},
                              {"log.flush.interval.messages", "10000"},
                              {"node.id", "7"},
                              {"default.replication.factor", "5"}}),
           .producer = file_of({{"sasl.jaas.config", "hunter2"}, {"bootstrap.servers", "a:1"}}),
           .has_kafkas_defaults = true})
          .value();
  EXPECT_THAT(model.unmodelled,
              ElementsAre("broker: log.flush.interval.messages", "broker: node.id",
                          "broker: ssl.keystore.password", "producer: bootstrap.servers",
                          "producer: sasl.jaas.config"));
  EXPECT_EQ(model.plan.brokers, 5);
  EXPECT_THAT(write_scenario({.plan = model.plan}), Not(HasSubstr("hunter2")));
}

TEST(Model, ABadValueIsRefusedWithItsPlace) {
  const Question questions[] = {{.broker = file_of({{"min.insync.replicas", "two"}})},
                                {.topic = file_of({{"replication.factor", "0"}})},
                                {.producer = file_of({{"acks", "most"}})},
                                {.consumer = file_of({{"auto.offset.reset", "smallest"}})}};
  for (const Question& question : questions) {
    const Result<Model> model = model_of(question);
    ASSERT_FALSE(model);
    EXPECT_THAT(model.error().message, testing::StartsWith("given.properties:3: "));
  }
}

TEST(FaultClasses, EachDrawsAValidScenario) {
  const Model model = model_of({}).value();
  for (const FaultClass& fault_class : fault_classes()) {
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
      const std::string text = write_scenario(draw_incident(fault_class, model, seed));
      const Result<Scenario> scenario = read_scenario(fault_class.name, text);
      ASSERT_TRUE(scenario) << scenario.error().message;
      EXPECT_FALSE(scenario->plan.faults.empty());
    }
  }
}

}  // namespace
}  // namespace reprise::sim
