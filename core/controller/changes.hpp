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

// Repeating it with the same incarnation changes nothing.
struct RegisterBroker {
  BrokerRegistered broker;
  // Its replicas that may lack records which they once reported as held.
  std::vector<PartitionId> in_doubt;
};

// The broker is about to stop, or its disk has failed: others take over all that it does.
struct RetireBroker {
  NodeId broker;
  BrokerEpoch epoch;
};

// These replicas leave the ISR and the eligible ones, and their partitions get new leader epochs,
// so that no leader remembers what they held.
struct ReportDamage {
  NodeId broker;
  BrokerEpoch epoch;
  std::vector<PartitionId> partitions;
};

struct IsrMember {
  NodeId broker;
  BrokerEpoch epoch;  // In which the leader saw it catch up. Only that of a newcomer counts.
};

struct IsrProposal {
  PartitionId partition;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  std::vector<IsrMember> isr;
};

// A proposal that names the current partition epoch raises it, whether it is accepted or not; any
// other is ignored. So once a leader sees a later epoch, no copy of its proposal can take effect.
struct ChangeIsrs {
  NodeId leader;
  BrokerEpoch epoch;
  std::vector<IsrProposal> proposals;
};

// Raises deleted_below. Refused with not_leader_or_follower in another leader epoch.
struct DeleteRecords {
  PartitionId partition;
  LeaderEpoch leader_epoch;
  Offset below;
};

enum class Election : std::int8_t { preferred = 0, unclean = 1 };

struct ElectLeader {
  TopicPartition partition;
  Election election = Election::preferred;
};

struct Reassign {
  TopicPartition partition;
  std::optional<std::vector<NodeId>> replicas;  // None cancels the reassignment under way.
  bool may_change_replica_count = true;
};

struct ReserveProducerIds {
  NodeId broker;
};

using Change = std::variant<CreateTopic, DeleteTopic, AddPartitions, EditTopicSettings,
                            EditBrokerSettings, RegisterBroker, ReserveProducerIds, RetireBroker,
                            ReportDamage, ChangeIsrs, DeleteRecords, ElectLeader, Reassign>;

// The records that carry a change out, together or not at all.
using Decision = std::vector<MetadataRecord>;

enum class Effect { apply, validate_only };

}  // namespace reprise
