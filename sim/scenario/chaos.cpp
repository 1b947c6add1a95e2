// The shape of a cluster, and the kinds of fault that suit it.
#include "sim/scenario/chaos.hpp"

#include <functional>
#include <iterator>

namespace reprise::sim {
namespace {

bool needs_company(FaultKind kind) {
  return kind == FaultKind::wipe || kind == FaultKind::corrupt || kind == FaultKind::add_broker ||
         kind == FaultKind::partition || kind == FaultKind::lag || kind == FaultKind::reassign ||
         kind == FaultKind::elect;
}

// A user who asks for such faults alone must not be given a cluster that cannot have them.
bool calls_for_a_cluster(const Chaos& chaos) {
  return std::ranges::all_of(chaos.faults, needs_company);
}

bool is_late(const Fault& fault) {
  return fault.kind == FaultKind::add_broker;
}

std::int64_t early_brokers(const Plan& plan) {
  return plan.brokers - std::ranges::count_if(plan.faults, is_late);
}

bool suits(FaultKind kind, const Plan& plan) {
  if (kind == FaultKind::add_broker) return false;  // It is drawn with the nodes.
  if (kind == FaultKind::wipe || kind == FaultKind::corrupt) {
    return keeps_two_copies(plan) || plan.voter_count() >= 3;
  }
  if (kind == FaultKind::partition) return plan.nodes() > 1;
  return plan.brokers > 1 || !needs_company(kind);
}

void remove_topic(Plan& plan, const std::string& name) {
  const auto uses_it = [&](const auto& client) { return client.topic == name; };
  std::erase_if(plan.topics, [&](const TopicPlan& topic) { return topic.name == name; });
  std::erase_if(plan.producers, uses_it);
  std::erase_if(plan.consumers, uses_it);
  std::erase_if(plan.auditors, uses_it);
  std::erase_if(plan.pipelines, [&](const PipelinePlan& pipeline) {
    return uses_it(pipeline.input) || uses_it(pipeline.output);
  });
}

}  // namespace

std::int64_t replicas_of(const TopicPlan& topic, const Plan& plan) {
  const auto usual = plan.config.find("default.replication.factor");
  if (topic.replicas) return *topic.replicas;
  if (usual != plan.config.end()) return parse_integer(usual->second).value_or(1);
  return std::min<std::int64_t>(early_brokers(plan), 3);
}

TopicSettings settings_of(const TopicPlan& topic, const Plan& plan) {
  const SettingValues none;
  return resolve_topic_settings(SettingLayers{topic.config, none, none, plan.config});
}

bool keeps_two_copies(const Plan& plan) {
  return std::ranges::all_of(plan.topics, [&](const TopicPlan& topic) {
    const auto replicas = static_cast<std::size_t>(replicas_of(topic, plan));
    return settings_of(topic, plan).min_insync_of(replicas) >= 2;
  });
}

void leave_out_topics(Plan& plan, const Chaos& chaos, std::uint64_t seed) {
  RandomStream random{seed, "chaos/topics"};
  for (const std::string& name : chaos.optional_topics) {
    if (random.one_in(2)) remove_topic(plan, name);
  }
}

void draw_nodes(Plan& plan, const Chaos& chaos, std::uint64_t seed) {
  RandomStream random{seed, "chaos/nodes"};
  plan.brokers = calls_for_a_cluster(chaos) ? pick(random, {3, 4, 5})
                                            : pick(random, {1, 2, 3, 3, 3, 3, 3, 4, 4, 5});
  plan.controllers = pick(random, {0, 0, 0, 0, 0, 1, 3, 3});
  if (plan.controllers == 0) {
    plan.voters = std::min<std::int64_t>(plan.brokers, pick(random, {1, 3, 3, 3, 3, 5}));
  }
  if (plan.brokers > 2) plan.racks = pick(random, {0, 0, 2, 3});

  const bool has_spare = plan.brokers > 1 && plan.voters.value_or(0) < plan.brokers &&
                         std::ranges::count(chaos.faults, FaultKind::add_broker) > 0;
  if (!has_spare || !random.one_in(3)) return;
  const std::chrono::milliseconds at{
      random.between(0, plan.duration / std::chrono::milliseconds{2})};
  plan.faults.push_back(
      {.kind = FaultKind::add_broker, .at = at, .target = {Target::Kind::broker, plan.brokers}});
}

void draw_replicas(Plan& plan, const Chaos& chaos, std::uint64_t seed) {
  RandomStream random{seed, "chaos/replicas"};
  const auto has_harsh_faults = std::ranges::any_of(plan.faults, std::not_fn(is_late));
  if (has_harsh_faults || plan.config.contains("default.replication.factor")) return;

  const bool is_careful = calls_for_a_cluster(chaos) || !random.one_in(4);
  for (TopicPlan& topic : plan.topics) {
    const std::int64_t wanted = pick(random, {is_careful ? 3 : 1, 2, 3, 3, 3, 3, 5});
    if (!topic.replicas) topic.replicas = std::min(wanted, early_brokers(plan));
    const std::int64_t in_sync = pick(random, {is_careful ? 2 : 1, is_careful ? 2 : 1, 2, 2, 2, 3});
    if (sets_topic_default(plan.config, "min.insync.replicas")) continue;
    topic.config.emplace("min.insync.replicas", std::to_string(std::min(in_sync, *topic.replicas)));
  }
}

Mix draw_mix(const Plan& plan, const Chaos& chaos, std::uint64_t seed) {
  RandomStream random{seed, "chaos/mix"};
  std::vector<FaultKind> suitable;
  std::ranges::copy_if(chaos.faults, std::back_inserter(suitable),
                       [&](FaultKind kind) { return suits(kind, plan); });
  Mix mix{.every = chaos.every};
  if (suitable.empty()) return mix;

  // With few kinds on, each strikes often enough to meet itself.
  const std::uint64_t percent_on = pick(random, {25U, 50U, 80U});
  for (const FaultKind kind : suitable) {
    if (random.below(100) < percent_on) mix.kinds.push_back(kind);
  }
  // An operator alone may find no topic to act on.
  if (!std::ranges::all_of(suitable, is_operators)) std::erase_if(suitable, is_operators);
  if (std::ranges::none_of(suitable, [&](FaultKind kind) { return mix.has(kind); })) {
    mix.kinds.push_back(pick_from(random, suitable));
  }
  mix.siege = chaos.draws_settings && plan.brokers > 1 && random.one_in(5);
  return mix;
}

Scenario expand(Scenario scenario, std::uint64_t seed) {
  scenario.seed = seed;
  if (!scenario.chaos) return scenario;
  const Chaos& chaos = *scenario.chaos;
  Plan& plan = scenario.plan;
  leave_out_topics(plan, chaos, seed);
  const Plan given = plan;
  if (chaos.draws_shape) draw_nodes(plan, chaos, seed);
  if (chaos.draws_settings) draw_replicas(plan, chaos, seed);
  const Mix mix = draw_mix(plan, chaos, seed);
  if (chaos.draws_settings) {
    draw_settings(plan, mix, seed);
    draw_coordination(plan, seed);
  }
  spare_old_transactions(plan);
  draw_faults(plan, given, mix, seed);
  scenario.chaos.reset();
  return scenario;
}

}  // namespace reprise::sim
