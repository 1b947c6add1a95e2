#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "net/admin/cluster.hpp"
#include "net/wire/config_kinds.hpp"

namespace reprise::admin {

struct SettingView {
  std::string name;
  std::optional<std::string> value;  // None if it is unset, or a secret.
  wire::ConfigSource source = wire::ConfigSource::unknown;
  bool is_read_only = false;
  bool is_secret = false;
  std::string meaning;
};

// "topic", "broker", "cluster", "file", "default" or "unknown"
std::string_view name_of_source(wire::ConfigSource source);

// By name, defaults included.
Result<std::vector<SettingView>> topic_settings(Cluster& cluster, const std::string& topic);
Result<std::vector<SettingView>> broker_settings(Cluster& cluster, NodeId broker);

// One with no value goes back to its default. Those that are not named stay as they are.
using SettingChanges = std::map<std::string, std::optional<std::string>>;

Result<void> change_topic_settings(Cluster& cluster, const std::string& topic,
                                   const SettingChanges& changes);

}  // namespace reprise::admin
