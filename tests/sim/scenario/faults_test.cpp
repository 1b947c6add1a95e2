// Each fault strikes a small cluster, and is known by what comes of it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/report/text_report.hpp"
#include "sim/scenario/runner.hpp"

namespace reprise::sim {
namespace {

struct FaultCase {
  std::string name;
  std::string faults;
  std::vector<std::string> story;  // Parts of its sentences, in their order.
  std::vector<std::string> overrides;
};

std::ostream& operator<<(std::ostream& out, const FaultCase& story) {
  return out << story.name;
}

constexpr std::string_view small_cluster = R"(
  version = 1
  duration = "6s"
  [cluster]
  brokers = 3
  config.replica.lag.time.max.ms = 1000
  config.replica.fetch.wait.max.ms = 300
  config.replica.socket.timeout.ms = 1000
  config.broker.session.timeout.ms = 1500
  [[topic]]
  name = "orders"
  [[producer]]
  rate = 10
  config.request.timeout.ms = 2000
)";

const std::vector<std::string> blind_producer{"producer.config.enable.idempotence=false",
                                              "expect=duplicate"};

const FaultCase fault_cases[] = {
    {"wipe",
     R"({ at = "2s", do = "wipe", target = "leader:orders-0", for = "1s" })",
     {"replaced by an empty one", "rejoins with an empty disk"}},
    {"corrupt",
     R"({ at = "2s", do = "corrupt", target = "follower:orders-0", for = "1s" })",
     {"crashes", "of data/orders-0/00000000000000000000.log", "finds orders-0 damaged"},
     {"cluster.config.log.journal.bytes=0"}},
    {"corrupt_metadata",
     R"({ at = "2s", do = "corrupt", metadata = true, for = "1s" })",
     {"of data/__cluster_metadata-0/", "finds the metadata log damaged"}},
    {"pause",
     R"({ at = "2s", do = "pause", target = "controller", for = "3s" })",
     {"is frozen", "the quorum elects", "thaws"}},
    {"isolate",
     R"({ at = "2s", do = "isolate", target = "leader:orders-0", with = ["producer:0"] })",
     {"and producer 0 are cut off", "are back in touch"},
     {"producer.config.acks=1", "duration=10s", "expect=lost-write"}},
    {"bridged_partition",
     R"({ at = "2s", do = "partition", bridge = ["broker:2"], for = "3s" })",
     {"the network splits broker 1 from broker 3", "fences broker 3", "heals"}},
    {"lag_waits_for_a_follower",
     R"({ at = "0s", do = "lag", for = "3s" })",
     {"its fetches are held back", "shrinks to brokers 1, 3", "may catch up", "grows"}},
    {"slow_network",
     R"({ at = "2s", do = "slow-network", for = "2s" })",
     {"are delayed by 200ms", "fast again"}},
    {"drop_response",
     R"({ at = "2s", do = "drop-response" })",
     {"to a Produce request from producer 0 is lost"},
     blind_producer},
    {"delay_request",
     R"({ at = "2s", do = "delay-request", delay = "1s", hang_up = true })",
     {"is delayed by 1s"},
     blind_producer},
    {"drop_a_change",
     R"({ at = "0s", do = "drop-request", api = "RegisterBroker", count = 2 })",
     {"a RegisterBroker request from broker", "after 2 in all"}},
    {"strike_where_it_happens",
     R"({ on = { event = "ready", node = "broker:3" }, do = "crash", target = "event", for = "1s" })",
     {"broker 3 crashes"}},
    {"slow_disk", R"({ at = "2s", do = "slow-disk", for = "2s" })", {"for a sync", "recovers"}},
    {"disk_full",
     R"({ at = "2s", do = "disk-full", target = "leader:orders-0", for = "2s" })",
     {"is full", "hands over", "recovers"},
     {"cluster.config.log.disk.reserve.bytes=0"}},
    {"disk_error",
     R"({ at = "2s", do = "disk-error", fails = "sync", for = "2s" })",
     {"fails all of its syncs", "hands over", "recovers"}},
    {"clocks",
     R"({ at = "1s", do = "clock-skew" }, { at = "2s", do = "clock-jump", for = "1s" })",
     {"run at 1.1 times", "jumps back by 600s", "set right again"}},
    {"scale_out",
     R"({ at = "2s", do = "add-broker" }, { at = "2s", do = "reassign", throttle = 2000 })",
     {"broker 4 is added", "throttles", "moves orders-0 to brokers 4, 1, 2",
      "is now on brokers 4, 1, 2", "no replicas are moving"},
     {"cluster.brokers=4"}},
    {"cancel_and_elect",
     R"({ at = "2s", do = "reassign", to = [3, 2, 1] }, { at = "3s", do = "elect" },
        { at = "4s", do = "reassign", cancel = true })",
     {"to brokers 3, 2, 1", "a preferred election", "makes broker 3 leader", "cancels"}},
    {"alter_access",
     R"({ at = "1s", do = "alter-access", throttle = 3000 }, { at = "2s", do = "alter-access" })",
     {"replaces the ACLs of orders", "holds clients to 3000 bytes", "replaces the ACLs"}},
};

Scenario scenario_of(const FaultCase& story) {
  const std::string text = fmt::format("fault = [{}]\n{}", story.faults, small_cluster);
  return read_scenario(story.name, text, story.overrides).value();
}

class OneFault : public testing::TestWithParam<FaultCase> {};

INSTANTIATE_TEST_SUITE_P(Kinds, OneFault, testing::ValuesIn(fault_cases),
                         testing::PrintToStringParamName{});

TEST_P(OneFault, TellsItsStory) {
  const RunResult result = run_scenario(scenario_of(GetParam()), {.seed = 1});
  EXPECT_TRUE(result.passed()) << report_as_text(result, "");

  std::string story;
  for (const Event& event : result.history.events) story += event.text + "\n";
  std::size_t place = 0;
  for (const std::string& part : GetParam().story) {
    place = story.find(part, place);
    ASSERT_NE(place, std::string::npos) << "no \"" << part << "\" in its place:\n" << story;
  }
}

TEST(Intruder, IsABreachWhereNoAclBindsIt) {
  const FaultCase story{"open",
                        R"({ at = "1s", do = "alter-access" })",
                        {},
                        {"cluster.config.authorizer.class.name=\"\""}};
  const RunResult result = run_scenario(scenario_of(story), {.seed = 1});
  EXPECT_EQ(result.findings.size(), 1) << report_as_text(result, "");
  EXPECT_TRUE(result.shows(AnomalyKind::breach));
}

}  // namespace
}  // namespace reprise::sim
