#include "core/controller/min_isr.hpp"

#include "core/metadata/topic_settings.hpp"

namespace reprise {
namespace {

std::int64_t number_or_zero(const Result<std::optional<std::string>>& value) {
  return value && *value ? parse_integer(**value).value_or(0) : 0;
}

}  // namespace

MinIsrRule::MinIsrRule(const Grounds& grounds)
    : grounds_(grounds), setting_(*find_topic_setting("min.insync.replicas")) {}

void MinIsrRule::heed(const MetadataRecord& record) {
  if (const auto* topic = std::get_if<TopicSettingsReplaced>(&record)) {
    topics_[topic->topic] = in_topic_values(by_name(topic->values));
  } else if (const auto* edited = std::get_if<BrokerSettingsReplaced>(&record)) {
    new_at_run_time_[edited->broker] = in_broker_values(by_name(edited->values));
    brokers_.clear();
  } else if (const auto* registered = std::get_if<BrokerRegistered>(&record)) {
    new_at_start_[registered->id] = in_broker_values(by_name(registered->settings));
    brokers_.clear();
  }
}

std::int32_t MinIsrRule::for_replicas(const TopicId& topic, const NodeList& replicas) {
  std::int64_t value = of_topic(topic);
  if (value == 0) {
    for (const NodeId broker : replicas) value = std::max(value, of_broker(broker));
  }
  if (value == 0) value = in_broker_values(grounds_.file);
  const TopicSettings settings{.min_insync_replicas = value};
  return static_cast<std::int32_t>(settings.min_insync_of(replicas.size()));
}

std::int32_t MinIsrRule::for_partition(const TopicId& topic, const PartitionState& state) {
  if (state.original.empty()) return for_replicas(topic, state.replicas);
  return std::min(for_replicas(topic, state.original), for_replicas(topic, target_replicas(state)));
}

std::int64_t MinIsrRule::of_topic(const TopicId& topic) {
  const auto [known, is_new] = topics_.try_emplace(topic, 0);
  const TopicImage* image = is_new ? grounds_.image.topic(topic) : nullptr;
  if (image != nullptr) known->second = in_topic_values(image->settings);
  return known->second;
}

std::int64_t MinIsrRule::of_broker(NodeId broker) {
  const auto [known, is_new] = brokers_.try_emplace(broker, 0);
  std::int64_t& value = known->second;
  if (!is_new) return value;
  value = set_at_run_time(broker);
  if (value == 0) value = set_at_run_time(NodeId{});
  if (value == 0) value = set_at_start(broker);
  return value;
}

std::int64_t MinIsrRule::in_topic_values(const SettingValues& values) const {
  return number_or_zero(value_of(setting_, values));
}

std::int64_t MinIsrRule::in_broker_values(const SettingValues& values) const {
  return number_or_zero(value_by_alias(setting_, values));
}

std::int64_t MinIsrRule::set_at_run_time(NodeId broker) const {
  const auto changed = new_at_run_time_.find(broker);
  if (changed != new_at_run_time_.end()) return changed->second;
  return in_broker_values(grounds_.image.broker_settings(broker));
}

std::int64_t MinIsrRule::set_at_start(NodeId broker) const {
  const auto changed = new_at_start_.find(broker);
  if (changed != new_at_start_.end()) return changed->second;
  const BrokerImage* image = grounds_.image.broker(broker);
  return image == nullptr ? 0 : in_broker_values(by_name(image->settings));
}

}  // namespace reprise
