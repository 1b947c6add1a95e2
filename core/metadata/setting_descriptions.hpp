// Settings as DescribeConfigs and CreateTopics report them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/metadata/topic_settings.hpp"

namespace reprise {

struct SettingSynonym {
  std::string name;
  std::optional<std::string> value;
  SettingSource source = SettingSource::fallback;

  bool operator==(const SettingSynonym&) const = default;
};

struct SettingDescription {
  std::string name;
  std::optional<std::string> value;
  SettingSource source = SettingSource::fallback;
  bool read_only = false;
  std::vector<SettingSynonym> synonyms;  // Wherever it has a value, strongest first.
  SettingType type = SettingType::string;
  std::string_view documentation;
};

// Every topic setting. The default of min.insync.replicas depends on the topic's `replicas`.
std::vector<SettingDescription> describe_topic_settings(const SettingLayers& layers,
                                                        std::size_t replicas);

// The defaults for topics, under each of their broker names, and the throttles that are set. Leaves
// out `layers.topic`.
std::vector<SettingDescription> describe_topic_defaults(const SettingLayers& layers);

// A setting that is fixed at start-up.
SettingDescription describe_fixed_setting(const Setting& setting, const SettingValues& file);

}  // namespace reprise
