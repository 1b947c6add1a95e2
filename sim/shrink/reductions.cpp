#include "sim/shrink/reductions.hpp"

#include <algorithm>
#include <set>

#include "sim/shrink/plan_edits.hpp"

namespace reprise::sim {
namespace {

constexpr std::chrono::seconds one_second{1};

struct Stretch {
  std::size_t first = 0;
  std::size_t count = 0;
};

// The whole, its halves, its quarters, and so on down to each one; the later ones first, since a
// run stays the same up to the first fault that is missing.
std::vector<Stretch> stretches_of(std::size_t size) {
  std::vector<Stretch> stretches;
  for (std::size_t count = size; count > 0; count = count == 1 ? 0 : (count + 1) / 2) {
    for (std::size_t end = size; end > 0; end -= std::min(end, count)) {
      stretches.push_back({end - std::min(end, count), std::min(end, count)});
    }
  }
  return stretches;
}

std::vector<SettingValues*> settings_in(Plan& plan) {
  std::vector<SettingValues*> all{&plan.config};
  for (TopicPlan& topic : plan.topics) all.push_back(&topic.config);
  for (ProducerPlan* producer : all_producers(plan)) all.push_back(&producer->config);
  for (ConsumerPlan* consumer : all_consumers(plan)) all.push_back(&consumer->config);
  return all;
}

// Counts through all of the plan's tables.
Plan without_settings(Plan plan, Stretch gone) {
  std::size_t place = 0;
  for (SettingValues* table : settings_in(plan)) {
    std::erase_if(*table, [&](const auto& /*setting*/) {
      const std::size_t index = place++;
      return gone.first <= index && index < gone.first + gone.count;
    });
  }
  return plan;
}

Plan with_idle_time_cut(Plan plan, Duration until, Duration cut) {
  for (Fault& fault : plan.faults) {
    if (fault.at >= until) fault.at -= cut;
  }
  return ending_at(plan, plan.duration - cut);
}

// Returns whether it has changed. What is shorter than the unit is left as it is.
bool round_to(Duration unit, Duration& time) {
  if (time < unit || time % unit == Duration{}) return false;
  time = (time + unit / 2) / unit * unit;
  return true;
}

bool round_to(Duration unit, Fault& fault) {
  bool has_changed = round_to(unit, fault.at);
  has_changed |= round_to(unit, fault.after);
  if (fault.length) has_changed |= round_to(unit, *fault.length);
  if (fault.delay) has_changed |= round_to(unit, *fault.delay);
  return has_changed;
}

}  // namespace

std::vector<Plan> end_sooner(const Plan& plan) {
  std::set<Duration> ends;
  for (const std::int64_t eighths : {1, 2, 4, 6, 7}) {
    ends.insert(std::chrono::ceil<std::chrono::seconds>(plan.duration * eighths / 8));
  }
  std::vector<Plan> plans;
  for (const Duration end : ends) {
    if (end < plan.duration) plans.push_back(ending_at(plan, end));
  }
  return plans;
}

std::vector<Plan> drop_faults(const Plan& plan) {
  const std::vector<Stretch> stretches = stretches_of(plan.faults.size());
  std::vector<Plan> plans;
  plans.reserve(stretches.size());
  for (const auto [first, count] : stretches) plans.push_back(without_faults(plan, first, count));
  return plans;
}

std::vector<Plan> drop_topics(const Plan& plan) {
  std::vector<Plan> plans;
  if (plan.topics.size() < 2) return plans;
  for (const TopicPlan& kept : plan.topics) {
    Plan& alone = plans.emplace_back(plan);
    for (const TopicPlan& other : plan.topics) {
      if (other.name != kept.name) alone = without_topic(alone, other.name);
    }
  }
  for (const TopicPlan& topic : plan.topics) plans.push_back(without_topic(plan, topic.name));
  return plans;
}

std::vector<Plan> drop_clients(const Plan& plan) {
  std::vector<Plan> plans;
  if (!plan.auditors.empty()) plans.emplace_back(plan).auditors.clear();
  const auto drop_each = [&](Target::Kind kind, std::int64_t count) {
    for (std::int64_t index = 0; index < count; ++index) {
      plans.push_back(without_client(plan, kind, index));
    }
  };
  drop_each(Target::Kind::pipeline, std::ssize(plan.pipelines));
  drop_each(Target::Kind::consumer, std::ssize(plan.consumers));
  drop_each(Target::Kind::producer, std::ssize(plan.producers));
  return plans;
}

std::vector<Plan> drop_partitions(const Plan& plan) {
  std::vector<Plan> plans;
  for (const TopicPlan& topic : plan.topics) {
    for (std::int64_t fewer = 1; fewer < topic.partitions; fewer *= 2) {
      plans.push_back(with_partitions(plan, topic.name, fewer));
    }
  }
  return plans;
}

std::vector<Plan> drop_spare_nodes(const Plan& plan) {
  std::int64_t brokers_needed = 3;
  for (const TopicPlan& topic : plan.topics) {
    brokers_needed = std::max(brokers_needed, topic.replicas.value_or(0));
  }
  std::vector<Plan> plans;
  for (std::int64_t id = plan.nodes(); id >= 1; --id) {
    const bool is_spare = id <= plan.brokers ? plan.brokers > brokers_needed : plan.controllers > 3;
    if (is_spare) plans.push_back(without_node(plan, id));
  }
  return plans;
}

std::vector<Plan> drop_nodes(const Plan& plan) {
  std::vector<Plan> plans;
  if (plan.controllers > 1) {
    Plan& combined = plans.emplace_back(plan);
    while (combined.controllers > 0) combined = without_node(combined, combined.nodes());
  }
  const std::int64_t first = plan.brokers > 1 ? 1 : 2;
  for (std::int64_t id = plan.nodes(); id >= first; --id) plans.push_back(without_node(plan, id));
  if (plan.racks > 0) plans.emplace_back(plan).racks = 0;
  return plans;
}

std::vector<Plan> drop_settings(const Plan& plan) {
  Plan counted = plan;
  std::size_t count = 0;
  for (const SettingValues* table : settings_in(counted)) count += table->size();
  const std::vector<Stretch> stretches = stretches_of(count);
  std::vector<Plan> plans;
  plans.reserve(stretches.size());
  for (const Stretch stretch : stretches) plans.push_back(without_settings(plan, stretch));
  return plans;
}

std::vector<Plan> strike_sooner(const Plan& plan) {
  std::set<Duration> times;
  for (const Fault& fault : plan.faults) times.insert(fault.at);
  std::vector<Plan> plans;
  Duration previous{};
  for (const Duration time : times) {
    const auto idle = std::chrono::floor<std::chrono::seconds>(time - previous - one_second);
    for (const std::chrono::seconds cut : {idle, idle / 2}) {
      if (cut >= one_second) plans.push_back(with_idle_time_cut(plan, time, cut));
    }
    previous = time;
  }
  return plans;
}

std::vector<Plan> simplify_clients(const Plan& plan) {
  std::vector<Plan> plans;
  for (std::size_t index = 0; index < plan.producers.size(); ++index) {
    const ProducerPlan& producer = plan.producers[index];
    if (producer.large_size > 0) plans.emplace_back(plan).producers[index].large_size = 0;
    if (producer.lifetime) plans.emplace_back(plan).producers[index].lifetime.reset();
    if (producer.burst > 1) plans.emplace_back(plan).producers[index].burst = 1;
    if (producer.abort_one_in > 0) plans.emplace_back(plan).producers[index].abort_one_in = 0;
  }
  for (std::size_t index = 0; index < plan.consumers.size(); ++index) {
    const ConsumerPlan& consumer = plan.consumers[index];
    if (consumer.lifetime) plans.emplace_back(plan).consumers[index].lifetime.reset();
    if (consumer.work > Duration{}) plans.emplace_back(plan).consumers[index].work = {};
  }
  return plans;
}

std::vector<Plan> round_times(const Plan& plan) {
  std::vector<Plan> plans;
  for (const int milliseconds : {1000, 100, 1}) {
    for (std::size_t index = 0; index < plan.faults.size(); ++index) {
      Plan rounded = plan;
      if (round_to(std::chrono::milliseconds{milliseconds}, rounded.faults[index])) {
        plans.push_back(std::move(rounded));
      }
    }
  }
  return plans;
}

}  // namespace reprise::sim
