#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/ids.hpp"
#include "core/base/settings.hpp"

namespace reprise {

// What applies to one topic. Get one from resolve_topic_settings(): the defaults are in the table.
struct TopicSettings {
  std::int64_t segment_bytes = 0;
  std::chrono::milliseconds segment_ms{};
  std::chrono::milliseconds retention_ms{};  // -1: for ever.
  std::int64_t retention_bytes = 0;          // -1: no limit.
  std::int64_t index_interval_bytes = 0;
  std::int64_t max_message_bytes = 0;
  std::int64_t min_insync_replicas = 0;  // 0: not set. See min_insync_of().
  std::int64_t timestamp_before_max_ms = 0;
  std::int64_t timestamp_after_max_ms = 0;
  std::string timestamp_type;
  std::vector<std::string> cleanup_policy;
  std::chrono::milliseconds delete_retention{};
  std::chrono::milliseconds min_compaction_lag{};
  std::chrono::milliseconds max_compaction_lag{};
  double min_dirty_ratio = 0;
  std::string compression_type;
  std::int32_t gzip_level = 0;
  std::int32_t lz4_level = 0;
  std::int32_t zstd_level = 0;
  bool write_caching = false;
  std::int64_t flush_messages = 0;
  std::int64_t flush_ms = 0;
  bool unclean_election = false;
  // Each item is "*" or "PARTITION:BROKER".
  std::vector<std::string> throttled_leaders;
  std::vector<std::string> throttled_followers;

  bool deletes() const;
  bool compacts() const;
  bool uses_log_append_time() const;
  // Whether acks=all is answered before the sync.
  bool caches_writes() const;
  // How many of a partition's replicas must be in sync for acks=all.
  std::size_t min_insync_of(std::size_t replicas) const;

  bool operator==(const TopicSettings&) const = default;
};

// Whether one of TopicSettings' throttled lists names this replica.
bool names_replica(const std::vector<std::string>& list, std::int32_t partition, NodeId broker);

// Bytes a second for throttled replicas that are not in sync. Empty: no limit.
struct ThrottleRates {
  std::optional<std::int64_t> leader;
  std::optional<std::int64_t> follower;
};

// Numbered as in DescribeConfigs.
enum class SettingSource : std::int8_t {
  topic = 1,
  broker = 2,
  cluster = 3,
  file = 4,
  fallback = 5,
};

// Strongest first. The topic's own values go by their topic names (retention.ms), the others by
// their broker names (log.retention.ms).
struct SettingLayers {
  const SettingValues& topic;
  const SettingValues& broker;   // Set at run time for this broker.
  const SettingValues& cluster;  // Set at run time for all brokers.
  const SettingValues& file;     // Given at start-up.

  std::array<std::pair<const SettingValues*, SettingSource>, 3> of_brokers() const {
    return {{{&broker, SettingSource::broker},
             {&cluster, SettingSource::cluster},
             {&file, SettingSource::file}}};
  }
};

struct LayeredValue {
  std::string value;
  SettingSource source = SettingSource::fallback;
};

std::optional<LayeredValue> strongest_value(const Setting& setting, const SettingLayers& layers);
// For a setting that no topic has, and that has no default.
std::optional<LayeredValue> strongest_broker_value(const Setting& setting,
                                                   const SettingLayers& layers);

TopicSettings resolve_topic_settings(const SettingLayers& layers);
ThrottleRates resolve_throttle_rates(const SettingLayers& layers);
// With nothing set on any broker.
TopicSettings resolve_topic_settings(const SettingValues& topic);

// Both fail with invalid_config. The broker settings that can change at run time are the defaults
// for topics, and the throttles' rates.
Result<void> check_topic_values(const SettingValues& values);
Result<void> check_dynamic_broker_values(const SettingValues& values);

// A sentence for each value that is accepted and has no effect yet. Takes broker names too.
std::vector<std::string> ignored_topic_values(const SettingValues& values);

// Sorted by name. A setting's aliases are its broker names.
std::span<const Declared<TopicSettings>> declared_topic_settings();
const Setting* find_topic_setting(std::string_view name);
// As it is known by that broker name.
std::optional<Setting> find_topic_default(std::string_view broker_name);

// Sorted by name. These belong to brokers, not to topics.
std::span<const Declared<ThrottleRates>> declared_throttle_settings();
// A default for topics, or a throttle's rate.
std::optional<Setting> find_dynamic_broker_setting(std::string_view name);

}  // namespace reprise
