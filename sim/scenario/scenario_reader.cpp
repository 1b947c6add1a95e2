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
  chaos.draws_settings = section.flag("settings").value_or(chaos.draws_settings);
  return chaos;
}

}  // namespace

std::vector<std::string> overrides_to_cure(const Scenario& scenario) {
  std::vector<std::string> overrides = scenario.cure;
  overrides.emplace_back("expect=[]");
  return overrides;
}

Result<Scenario> read_scenario(std::string_view name, std::string_view text,
                               std::span<const std::string> overrides) {
  Value document = TRY(parse_document(text, name));
  for (const std::string& assignment : overrides) TRY(apply_override(document, assignment));

  std::optional<Error> complaint;
  const Section root{document, "a scenario", complaint};
  read_version(root);
  for (const std::string_view key : {"check", "app"}) {
    if (!root.has(key)) continue;
    root.complain_at(key, fmt::format("{} is for `sim serve`, which is not built yet", key));
  }
  root.allow_only({"version", "description", "duration", "seed", "expect", "cluster", "topic",
                   "producer", "consumer", "pipeline", "auditor", "fault", "chaos", "proves",
                   "cure"});
  root.require("version", "1");

  Scenario scenario{.name = std::string{name},
                    .description = root.text("description").value_or(""),
                    .seed = root.seed("seed").value_or(1),
                    .expect = read_expectations(root)};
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

}  // namespace reprise::sim
