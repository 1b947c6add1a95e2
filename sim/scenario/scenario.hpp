// A failure story, as docs/simulator.md describes its file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/env/safeguards.hpp"
#include "sim/check/anomaly.hpp"
#include "sim/cluster/plan.hpp"
#include "sim/scenario/document.hpp"

namespace reprise::sim {

inline constexpr std::int64_t scenario_version = 1;

// Without those safeguards, the scenario must show those anomalies.
struct Proof {
  std::vector<Safeguard> without;
  std::vector<AnomalyKind> expect;
};

struct Chaos {
  std::vector<FaultKind> faults;
  Duration every = std::chrono::seconds{5};
  // Each is left out of half of the runs, with its clients.
  std::vector<std::string> optional_topics;
  bool draws_settings = true;
  bool draws_shape = false;
};

struct Scenario {
  std::string name;
  std::string description;
  std::uint64_t seed = 1;
  Plan plan;
  std::vector<AnomalyKind> expect;
  std::optional<Proof> proves;
  std::vector<std::string> cure;  // Overrides under which it shows no anomaly.
  std::optional<Chaos> chaos;
  std::vector<std::string> notices;  // What it asks for that has no effect.
};

// Who plays a scenario decides whether it has an app, and of which kind.
enum class AppKind { none, outside, inside };

// Each override is "PATH=VALUE". An error is invalid_config, and names the place and the fix.
Result<Scenario> read_scenario(std::string_view name, std::string_view text,
                               std::span<const std::string> overrides = {},
                               AppKind app = AppKind::none);
Result<Scenario> read_scenario(std::string_view name, const Value& document, AppKind app);
// A [[fault]] for a run that is under way. Without `at` or `on` it comes at once. It may aim at any
// of the topics that there are by now.
Result<Fault> read_added_fault(Value table, Scenario scenario, std::span<const TopicPlan> topics);

// The lines of the comments in a scenario's text.
struct Remarks {
  std::vector<std::string> at_top;
  std::map<std::size_t, std::string> on_faults;  // By their places.
};

// Text that reads back as the same scenario, which must have no [chaos].
std::string write_scenario(const Scenario& scenario, const Remarks& remarks = {});

// The overrides that apply its [cure], and then expect nothing.
std::vector<std::string> overrides_to_cure(const Scenario& scenario);

// The same scenario with no [chaos], but with the shape, settings and faults that the seed draws.
Scenario expand(Scenario scenario, std::uint64_t seed);

struct BuiltInScenario {
  std::string_view name;
  std::string_view text;
};

// The files of scenarios/, sorted by name.
std::span<const BuiltInScenario> built_in_scenarios();
const BuiltInScenario* find_built_in(std::string_view name);

}  // namespace reprise::sim
