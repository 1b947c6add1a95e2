// What [chaos] draws. Each draw is a statement of its own, since compilers order arguments freely.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "core/metadata/topic_settings.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/world/random_stream.hpp"

namespace reprise::sim {

// What one run is to suffer.
struct Mix {
  std::vector<FaultKind> kinds;
  Duration every{};
  // The faults come early, and the last stays to the end. So there is time to see whether the rest
  // of the cluster carries on.
  bool siege = false;

  bool has(FaultKind kind) const { return std::ranges::count(kinds, kind) > 0; }
};

// What is absent matters too: an idle node or an unused coordinator takes other paths.
void leave_out_topics(Plan& plan, const Chaos& chaos, std::uint64_t seed);

// In this order. Each adds to the plan only where that is silent.
void draw_nodes(Plan& plan, const Chaos& chaos, std::uint64_t seed);
void draw_replicas(Plan& plan, const Chaos& chaos, std::uint64_t seed);
Mix draw_mix(const Plan& plan, const Chaos& chaos, std::uint64_t seed);
void draw_settings(Plan& plan, const Mix& mix, std::uint64_t seed);
void draw_coordination(Plan& plan, std::uint64_t seed);
// The first generation of transactions is not safe against a request that arrives after its retry.
void spare_old_transactions(Plan& plan);
// `given` is the plan before anything was drawn.
void draw_faults(Plan& plan, const Plan& given, const Mix& mix, std::uint64_t seed);

std::int64_t replicas_of(const TopicPlan& topic, const Plan& plan);
TopicSettings settings_of(const TopicPlan& topic, const Plan& plan);
bool uses_old_transactions(const ProducerPlan& producer);
// Whether every record that is acknowledged is on two brokers.
bool keeps_two_copies(const Plan& plan);

// Whether the broker's settings give topics a default for this setting, under any of its names.
bool sets_topic_default(const SettingValues& broker_config, std::string_view topic_setting);

template <class Choices>
auto pick_from(Random& random, const Choices& choices) {
  return std::data(choices)[random.below(std::size(choices))];
}

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return pick_from(random, choices);
}

using SettingChoices = std::initializer_list<const char*>;

// Defaults for topics are drawn on the broker, where a topic's own setting overrides them.
void draw_topic_default(SettingValues& config, std::string_view topic_setting,
                        SettingChoices choices, Random& random);
// A drawn value that does not go with the given ones is dropped.
void draw_setting(ProducerPlan& producer, const char* name, SettingChoices choices, Random& random);
void draw_setting(ConsumerPlan& consumer, const char* name, SettingChoices choices, Random& random);

}  // namespace reprise::sim
