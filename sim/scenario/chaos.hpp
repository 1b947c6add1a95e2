// What [chaos] draws. Each draw is a statement of its own, since compilers order arguments freely.
#pragma once

#include <initializer_list>
#include <string_view>

#include "sim/scenario/scenario.hpp"
#include "sim/world/random_stream.hpp"

namespace reprise::sim {

// Adds the faults of one run to those that the plan has.
void draw_faults(Plan& plan, const Chaos& chaos, std::uint64_t seed);
// Adds settings where the plan has none. They keep every promise under the plan's faults.
void draw_settings(Plan& plan, std::uint64_t seed);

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

}  // namespace reprise::sim
