#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "sim/scenario/plan_reader.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::sim {
namespace {

// Before anything else: a newer file may well have keys that we do not know.
void read_version(const Section& root) {
  const auto version = root.integer("version", 1, std::numeric_limits<std::int32_t>::max());
  if (version <= scenario_version) return;
  root.complain_at("version", fmt::format("this scenario has version {}, but this program knows "
                                          "only up to {}: use a newer reprise",
                                          *version, scenario_version));
}

std::vector<AnomalyKind> read_expectations(const Section& section) {
  std::vector<AnomalyKind> kinds;
  for (const std::string& word : section.words("expect")) {
    const auto index = section.accept("expect", find_word(word, anomaly_names, "anomaly"));
    if (index) kinds.push_back(static_cast<AnomalyKind>(*index));
  }
  return kinds;
}

Proof read_proof(const Section& section) {
  section.allow_only({"without", "expect"});
  section.require("without", R"(["retry-not-recognised"])");
  section.require("expect", R"(["duplicate"])");
  Proof proof{.expect = read_expectations(section)};
  for (const std::string& word : section.words("without")) {
    const std::optional<Safeguard> safeguard = section.accept("without", find_safeguard(word));
    if (safeguard) proof.without.push_back(*safeguard);
  }
  return proof;
}

// Only the paths are checked here. The values are, once the cure is applied.
std::vector<std::string> read_cure(const Section& section, Value document) {
  section.allow_only({"set"});
  section.require("set", R"(["producer.config.acks=all"])");
  std::vector<std::string> overrides = section.words("set");
  for (const std::string& assignment : overrides) {
    const Result<void> applied = apply_override(document, assignment);
    if (!applied) section.complain_at("set", applied.error().message);
  }
  return overrides;
}

bool leaves_shape_open(const Section& root, const Plan& plan) {
  const std::optional<Section> cluster = root.table("cluster");
  const auto is_given = [&](std::string_view key) { return cluster && cluster->has(key); };
  constexpr auto keys =
      std::to_array<std::string_view>({"brokers", "controllers", "voters", "racks"});
  return plan.faults.empty() && std::ranges::none_of(keys, is_given);
}

std::vector<std::string> read_optional_topics(const Section& section, const Plan& plan) {
  std::vector<std::string> names = section.words("optional");
  for (const std::string& name : names) {
    const auto topic = std::ranges::find(plan.topics, name, &TopicPlan::name);
    if (is_checked(plan, name)) {
      section.complain_at("optional", fmt::format("a [[check]] needs {}", quote(name)));
    }
    if (topic != plan.topics.end() && topic != plan.topics.begin()) continue;
    section.complain_at(
        "optional", fmt::format("{} is not among the topics that follow the first", quote(name)));
  }
  if (!names.empty() && !plan.faults.empty()) {
    section.complain_at("optional", "a [[fault]] may need those topics: remove one or the other");
  }
  return names;
}

Chaos read_chaos(const Section& section, const Plan& plan) {
  section.allow_only({"faults", "every", "settings", "optional"});
  Chaos chaos{.optional_topics = read_optional_topics(section, plan)};
  for (const std::string& word : section.words("faults")) {
    const std::optional<FaultKind> kind = section.accept("faults", find_fault(word));
    if (kind) chaos.faults.push_back(*kind);
  }
  for (std::size_t kind = 0; !section.has("faults") && kind < fault_names.size(); ++kind) {
    chaos.faults.push_back(static_cast<FaultKind>(kind));
  }
  const Duration shortest = std::chrono::ceil<std::chrono::milliseconds>(plan.duration / 20'000);
  chaos.every = section.duration("every", shortest, longest_run).value_or(chaos.every);
  // An app's author has not tuned it for tiny timeouts.
  chaos.draws_settings = section.flag("settings").value_or(!plan.app);
  return chaos;
}

}  // namespace

std::vector<std::string> overrides_to_cure(const Scenario& scenario) {
  std::vector<std::string> overrides = scenario.cure;
  overrides.emplace_back("expect=[]");
  return overrides;
}

Result<Scenario> read_scenario(std::string_view name, std::string_view text,
                               std::span<const std::string> overrides, AppKind app) {
  Value document = TRY(parse_document(text, name));
  for (const std::string& assignment : overrides) TRY(apply_override(document, assignment));
  return read_scenario(name, document, app);
}

Result<Scenario> read_scenario(std::string_view name, const Value& document, AppKind app) {
  std::optional<Error> complaint;
  const Section root{document, "a scenario", complaint};
  read_version(root);
  for (const std::string_view key : {"check", "app"}) {
    if (!root.has(key) || app != AppKind::none) continue;
    root.complain_at(key, fmt::format("{} needs a program to test: use reprise sim serve", key));
  }
  root.allow_only({"version", "description", "duration", "seed", "expect", "cluster", "topic",
                   "producer", "consumer", "pipeline", "auditor", "fault", "chaos", "proves",
                   "cure", "app", "check"});
  root.require("version", "1");

  Scenario scenario{.name = std::string{name},
                    .description = root.text("description").value_or(""),
                    .seed = root.seed("seed").value_or(1),
                    .expect = read_expectations(root)};
  if (app != AppKind::none) scenario.plan.app = read_app(root, app);
  read_plan(root, scenario);
  if (const auto proves = root.table("proves")) scenario.proves = read_proof(*proves);
  if (const auto cure = root.table("cure")) scenario.cure = read_cure(*cure, document);
  if (const auto chaos = root.table("chaos")) {
    scenario.chaos = read_chaos(*chaos, scenario.plan);
    scenario.chaos->draws_shape =
        scenario.chaos->draws_settings && leaves_shape_open(root, scenario.plan);
  }
  if (complaint) return *complaint;
  return scenario;
}

Result<Fault> read_added_fault(Value table, Scenario scenario, std::span<const TopicPlan> topics) {
  if (table.find("at") == nullptr) {
    table.items.push_back({Value::Type::string, "at", table.origin, "0s"});
  }
  std::optional<Error> complaint;
  const Section section{table, "a [[fault]]", complaint};
  // The operator looks after the scenario's own topics alone.
  const Result<FaultKind> kind = find_fault(section.text("do").value_or(""));
  if (kind && !is_operators(*kind)) {
    scenario.plan.topics.insert(scenario.plan.topics.begin(), topics.begin(), topics.end());
  }
  scenario.plan.duration = longest_run;
  Fault fault = read_fault(section, scenario);
  if (complaint) return *complaint;
  return fault;
}

}  // namespace reprise::sim
