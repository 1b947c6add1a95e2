#include "sim/scenario/plan_reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "core/controller/topic_name.hpp"
#include "core/metadata/topic_settings.hpp"
#include "sim/cluster/shape.hpp"
#include "sim/scenario/words.hpp"

namespace reprise::sim {
namespace {

constexpr std::size_t most_faults = 100'000;

void read_shape(const Section& section, Plan& plan) {
  constexpr std::int64_t most_voters = 9;
  plan.brokers = section.integer("brokers", 1, 100).value_or(1);
  plan.controllers = section.integer("controllers", 0, most_voters).value_or(0);
  plan.voters = section.integer("voters", 1, most_voters);
  plan.racks = section.integer("racks", 0, 100).value_or(0);
  if (plan.controllers > 0 && plan.voters && plan.voters != plan.controllers) {
    section.complain_at("voters", "with controllers, those are the voters: remove voters");
  } else if (plan.controllers == 0 && plan.voters > plan.brokers) {
    section.complain_at(
        "voters", fmt::format("voters cannot exceed the brokers, which are {}", plan.brokers));
  }
}

void read_cluster(const Section& section, Scenario& scenario) {
  section.allow_only({"brokers", "controllers", "voters", "racks", "config"});
  read_shape(section, scenario.plan);

  const std::vector<SettingAssignment> given = section.settings("config");
  for (const auto& [key, value, origin] : given) scenario.plan.config[key] = trimmed(value);
  const Result<LoadedSettings> loaded =
      load_node_settings(shape_of(scenario.plan), NodeId{1}, given);
  if (!loaded) return section.complain(loaded.error());
  std::ranges::copy(loaded->notices, std::back_inserter(scenario.notices));

  // A broker only warns of a name that it does not know. A story that rests on one is wrong.
  for (const auto& [key, value, origin] : given) {
    if (is_broker_setting(key)) continue;
    const std::vector<SettingAssignment> alone{{key, value}};
    const std::string warning = load_node_settings({}, NodeId{1}, alone)->warnings.at(0);
    const std::size_t advice = std::min(warning.rfind("; did you mean"), warning.size());
    section.complain(fail(ErrorCode::invalid_config, "{}: {} is no broker setting{}", origin,
                          quote(key), warning.substr(advice)));
  }
}

TopicPlan read_topic(const Section& section, Scenario& scenario) {
  section.allow_only({"name", "partitions", "replicas", "config"});
  section.require("name", "\"orders\"");
  TopicPlan topic{section.text("name").value_or("")};
  if (const Result<void> named = check_topic_name(topic.name); !named) {
    section.complain_at("name", named.error().message);
  }
  if (std::ranges::count(scenario.plan.topics, topic.name, &TopicPlan::name) > 0) {
    section.complain_at("name", fmt::format("there is a topic {} already", quote(topic.name)));
  }
  topic.partitions = section.integer("partitions", 1, 1000).value_or(topic.partitions);
  topic.replicas = section.integer("replicas", 1, 100);
  if (topic.replicas > scenario.plan.brokers) {
    section.complain_at("replicas", fmt::format("replicas cannot exceed the brokers, which are {}",
                                                scenario.plan.brokers));
  }
  topic.config = read_topic_config(section, scenario.notices);
  return topic;
}

// Every record stays in memory, on the simulated disk and in the history.
void refuse_what_cannot_fit(const Section& root, const Plan& plan) {
  constexpr double most_bytes = 4e9;
  constexpr double history_bytes_a_record = 400;
  double bytes_a_second = 0;
  for (const ProducerPlan& producer : plan.producers) {
    const std::int64_t mean = producer.size + producer.large_size / producer.large_one_in;
    bytes_a_second += producer.rate * (static_cast<double>(mean) + history_bytes_a_record);
  }
  const auto copies = static_cast<double>(std::min<std::int64_t>(plan.brokers, 3));
  const double bytes =
      copies * bytes_a_second * std::chrono::duration<double>{plan.duration}.count();
  if (bytes <= most_bytes) return;
  root.complain_at("duration", fmt::format("this run would need some {:.0f} GB of memory: shorten "
                                           "duration, or lower the producers' rate or size",
                                           bytes / 1e9));
}

}  // namespace

SettingValues read_config(const Section& section, std::string_view key, SettingCheck check) {
  SettingValues values;
  for (const auto& [name, value, origin] : section.settings(key)) {
    if (name == "bootstrap.servers") {
      section.complain_at(key, "the simulator sets bootstrap.servers itself: remove it");
    } else if (const Result<void> checked = check(name, value); !checked) {
      section.complain(fail(checked.code(), "{}: {}", origin, checked.error().message));
    }
    values[name] = value;
  }
  return values;
}

std::string read_topic_name(const Section& section, const Plan& plan, std::string_view key) {
  if (plan.topics.empty()) {
    section.complain_at(key, "the scenario has no topic: add a [[topic]] with a name");
    return {};
  }
  std::vector<std::string_view> names;
  names.reserve(plan.topics.size());
  for (const TopicPlan& topic : plan.topics) names.push_back(topic.name);
  std::string name = section.text(key).value_or(plan.topics.front().name);
  section.accept(key, find_word(name, names, "[[topic]] of this scenario"));
  return name;
}

SettingValues read_topic_config(const Section& section, std::vector<std::string>& notices) {
  SettingValues values =
      read_config(section, "config", [](std::string_view name, std::string_view value) {
        return check_topic_values({{std::string{name}, std::string{value}}});
      });
  for (const std::string& sentence : ignored_topic_values(values)) {
    notices.push_back(fmt::format("{}: {}", section.origin_of("config"), sentence));
  }
  return values;
}

void read_plan(const Section& root, Scenario& scenario) {
  Plan& plan = scenario.plan;
  plan.duration =
      root.duration("duration", std::chrono::milliseconds{1}, longest_run).value_or(plan.duration);
  if (const std::optional<Section> cluster = root.table("cluster")) {
    read_cluster(*cluster, scenario);
  }
  for (const Section& section : root.tables("topic", most_tables)) {
    plan.topics.push_back(read_topic(section, scenario));
  }
  if (plan.topics.empty() && (!plan.app || root.has("chaos"))) read_topic_name(root, plan);
  read_clients(root, plan);
  if (plan.app) read_checks(root, plan);
  for (const Section& section : root.tables("fault", most_faults)) {
    plan.faults.push_back(read_fault(section, scenario));
  }
  refuse_what_cannot_fit(root, plan);
}

}  // namespace reprise::sim
