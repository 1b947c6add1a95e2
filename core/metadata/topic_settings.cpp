#include "core/metadata/topic_settings.hpp"

#include <algorithm>

#include "core/base/nearest_name.hpp"
#include "core/base/text.hpp"

namespace reprise {
namespace {

Error unknown_topic_setting(std::string_view name) {
  std::vector<std::string_view> known;
  for (const auto& [store, setting] : declared_topic_settings()) known.push_back(setting.name);
  return fail(ErrorCode::invalid_config, "{} is no topic setting{}", quote(name),
              suggest_nearest_name(name, known));
}

Error not_a_dynamic_setting(std::string_view name) {
  std::vector<std::string_view> known;
  for (const auto& [store, setting] : declared_topic_settings()) {
    for (const SettingAlias& alias : setting.other_names()) known.push_back(alias.name);
  }
  for (const auto& [store, setting] : declared_throttle_settings()) known.push_back(setting.name);
  return fail(ErrorCode::invalid_config,
              "{} cannot be set while a broker runs: only the defaults for topics and the "
              "replication throttles can{}",
              quote(name), suggest_nearest_name(name, known));
}

struct ReplicaName {
  std::int64_t partition = 0;
  std::int64_t broker = 0;

  bool operator==(const ReplicaName&) const = default;
};

std::optional<ReplicaName> parse_replica_name(std::string_view item) {
  const std::size_t colon = item.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const ReplicaName name{parse_integer(item.substr(0, colon)).value_or(-1),
                         parse_integer(item.substr(colon + 1)).value_or(-1)};
  if (name.partition < 0 || name.broker < 0) return std::nullopt;
  return name;
}

Result<void> check_replica_list(std::string_view name, std::string_view value) {
  if (trimmed(value) == "*") return {};
  for (const std::string& item : list_items(value)) {
    if (parse_replica_name(item)) continue;
    return fail(ErrorCode::invalid_config,
                "{} cannot hold {}: write PARTITION:BROKER with commas between, or * alone", name,
                quote(item));
  }
  return {};
}

}  // namespace

bool TopicSettings::deletes() const {
  return std::ranges::count(cleanup_policy, "delete") > 0;
}

bool TopicSettings::compacts() const {
  return std::ranges::count(cleanup_policy, "compact") > 0;
}

bool TopicSettings::uses_log_append_time() const {
  return timestamp_type == "LogAppendTime";
}

// Syncing every write honours any bound on what may stay unsynced.
bool TopicSettings::caches_writes() const {
  constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();
  return write_caching && flush_messages == unbounded && flush_ms == unbounded;
}

std::size_t TopicSettings::min_insync_of(std::size_t replicas) const {
  if (min_insync_replicas == 0) return replicas >= 3 ? 2 : 1;
  return std::min(static_cast<std::size_t>(min_insync_replicas), replicas);
}

bool names_replica(const std::vector<std::string>& list, std::int32_t partition, NodeId broker) {
  return std::ranges::any_of(list, [&](const std::string& item) {
    return item == "*" || parse_replica_name(item) == ReplicaName{partition, broker.value};
  });
}

// Values were checked when they were set. One that only another release understands is passed over.
std::optional<LayeredValue> strongest_value(const Setting& setting, const SettingLayers& layers) {
  if (const auto own = layers.topic.find(setting.name); own != layers.topic.end()) {
    if (const auto value = parse_setting(setting, own->second)) {
      return LayeredValue{*value, SettingSource::topic};
    }
  }
  for (const auto& [values, source] : layers.of_brokers()) {
    const auto value = value_by_alias(setting, *values);
    if (value && *value) return LayeredValue{**value, source};
  }
  if (!setting.fallback) return std::nullopt;
  return LayeredValue{std::string{*setting.fallback}, SettingSource::fallback};
}

std::optional<LayeredValue> strongest_broker_value(const Setting& setting,
                                                   const SettingLayers& layers) {
  for (const auto& [values, source] : layers.of_brokers()) {
    const auto value = value_of(setting, *values);
    if (value && *value) return LayeredValue{**value, source};
  }
  return std::nullopt;
}

TopicSettings resolve_topic_settings(const SettingLayers& layers) {
  TopicSettings settings;
  for (const auto& [store, setting] : declared_topic_settings()) {
    if (store == nullptr) continue;
    if (const auto strongest = strongest_value(setting, layers)) store(settings, strongest->value);
  }
  settings.retention_bytes = std::max<std::int64_t>(settings.retention_bytes, -1);
  return settings;
}

TopicSettings resolve_topic_settings(const SettingValues& topic) {
  const SettingValues none;
  return resolve_topic_settings(SettingLayers{topic, none, none, none});
}

ThrottleRates resolve_throttle_rates(const SettingLayers& layers) {
  ThrottleRates rates;
  for (const auto& [store, setting] : declared_throttle_settings()) {
    if (store == nullptr) continue;
    if (const auto strongest = strongest_broker_value(setting, layers)) {
      store(rates, strongest->value);
    }
  }
  return rates;
}

Result<void> check_topic_values(const SettingValues& values) {
  for (const auto& [name, value] : values) {
    const Setting* setting = find_topic_setting(name);
    if (setting == nullptr) return unknown_topic_setting(name);
    TRY(parse_setting(*setting, value));
    if (name.ends_with(".throttled.replicas")) TRY(check_replica_list(name, value));
  }
  const TopicSettings settings = resolve_topic_settings(values);
  if (settings.min_compaction_lag <= settings.max_compaction_lag) return {};
  return fail(ErrorCode::invalid_config,
              "min.compaction.lag.ms is {}, and cannot exceed max.compaction.lag.ms, which is {}",
              settings.min_compaction_lag.count(), settings.max_compaction_lag.count());
}

Result<void> check_dynamic_broker_values(const SettingValues& values) {
  for (const auto& [name, value] : values) {
    const std::optional<Setting> setting = find_dynamic_broker_setting(name);
    if (!setting) return not_a_dynamic_setting(name);
    TRY(parse_setting(*setting, value));
  }
  return {};
}

std::vector<std::string> ignored_topic_values(const SettingValues& values) {
  std::vector<std::string> sentences;
  for (const auto& [name, value] : values) {
    const Setting* own = find_topic_setting(name);
    const std::optional<Setting> setting =
        own != nullptr ? *own : find_dynamic_broker_setting(name);
    if (!setting) continue;
    if (auto sentence = why_ignored(*setting, value)) sentences.push_back(std::move(*sentence));
  }
  return sentences;
}

const Setting* find_topic_setting(std::string_view name) {
  for (const auto& [store, setting] : declared_topic_settings()) {
    if (setting.name == name) return &setting;
  }
  return nullptr;
}

std::optional<Setting> find_topic_default(std::string_view broker_name) {
  for (const auto& [store, setting] : declared_topic_settings()) {
    for (const SettingAlias& alias : setting.other_names()) {
      if (alias.name == broker_name) return setting.known_as(alias);
    }
  }
  return std::nullopt;
}

std::optional<Setting> find_dynamic_broker_setting(std::string_view name) {
  for (const auto& [store, setting] : declared_throttle_settings()) {
    if (setting.name == name) return setting;
  }
  return find_topic_default(name);
}

}  // namespace reprise
