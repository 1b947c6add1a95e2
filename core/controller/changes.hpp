// What may be asked of the controller.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/settings.hpp"
#include "core/metadata/records.hpp"

namespace reprise {

// The replicas of each partition in turn.
using Placement = std::vector<std::vector<NodeId>>;

// With a placement, both counts must be left out. Without one, the Broker fills in its defaults.
struct CreateTopic {
  std::string name;
  std::optional<std::int32_t> partitions;
  std::optional<std::int32_t> replicas;
  Placement placement;
  SettingValues settings;
};

struct DeleteTopic {
  TopicId topic;
};

struct AddPartitions {
  std::string topic;
  std::int32_t total = 0;
  std::optional<Placement> placement;  // Of the new ones.
};

struct SettingEdits {
  // No value: back to the default.
  std::map<std::string, std::optional<std::string>, std::less<>> values;
  // Whether the settings that are not named go back to their defaults too.
  bool replace_all = false;
};

struct EditTopicSettings {
  std::string topic;
  SettingEdits edits;
};

struct EditBrokerSettings {
  NodeId broker;  // None: the defaults of the whole cluster.
  SettingEdits edits;
};

struct RegisterBroker {
  BrokerRegistered broker;
};

struct ReserveProducerIds {
  NodeId broker;
};

using Change = std::variant<CreateTopic, DeleteTopic, AddPartitions, EditTopicSettings,
                            EditBrokerSettings, RegisterBroker, ReserveProducerIds>;

// The records that carry a change out, together or not at all.
using Decision = std::vector<MetadataRecord>;

enum class Effect { apply, validate_only };

}  // namespace reprise
