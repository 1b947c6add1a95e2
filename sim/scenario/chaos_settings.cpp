#include <algorithm>

#include <fmt/core.h>

#include "sim/cluster/workloads.hpp"
#include "sim/scenario/chaos.hpp"

namespace reprise::sim {
namespace {

void draw_broker_settings(SettingValues& config, bool may_cache, Random& random) {
  const auto draw = [&](const char* name, SettingChoices choices) {
    config.emplace(name, pick(random, choices));
  };
  const auto draw_default = [&](std::string_view topic_setting, SettingChoices choices) {
    draw_topic_default(config, topic_setting, choices, random);
  };
  draw("log.journal.bytes", {"0", "4096", "32768", "1048576"});
  draw("log.flush.offset.checkpoint.interval.ms", {"50", "700", "5000", "60000"});
  draw("log.retention.check.interval.ms", {"100", "500", "2000"});
  draw("fetch.max.bytes", {"1024", "57671680", "57671680"});
  draw("connections.max.idle.ms", {"1500", "600000", "600000"});
  draw("log.scrub.interval.ms", {"0", "2000", "6000", "6000", "604800000"});
  draw("log.scrub.bytes.per.second", {"20000", "8388608"});
  draw("metadata.log.max.record.bytes.between.snapshots", {"500", "3000", "20971520"});
  draw("controlled.shutdown.enable", {"true", "true", "true", "false"});
  draw("leader.imbalance.check.interval.seconds", {"1", "4", "300"});
  draw("replica.fetch.max.bytes", {"700", "8000", "1048576"});
  draw("replica.fetch.response.max.bytes", {"2000", "10485760", "10485760"});
  draw("replica.fetch.backoff.ms", {"20", "250"});
  draw_default("segment.bytes", {"1024", "4096", "16384", "1073741824"});
  draw_default("segment.ms", {"300", "2000", "604800000"});
  draw_default("index.interval.bytes", {"0", "256", "4096"});
  draw_default("message.timestamp.type", {"CreateTime", "CreateTime", "LogAppendTime"});
  if (may_cache) draw_default("write.caching", {"false", "true"});
  draw_default("compression.type", {"producer", "producer", "producer", "uncompressed", "lz4"});

  draw("log.cleaner.backoff.ms", {"100", "400", "1500"});
  draw("log.cleaner.dedupe.buffer.size", {"200", "65536", "65536"});
  draw_default("min.cleanable.dirty.ratio", {"0", "0.1", "0.5"});
  draw_default("min.compaction.lag.ms", {"0", "0", "0", "700"});
  draw_default("delete.retention.ms", {"100", "1000", "1000", "86400000"});
  draw("log.disk.reserve.bytes", {"0", "4000", "30000", "30000"});
}

void draw_request_budget(SettingValues& config, Random& random) {
  if (random.one_in(8)) config.emplace("queued.max.request.bytes", pick(random, {"1024", "4096"}));
}

// SCRAM is rare because each login hashes a password 8,192 times, in real time.
void draw_logins(SettingValues& config, Random& random) {
  if (!random.one_in(5)) return;
  config.emplace("security.inter.broker.protocol", "SASL_PLAINTEXT");
  const bool is_by_scram = random.one_in(6);
  const char* scram = pick(random, {"SCRAM-SHA-256", "SCRAM-SHA-256", "SCRAM-SHA-512"});
  config.emplace("sasl.enabled.mechanisms", is_by_scram ? scram : "PLAIN");
  if (random.one_in(3)) config.emplace("connections.max.reauth.ms", "5000");
}

// The cleaner leaves the newest segment alone, so there have to be others.
void draw_compacted_segments(Plan& plan, Random& random) {
  if (sets_topic_default(plan.config, "segment.bytes")) return;
  for (TopicPlan& topic : plan.topics) {
    if (!settings_of(topic, plan).compacts()) continue;
    topic.config.emplace("segment.bytes", pick(random, {"512", "1024", "4096"}));
  }
}

// They go together: a lease that is shorter than a heartbeat would only keep a cluster down.
void draw_timeouts(SettingValues& config, const Mix& mix, Random& random) {
  struct Timeout {
    const char* name;
    int brisk_ms;
  };
  constexpr Timeout timeouts[] = {{"broker.heartbeat.interval.ms", 400},
                                  {"broker.session.timeout.ms", 1400},
                                  {"controller.quorum.election.timeout.ms", 300},
                                  {"controller.quorum.fetch.timeout.ms", 1000},
                                  {"controller.quorum.request.timeout.ms", 700},
                                  {"replica.fetch.wait.max.ms", 400},
                                  {"replica.lag.time.max.ms", 1000},
                                  {"replica.socket.timeout.ms", 1000}};
  const int percent =
      mix.siege ? pick(random, {50, 70}) : pick(random, {0, 35, 100, 100, 100, 200});
  const auto is_given = [&](const Timeout& timeout) { return config.contains(timeout.name); };
  if (percent == 0 || std::ranges::any_of(timeouts, is_given)) return;
  for (const auto& [name, brisk_ms] : timeouts) {
    config[name] = std::to_string(brisk_ms * percent / 100);
  }
}

// With one copy, caching would only see to it that these faults are skipped. Those that the
// scenario names itself are never skipped.
bool may_cache(const Plan& plan, const Mix& mix) {
  const auto is_harmless = [](const Fault& fault) {
    return fault.kind != FaultKind::power_loss && fault.kind != FaultKind::corrupt &&
           fault.kind != FaultKind::disk_error;
  };
  const bool loses_cache = mix.has(FaultKind::power_loss) || mix.has(FaultKind::disk_error);
  return std::ranges::all_of(plan.faults, is_harmless) && (!loses_cache || keeps_two_copies(plan));
}

void draw_producer_settings(ProducerPlan& producer, const Mix& mix, Random& random) {
  const auto draw = [&](const char* name, SettingChoices choices) {
    draw_setting(producer, name, choices, random);
  };
  draw("compression.type", {"none", "gzip", "snappy", "lz4", "zstd"});
  draw("batch.size", {"0", "600", "16384", "16384"});
  draw("linger.ms", {"0", "5", "100"});
  draw("retry.backoff.ms", {"5", "100"});
  if (mix.siege) draw("request.timeout.ms", {"400", "1000"});
  draw("request.timeout.ms", {"400", "2000", "2000", "30000"});
  draw("socket.connection.setup.timeout.ms", {"500", "1000"});
  draw("delivery.timeout.ms", {"1000", "3000", "120000", "120000"});
}

// A broker may forget only a producer that has long stopped retrying, so the two go together.
// But no clock may cut that time short, and no network hold a request back for as long.
void draw_producer_expiry(Plan& plan, const Mix& mix, Random& random) {
  if (mix.siege || std::ranges::any_of(mix.kinds, strikes_clocks)) return;
  const auto has_own_timing = [](const ProducerPlan* producer) {
    return producer->config.contains("delivery.timeout.ms") ||
           producer->config.contains("request.timeout.ms") ||
           producer->config.contains("linger.ms");
  };
  if (!random.one_in(4) || std::ranges::any_of(all_producers(plan), has_own_timing)) return;
  if (!plan.config.emplace("producer.id.expiration.ms", "12000").second) return;
  for (ProducerPlan* producer : all_producers(plan)) {
    producer->config["request.timeout.ms"] = "2000";
    producer->config["delivery.timeout.ms"] = "3000";
  }
}

void draw_consumer_settings(ConsumerPlan& consumer, Random& random) {
  const auto draw = [&](const char* name, SettingChoices choices) {
    draw_setting(consumer, name, choices, random);
  };
  draw("max.partition.fetch.bytes", {"500", "5000", "1048576"});
  draw("fetch.min.bytes", {"1", "400", "4000"});
  draw("fetch.max.wait.ms", {"100", "500"});
  draw("request.timeout.ms", {"2000", "2000", "30000"});
  draw("socket.connection.setup.timeout.ms", {"1000", "10000"});
  draw("enable.fetch.sessions", {"true", "true", "false"});
}

}  // namespace

bool sets_topic_default(const SettingValues& broker_config, std::string_view topic_setting) {
  return std::ranges::any_of(
      find_topic_setting(topic_setting)->other_names(),
      [&](const SettingAlias& alias) { return broker_config.contains(alias.name); });
}

void draw_topic_default(SettingValues& config, std::string_view topic_setting,
                        SettingChoices choices, Random& random) {
  const char* value = pick(random, choices);
  if (sets_topic_default(config, topic_setting)) return;
  config.emplace(find_topic_setting(topic_setting)->other_names().front().name, value);
}

void draw_setting(ProducerPlan& producer, const char* name, SettingChoices choices,
                  Random& random) {
  const auto [entry, is_new] = producer.config.emplace(name, pick(random, choices));
  if (is_new && !producer_settings(producer.config)) producer.config.erase(entry);
}

void draw_setting(ConsumerPlan& consumer, const char* name, SettingChoices choices,
                  Random& random) {
  const auto [entry, is_new] = consumer.config.emplace(name, pick(random, choices));
  if (is_new && !consumer_settings(consumer.config, consumer.group)) consumer.config.erase(entry);
}

void draw_settings(Plan& plan, const Mix& mix, std::uint64_t seed) {
  RandomStream for_topics{seed, "chaos/compaction"};
  draw_compacted_segments(plan, for_topics);
  RandomStream for_brokers{seed, "chaos/brokers"};
  draw_broker_settings(plan.config, may_cache(plan, mix), for_brokers);
  draw_timeouts(plan.config, mix, for_brokers);
  draw_producer_expiry(plan, mix, for_brokers);
  RandomStream for_budget{seed, "chaos/budget"};
  draw_request_budget(plan.config, for_budget);
  RandomStream for_logins{seed, "chaos/logins"};
  draw_logins(plan.config, for_logins);
  for (int i = 0; ProducerPlan * producer : all_producers(plan)) {
    RandomStream random{seed, fmt::format("chaos/producer/{}", i++)};
    draw_producer_settings(*producer, mix, random);
  }
  for (int i = 0; ConsumerPlan * consumer : all_consumers(plan)) {
    RandomStream random{seed, fmt::format("chaos/consumer/{}", i++)};
    draw_consumer_settings(*consumer, random);
  }
}

}  // namespace reprise::sim
