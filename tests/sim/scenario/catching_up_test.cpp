// The checkers demand a whole ISR only after healing. These followers must get back before.
#include <gmock/gmock.h>

#include "sim/scenario/runner.hpp"

namespace reprise::sim {
namespace {

// Broker 2 is away for the second and third second, and comes back with a handicap.
constexpr std::string_view returning_follower = R"(
version = 1
duration = "20s"

[cluster]
brokers = 2
controllers = 1
config = { "replica.socket.timeout.ms" = 600, "replica.fetch.wait.max.ms" = 100 }

[[topic]]
name = "orders"
replicas = 2

[[fault]]
at = "1s"
do = "crash"
target = "broker:2"
for = "2s"
)";

bool rejoins_with(std::string_view handicap) {
  const std::string text = std::string{returning_follower}.append(handicap);
  const Scenario scenario = read_scenario("catching-up", text).value();
  const RunResult result = run_scenario(scenario, {});
  return result.passed() && std::ranges::any_of(result.history.events, [&](const Event& event) {
           return event.at < scenario.plan.duration &&
                  event.text == "the ISR of orders-0 grows to brokers 1, 2";
         });
}

TEST(CatchingUp, AFollowerWithASlowerDiskRejoinsUnderSteadyLoad) {
  EXPECT_TRUE(rejoins_with(R"(
[[producer]]
rate = 100
config = { "linger.ms" = 0 }

[[fault]]
at = "2s"
on = { event = "ready" }
do = "slow-disk"
target = "broker:2"
delay = "200ms"
)"));
}

TEST(CatchingUp, AFollowerRejoinsOverALinkTooNarrowForItsWholeBacklog) {
  EXPECT_TRUE(rejoins_with(R"(
[[producer]]
rate = 10
size = 1000

[[fault]]
at = "2s"
do = "lag"
target = "broker:2"
bandwidth = 20000
)"));
}

}  // namespace
}  // namespace reprise::sim
