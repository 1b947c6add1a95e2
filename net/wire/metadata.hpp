#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

struct MetadataResponse {
  struct Broker {
    NodeId id;
    std::string host;
    std::int32_t port = 0;
    std::optional<std::string> rack;

    void fields(auto& f) {
      f(id);
      f(host);
      f(port);
      f(rack, since(1));
    }
  };

  struct Partition {
    ErrorCode error = ErrorCode::none;
    std::int32_t index = 0;
    NodeId leader;
    LeaderEpoch leader_epoch;
    std::vector<NodeId> replicas;
    std::vector<NodeId> isr;
    std::vector<NodeId> offline_replicas;

    void fields(auto& f) {
      f(error);
      f(index);
      f(leader);
      f(leader_epoch, since(7));
      f(replicas);
      f(isr);
      f(offline_replicas, since(5));
    }
  };

  struct Topic {
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> name;
    TopicId id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    std::int32_t authorized_operations = operations_omitted;

    void fields(auto& f) {
      f(error);
      f(name, always().nullable_from(12));
      f(id, since(10));
      f(is_internal, since(1));
      f(partitions);
      f(authorized_operations, since(8));
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Broker> brokers;
  std::optional<std::string> cluster_id;
  NodeId controller_id;
  std::vector<Topic> topics;
  std::int32_t cluster_authorized_operations = operations_omitted;
  ErrorCode error = ErrorCode::none;

  void fields(auto& f) {
    f(throttle_time_ms, since(3));
    f(brokers);
    f(cluster_id, since(2));
    f(controller_id, since(1));
    f(topics);
    f(cluster_authorized_operations, between(8, 10));
    f(error, since(13));
  }
};

struct MetadataRequest {
  static constexpr Api api{.key = 3, .name = "Metadata", .versions = {0, 13}, .flexible_from = 9};
  using Response = MetadataResponse;

  struct Topic {
    TopicId id;
    std::optional<std::string> name;

    void fields(auto& f) {
      f(id, since(10));
      f(name, always().nullable_from(10));
    }
  };

  // Null asks for all of them. Version 0 has no null, and says so with an empty list.
  std::optional<std::vector<Topic>> topics;
  bool allow_auto_topic_creation = true;
  bool include_cluster_authorized_operations = false;
  bool include_topic_authorized_operations = false;

  void fields(auto& f) {
    f(topics, always().nullable_from(1));
    f(allow_auto_topic_creation, since(4));
    f(include_cluster_authorized_operations, between(8, 10));
    f(include_topic_authorized_operations, since(8));
  }
};

}  // namespace reprise::wire
