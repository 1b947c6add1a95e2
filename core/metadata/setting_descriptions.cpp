#include "core/metadata/setting_descriptions.hpp"

namespace reprise {
namespace {

SettingDescription blank_description(const Setting& setting) {
  return {
      .name = std::string{setting.name}, .type = setting.type, .documentation = setting.meaning};
}

void add_synonym(SettingDescription& description, const Setting& setting,
                 const SettingValues& values, SettingSource source) {
  const auto given = values.find(setting.name);
  if (given == values.end()) return;
  if (const Result<std::string> value = parse_setting(setting, given->second)) {
    description.synonyms.push_back({std::string{setting.name}, *value, source});
  }
}

void add_broker_synonyms(SettingDescription& description, const Setting& setting,
                         const SettingLayers& layers) {
  for (const auto& [values, source] : layers.of_brokers()) {
    for (const SettingAlias& alias : setting.other_names()) {
      add_synonym(description, setting.known_as(alias), *values, source);
    }
  }
  if (setting.other_names().size() != 1 || !setting.fallback) return;
  description.synonyms.push_back({std::string{setting.other_names().front().name},
                                  std::string{*setting.fallback}, SettingSource::fallback});
}

void take_value(SettingDescription& description, const std::optional<LayeredValue>& strongest) {
  if (!strongest) return;
  description.value = strongest->value;
  description.source = strongest->source;
}

// Kafka's tools read this one as a number, so it must have a value.
void default_min_insync(SettingDescription& description, std::size_t replicas) {
  if (description.name != "min.insync.replicas" || description.value) return;
  description.value = std::to_string(TopicSettings{}.min_insync_of(replicas));
}

std::optional<std::string> default_in_unit_of(const SettingAlias& alias, const Setting& setting) {
  if (alias.unit == 1) return std::optional<std::string>{setting.fallback};
  return std::to_string(parse_integer(setting.fallback.value_or("")).value_or(0) / alias.unit);
}

// As in Kafka, each name shows what was given under it, and only the weakest has a default.
SettingDescription describe_topic_default(const Setting& setting, const SettingAlias& alias,
                                          const SettingLayers& layers) {
  Setting alone = setting.known_as(alias);
  alone.aliases = {{{alias.name}}};
  SettingDescription description = blank_description(alone);
  if (alias.name == setting.other_names().back().name) {
    description.value = default_in_unit_of(alias, setting);
  }
  take_value(description, strongest_value(alone, layers));
  add_broker_synonyms(description, setting, layers);
  default_min_insync(description, 1);
  return description;
}

SettingDescription describe_throttle(const Setting& setting, const SettingLayers& layers) {
  SettingDescription description = blank_description(setting);
  take_value(description, strongest_broker_value(setting, layers));
  for (const auto& [values, source] : layers.of_brokers()) {
    add_synonym(description, setting, *values, source);
  }
  return description;
}

}  // namespace

std::vector<SettingDescription> describe_topic_settings(const SettingLayers& layers,
                                                        std::size_t replicas) {
  std::vector<SettingDescription> descriptions;
  for (const auto& [store, setting] : declared_topic_settings()) {
    SettingDescription description = blank_description(setting);
    take_value(description, strongest_value(setting, layers));
    add_synonym(description, setting, layers.topic, SettingSource::topic);
    add_broker_synonyms(description, setting, layers);
    default_min_insync(description, replicas);
    if (description.value) descriptions.push_back(std::move(description));
  }
  return descriptions;
}

std::vector<SettingDescription> describe_topic_defaults(const SettingLayers& layers) {
  const SettingValues none;
  const SettingLayers of_no_topic{none, layers.broker, layers.cluster, layers.file};
  std::vector<SettingDescription> descriptions;
  for (const auto& [store, setting] : declared_topic_settings()) {
    for (const SettingAlias& alias : setting.other_names()) {
      descriptions.push_back(describe_topic_default(setting, alias, of_no_topic));
    }
  }
  for (const auto& [store, setting] : declared_throttle_settings()) {
    SettingDescription description = describe_throttle(setting, layers);
    if (description.value) descriptions.push_back(std::move(description));
  }
  return descriptions;
}

SettingDescription describe_fixed_setting(const Setting& setting, const SettingValues& file) {
  SettingDescription description = blank_description(setting);
  description.read_only = true;
  add_synonym(description, setting, file, SettingSource::file);
  for (const SettingAlias& alias : setting.other_names()) {
    add_synonym(description, setting.known_as(alias), file, SettingSource::file);
  }
  if (setting.fallback) {
    description.synonyms.push_back(
        {description.name, std::string{*setting.fallback}, SettingSource::fallback});
  }
  if (setting.type == SettingType::password) {
    for (SettingSynonym& synonym : description.synonyms) synonym.value.reset();
  }
  if (!description.synonyms.empty()) {
    description.value = description.synonyms.front().value;
    description.source = description.synonyms.front().source;
  }
  return description;
}

}  // namespace reprise
