#include "sim/world/link.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

namespace reprise::sim {

using namespace std::chrono_literals;

Link::Link(std::uint64_t seed, const Host& from, const Host& to)
    : from_(from),
      to_(to),
      id_(scramble(stable_hash(from.name)) ^ stable_hash(to.name)),
      random_(seed, fmt::format("link/{}/{}", from.name, to.name)),
      latency_(&from == &to ? Duration{10us} : random_.duration(50us, 500us)) {}

Duration Link::draw_delay(Flow flow) {
  const Duration jitter = random_.one_in(64) ? Duration{10ms} : latency_;
  Duration delay = latency_ + random_.duration(0ns, jitter);
  for (const Rule& rule : rules_) {
    if (rule.applies_to(flow)) delay += rule.hindrance->delay;
  }
  return delay;
}

bool Link::is_cut(Flow flow) const {
  return std::ranges::any_of(
      rules_, [&](const Rule& rule) { return rule.hindrance->cuts && rule.applies_to(flow); });
}

void Link::stall_until(Duration time) {
  stalled_until_ = std::max(stalled_until_, time);
}

Duration Link::stalled_until() const {
  return std::max({stalled_until_, from_.stalled_until, to_.stalled_until});
}

std::uint64_t Link::allowance(Flow flow, Duration now) const {
  constexpr std::int64_t bursts_a_second = 100;
  const std::optional<std::int64_t> limit = bandwidth(flow);
  if (!limit) return std::numeric_limits<std::uint64_t>::max();
  return now < busy_until_ ? 0 : static_cast<std::uint64_t>(1 + *limit / bursts_a_second);
}

void Link::spend(Flow flow, Duration now, std::uint64_t bytes) {
  if (const std::optional<std::int64_t> limit = bandwidth(flow)) {
    busy_until_ =
        std::max(busy_until_, now) + Duration{1s} * static_cast<std::int64_t>(bytes) / *limit;
  }
}

std::optional<std::int64_t> Link::bandwidth(Flow flow) const {
  std::optional<std::int64_t> least;
  for (const Rule& rule : rules_) {
    const std::optional<std::int64_t>& limit = rule.hindrance->bandwidth;
    if (limit && rule.applies_to(flow)) least = std::min(least.value_or(*limit), *limit);
  }
  return least;
}

void Link::hinder(const Hindrance& hindrance) {
  if (&from_ == &to_) return;
  const auto covers = [&](const Host& one, const Host& other) {
    return hindrance.from.contains(one.name) && hindrance.to.contains(other.name);
  };
  if (covers(from_, to_)) {
    rules_.push_back({&hindrance, false});
  } else if (!hindrance.one_way && covers(to_, from_)) {
    rules_.push_back({&hindrance, true});
  }
}

void Link::clear(const Hindrance& hindrance) {
  std::erase_if(rules_, [&](const Rule& rule) { return rule.hindrance == &hindrance; });
}

bool Link::hinders_all_flows() const {
  return std::ranges::any_of(rules_, [](const Rule& rule) { return !rule.hindrance->port; });
}

bool Link::Rule::applies_to(Flow flow) const {
  return !hindrance->port || hindrance->port == (on_way_back ? flow.from_port : flow.to_port);
}

}  // namespace reprise::sim
