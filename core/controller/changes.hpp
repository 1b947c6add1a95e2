// What may be asked of the controller.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/settings.hpp"
#include "core/controller/field_adapters.hpp"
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
  bool is_internal = false;  // A broker asks for it, for its coordinators.

  void fields(auto& f) {
    f(name);
    optional_number_field(f, partitions);
    optional_number_field(f, replicas);
    f(placement);
    map_field(f, settings);
    f(is_internal);
  }
};

struct DeleteTopic {
  TopicId topic;

  void fields(auto& f) { f(topic); }
};

struct AddPartitions {
  std::string topic;
  std::int32_t total = 0;
  std::optional<Placement> placement;  // Of the new ones.

  void fields(auto& f) {
    f(topic);
    f(total);
    f(placement);
  }
};

struct SettingEdits {
  // No value: back to the default.
  std::map<std::string, std::optional<std::string>, std::less<>> values;
  // Whether the settings that are not named go back to their defaults too.
  bool replace_all = false;

  void fields(auto& f) {
    map_field(f, values);
    f(replace_all);
  }
};

struct EditTopicSettings {
  std::string topic;
  SettingEdits edits;

  void fields(auto& f) {
    f(topic);
    f(edits);
  }
};

struct EditBrokerSettings {
  NodeId broker;  // None: the defaults of the whole cluster.
  SettingEdits edits;

  void fields(auto& f) {
    f(broker);
    f(edits);
  }
};

// Repeating it with the same incarnation changes nothing.
struct RegisterBroker {
  BrokerRegistered broker;  // Its epoch and its machine are filled in on the way.
  // Its replicas that may lack records which they once reported as held.
  std::vector<PartitionId> in_doubt;

  void fields(auto& f) {
    f(broker);
    f(in_doubt);
  }
};

// The broker is about to stop, or its disk has failed: others take over all that it does.
struct RetireBroker {
  NodeId broker;
  BrokerEpoch epoch;

  void fields(auto& f) {
    f(broker);
    f(epoch);
  }
};

// These replicas leave the ISR and the eligible ones, and their partitions get new leader epochs,
// so that no leader remembers what they held.
struct ReportDamage {
  NodeId broker;
  BrokerEpoch epoch;
  std::vector<PartitionId> partitions;

  void fields(auto& f) {
    f(broker);
    f(epoch);
    f(partitions);
  }
};

struct IsrMember {
  NodeId broker;
  BrokerEpoch epoch;  // In which the leader saw it catch up. Only that of a newcomer counts.

  void fields(auto& f) {
    f(broker);
    f(epoch);
  }
};

struct IsrProposal {
  PartitionId partition;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  std::vector<IsrMember> isr;

  void fields(auto& f) {
    f(partition);
    f(leader_epoch);
    f(partition_epoch);
    f(isr);
  }
};

// A proposal that names the current partition epoch raises it, whether it is accepted or not; any
// other is ignored. So once a leader sees a later epoch, no copy of its proposal can take effect.
struct ChangeIsrs {
  NodeId leader;
  BrokerEpoch epoch;
  std::vector<IsrProposal> proposals;

  void fields(auto& f) {
    f(leader);
    f(epoch);
    f(proposals);
  }
};

// Raises deleted_below. Refused with not_leader_or_follower in another leader epoch.
struct DeleteRecords {
  PartitionId partition;
  LeaderEpoch leader_epoch;
  Offset below;

  void fields(auto& f) {
    f(partition);
    f(leader_epoch);
    f(below);
  }
};

enum class Election : std::int8_t { preferred = 0, unclean = 1 };

struct ElectLeader {
  TopicPartition partition;
  Election election = Election::preferred;

  void fields(auto& f) {
    f(partition.topic);
    f(partition.partition);
    f(election);
  }
};

struct Reassign {
  TopicPartition partition;
  std::optional<std::vector<NodeId>> replicas;  // None cancels the reassignment under way.
  bool may_change_replica_count = true;

  void fields(auto& f) {
    f(partition.topic);
    f(partition.partition);
    f(replicas);
    f(may_change_replica_count);
  }
};

struct ReserveProducerIds {
  NodeId broker;

  void fields(auto& f) { f(broker); }
};

// Only one that is not live, and has no replica. Started again, it registers as a new one.
struct UnregisterBroker {
  NodeId broker;

  void fields(auto& f) { f(broker); }
};

struct CreateAcls {
  std::vector<Acl> acls;

  void fields(auto& f) { f(acls); }
};

struct DeleteAcls {
  AclFilter filter;

  void fields(auto& f) { f(filter); }
};

struct EditCredential {
  CredentialChanged wanted;

  void fields(auto& f) { f(wanted); }
};

// Of one entity.
struct EditQuotas {
  std::vector<QuotaChanged> wanted;

  void fields(auto& f) { f(wanted); }
};

// A change's place in this list is its type on the wire: add to the end only.
using Change = std::variant<CreateTopic, DeleteTopic, AddPartitions, EditTopicSettings,
                            EditBrokerSettings, RegisterBroker, ReserveProducerIds, RetireBroker,
                            ReportDamage, ChangeIsrs, DeleteRecords, ElectLeader, Reassign,
                            UnregisterBroker, CreateAcls, DeleteAcls, EditCredential, EditQuotas>;

// The records that carry a change out, together or not at all.
using Decision = std::vector<MetadataRecord>;

enum class Effect : std::int8_t { apply, validate_only };

}  // namespace reprise
