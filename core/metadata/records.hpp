// What the metadata log holds. Each record is a decision already taken: applying one cannot fail,
// and gives the same Image on every node.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/base/ids.hpp"
#include "core/base/result.hpp"
#include "core/base/settings.hpp"
#include "core/metadata/access_records.hpp"

namespace reprise {

// Where the clients of one listener reach a broker.
struct Endpoint {
  std::string listener;
  std::string host;
  std::uint16_t port = 0;

  void fields(auto& f) {
    f(listener);
    f(host);
    f(port);
  }
  bool operator==(const Endpoint&) const = default;
};

struct PartitionState {
  // The first is the preferred leader. During a reassignment: the target, then those to be removed.
  std::vector<NodeId> replicas;
  // Live brokers that hold every committed record, and that the high watermark waits for.
  std::vector<NodeId> isr;
  NodeId leader;  // None, or in the ISR.
  LeaderEpoch leader_epoch{0};
  PartitionEpoch partition_epoch{0};
  // min.insync.replicas. It stands here so that leader and controller cannot disagree on it.
  std::int32_t min_isr = 1;
  // Those that left while the ISR was too small for the high watermark to move, and so still hold
  // every committed record; and those that would, had they not perhaps lost some since.
  std::vector<NodeId> eligible;
  std::vector<NodeId> last_eligible;
  // A reassignment that is under way, and the replicas to go back to if it is cancelled.
  std::vector<NodeId> adding;
  std::vector<NodeId> removing;
  std::vector<NodeId> original;
  // DeleteRecords has removed all below, whatever a replica may still hold.
  Offset deleted_below{0};

  void fields(auto& f) {
    f(replicas);
    f(isr);
    f(leader);
    f(leader_epoch);
    f(partition_epoch);
    f(min_isr);
    f(eligible);
    f(last_eligible);
    f(adding);
    f(removing);
    f(original);
    f(deleted_below);
  }
  bool operator==(const PartitionState&) const = default;
};

inline bool is_among(NodeId node, const std::vector<NodeId>& nodes) {
  return std::ranges::find(nodes, node) != nodes.end();
}

struct SettingValue {
  std::string name;
  std::string value;

  void fields(auto& f) {
    f(name);
    f(value);
  }
  bool operator==(const SettingValue&) const = default;
};

std::vector<SettingValue> as_list(const SettingValues& values);
SettingValues by_name(const std::vector<SettingValue>& list);

// A broker begins a life, and is live.
struct BrokerRegistered {
  NodeId id;
  std::vector<Endpoint> endpoints;
  std::optional<std::string> rack;
  BrokerEpoch epoch;  // The controller picks it.
  Uuid directory;     // Of its data folder.
  Uuid incarnation;   // Drawn for this life, so that a registration can be repeated.
  // Which of its endpoints other nodes use.
  std::string peer_listener;
  // Those of its start-up settings that the controller acts on.
  std::vector<SettingValue> settings;
  // Its host name, which tells whose loopback a loopback endpoint means.
  std::string machine;

  void fields(auto& f) {
    f(id);
    f(endpoints);
    f(rack);
    f(epoch);
    f(directory);
    f(incarnation);
    f(peer_listener);
    f(settings);
    f(machine);
  }
  bool operator==(const BrokerRegistered&) const = default;
};

enum class BrokerStatus : std::int8_t {
  live,
  fenced,   // Its lease ran out. A heartbeat brings it back.
  stopped,  // It said that it is leaving. Only a new registration brings it back.
};

struct BrokerStatusChanged {
  NodeId id;
  BrokerStatus status = BrokerStatus::live;

  void fields(auto& f) {
    f(id);
    f(status);
  }
  bool operator==(const BrokerStatusChanged&) const = default;
};

// The cluster forgets a broker. A snapshot has one with no id, so that no epoch is given twice.
struct BrokerUnregistered {
  NodeId id;
  BrokerEpoch next_epoch;

  void fields(auto& f) {
    f(id);
    f(next_epoch);
  }
  bool operator==(const BrokerUnregistered&) const = default;
};

struct TopicCreated {
  TopicId topic;
  std::string name;
  // Producers below this id may have begun their sequences in a deleted topic of this name.
  ProducerId inherited_producers{0};

  void fields(auto& f) {
    f(topic);
    f(name);
    f(inherited_producers);
  }
  bool operator==(const TopicCreated&) const = default;
};

struct TopicDeleted {
  TopicId topic;

  void fields(auto& f) { f(topic); }
  bool operator==(const TopicDeleted&) const = default;
};

// Replaces a partition's state, or adds the topic's next partition.
struct PartitionChanged {
  TopicId topic;
  std::int32_t index = 0;
  PartitionState state;

  void fields(auto& f) {
    f(topic);
    f(index);
    f(state);
  }
  bool operator==(const PartitionChanged&) const = default;
};

struct TopicSettingsReplaced {
  TopicId topic;
  std::vector<SettingValue> values;

  void fields(auto& f) {
    f(topic);
    f(values);
  }
  bool operator==(const TopicSettingsReplaced&) const = default;
};

struct BrokerSettingsReplaced {
  NodeId broker;  // None: the defaults of the whole cluster.
  std::vector<SettingValue> values;

  void fields(auto& f) {
    f(broker);
    f(values);
  }
  bool operator==(const BrokerSettingsReplaced&) const = default;
};

struct ProducerIdsReserved {
  NodeId broker;
  ProducerId first;
  ProducerId end;

  void fields(auto& f) {
    f(broker);
    f(first);
    f(end);
  }
  bool operator==(const ProducerIdsReserved&) const = default;
};

// The records beside this one carry out a request. Another copy of it must do nothing.
struct RequestGranted {
  Uuid request;

  void fields(auto& f) { f(request); }
  bool operator==(const RequestGranted&) const = default;
};

// Stands in a snapshot for the topics of one group of names that were deleted before it.
struct DeletionRemembered {
  std::uint16_t name_group = 0;
  ProducerId next_producer_id;

  void fields(auto& f) {
    f(name_group);
    f(next_producer_id);
  }
  bool operator==(const DeletionRemembered&) const = default;
};

// A record's place in this list is its type on disk: add to the end only.
using MetadataRecord =
    std::variant<BrokerRegistered, TopicCreated, TopicDeleted, PartitionChanged,
                 TopicSettingsReplaced, BrokerSettingsReplaced, ProducerIdsReserved,
                 BrokerStatusChanged, RequestGranted, DeletionRemembered, BrokerUnregistered,
                 AclChanged, CredentialChanged, QuotaChanged>;

Bytes encode_metadata_record(const MetadataRecord& record);
// A type or a version from a later release is unsupported_version.
Result<MetadataRecord> decode_metadata_record(const Bytes& bytes);

}  // namespace reprise
