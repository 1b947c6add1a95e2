#include <algorithm>

#include <fmt/core.h>

#include "core/metadata/topic_settings.hpp"
#include "sim/cluster/workloads.hpp"
#include "sim/scenario/chaos.hpp"

namespace reprise::sim {
namespace {

using Choices = std::initializer_list<const char*>;

// Defaults for topics are drawn on the broker, where a topic's own setting overrides them.
void draw_broker_settings(SettingValues& config, bool loses_power, Random& random) {
  const auto draw = [&](const char* name, Choices choices) {
    config.emplace(name, pick(random, choices));
  };
  const auto draw_default = [&](std::string_view topic_setting, Choices choices) {
    const char* value = pick(random, choices);
    if (sets_topic_default(config, topic_setting)) return;
    config.emplace(find_topic_setting(topic_setting)->other_names().front().name, value);
  };
  draw("log.journal.bytes", {"0", "4096", "32768", "1048576"});
  draw("log.flush.offset.checkpoint.interval.ms", {"50", "700", "5000", "60000"});
  draw("log.retention.check.interval.ms", {"100", "500", "2000"});
  draw("fetch.max.bytes", {"1024", "57671680", "57671680"});
  draw("connections.max.idle.ms", {"1500", "600000", "600000"});
  draw_default("segment.bytes", {"1024", "4096", "16384", "1073741824"});
  draw_default("segment.ms", {"300", "2000", "604800000"});
  draw_default("index.interval.bytes", {"0", "256", "4096"});
  draw_default("message.timestamp.type", {"CreateTime", "CreateTime", "LogAppendTime"});
  if (!loses_power) draw_default("write.caching", {"false", "true"});
}

// A drawn value that does not go with the given ones is dropped.
void draw_client_setting(SettingValues& config, const char* name, Choices choices, Random& random,
                         std::invocable<SettingValues> auto load) {
  const auto [entry, is_new] = config.emplace(name, pick(random, choices));
  if (is_new && !load(config)) config.erase(entry);
}

void draw_producer_settings(SettingValues& config, Random& random) {
  const auto draw = [&](const char* name, Choices choices) {
    draw_client_setting(config, name, choices, random, producer_settings);
  };
  draw("compression.type", {"none", "gzip", "snappy", "lz4", "zstd"});
  draw("batch.size", {"0", "600", "16384"});
  draw("linger.ms", {"0", "5", "100"});
  draw("retry.backoff.ms", {"5", "100"});
  draw("request.timeout.ms", {"400", "2000", "30000"});
  draw("delivery.timeout.ms", {"1000", "3000", "120000", "120000"});
}

// A broker may forget only a producer that has long stopped retrying, so the two go together.
void draw_producer_expiry(Plan& plan, Random& random) {
  const auto has_own_timing = [](const ProducerPlan& producer) {
    return producer.config.contains("delivery.timeout.ms") ||
           producer.config.contains("request.timeout.ms") || producer.config.contains("linger.ms");
  };
  if (!random.one_in(4) || std::ranges::any_of(plan.producers, has_own_timing)) return;
  if (!plan.config.emplace("producer.id.expiration.ms", "12000").second) return;
  for (ProducerPlan& producer : plan.producers) {
    producer.config["request.timeout.ms"] = "2000";
    producer.config["delivery.timeout.ms"] = "3000";
  }
}

void draw_consumer_settings(SettingValues& config, Random& random) {
  const auto draw = [&](const char* name, Choices choices) {
    draw_client_setting(config, name, choices, random, consumer_settings);
  };
  draw("max.partition.fetch.bytes", {"500", "5000", "1048576"});
  draw("fetch.min.bytes", {"1", "400", "4000"});
  draw("fetch.max.wait.ms", {"100", "500"});
  draw("request.timeout.ms", {"2000", "30000"});
}

}  // namespace

bool sets_topic_default(const SettingValues& broker_config, std::string_view topic_setting) {
  return std::ranges::any_of(
      find_topic_setting(topic_setting)->other_names(),
      [&](const SettingAlias& alias) { return broker_config.contains(alias.name); });
}

void draw_settings(Plan& plan, std::uint64_t seed) {
  const bool loses_power = std::ranges::count(plan.faults, FaultKind::power_loss, &Fault::kind) > 0;
  RandomStream for_brokers{seed, "chaos/brokers"};
  draw_broker_settings(plan.config, loses_power, for_brokers);
  draw_producer_expiry(plan, for_brokers);
  for (std::size_t i = 0; i < plan.producers.size(); ++i) {
    RandomStream random{seed, fmt::format("chaos/producer/{}", i)};
    draw_producer_settings(plan.producers[i].config, random);
  }
  for (std::size_t i = 0; i < plan.consumers.size(); ++i) {
    RandomStream random{seed, fmt::format("chaos/consumer/{}", i)};
    draw_consumer_settings(plan.consumers[i].config, random);
  }
}

Scenario expand(Scenario scenario, std::uint64_t seed) {
  scenario.seed = seed;
  if (!scenario.chaos) return scenario;
  draw_faults(scenario.plan, *scenario.chaos, seed);
  if (scenario.chaos->draws_settings) draw_settings(scenario.plan, seed);
  scenario.chaos.reset();
  return scenario;
}

}  // namespace reprise::sim
