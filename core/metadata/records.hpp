// What the metadata log holds. Each record is a decision already taken: applying one cannot fail,
// and gives the same Image on every node.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/base/ids.hpp"
#include "core/base/result.hpp"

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
  std::vector<NodeId> replicas;
  std::vector<NodeId> isr;
  NodeId leader;
  LeaderEpoch leader_epoch{0};

  void fields(auto& f) {
    f(replicas);
    f(isr);
    f(leader);
    f(leader_epoch);
  }
  bool operator==(const PartitionState&) const = default;
};

struct SettingValue {
  std::string name;
  std::string value;

  void fields(auto& f) {
    f(name);
    f(value);
  }
  bool operator==(const SettingValue&) const = default;
};

struct BrokerRegistered {
  NodeId id;
  std::vector<Endpoint> endpoints;
  std::optional<std::string> rack;

  void fields(auto& f) {
    f(id);
    f(endpoints);
    f(rack);
  }
  bool operator==(const BrokerRegistered&) const = default;
};

struct TopicCreated {
  TopicId topic;
  std::string name;

  void fields(auto& f) {
    f(topic);
    f(name);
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

// A record's place in this list is its type on disk: add to the end only.
using MetadataRecord =
    std::variant<BrokerRegistered, TopicCreated, TopicDeleted, PartitionChanged,
                 TopicSettingsReplaced, BrokerSettingsReplaced, ProducerIdsReserved>;

Bytes encode_metadata_record(const MetadataRecord& record);
// A type or a version from a later release is unsupported_version.
Result<MetadataRecord> decode_metadata_record(const Bytes& bytes);

}  // namespace reprise
