// Whatever scenario is accepted must expand, and be written as text that reads back the same.
#include "sim/scenario/scenario.hpp"
#include "tests/fuzz/targets.hpp"

namespace reprise::fuzz {

bool take_scenario(ByteView input) {
  const Result<sim::Scenario> scenario = sim::read_scenario("fuzzed", input);
  if (!scenario) return false;
  // Days of faults are legal, and only slow.
  if (scenario->plan.duration > std::chrono::minutes{5}) return true;
  if (scenario->chaos && scenario->chaos->every < std::chrono::milliseconds{500}) return true;

  const std::string text = sim::write_scenario(sim::expand(*scenario, 1));
  const Result<sim::Scenario> again = sim::read_scenario("written", text);
  require(again.ok(), "a written scenario can be read: " + (again ? "" : again.error().message));
  require(sim::write_scenario(*again) == text, "a written scenario reads back the same");
  return true;
}

Seeds seeds_of_scenarios() {
  Seeds seeds;
  for (const sim::BuiltInScenario& scenario : sim::built_in_scenarios()) {
    seeds.emplace_back(scenario.text);
  }
  return seeds;
}

}  // namespace reprise::fuzz
