#pragma once

#include "net/wire/api.hpp"

namespace reprise::wire {

// The partition with which the next page begins.
struct PartitionCursor {
  std::string topic;
  std::int32_t partition = 0;

  void fields(auto& f) {
    f(topic);
    f(partition);
  }
};

struct DescribeTopicPartitionsResponse {
  struct Partition {
    ErrorCode error = ErrorCode::none;
    std::int32_t index = 0;
    NodeId leader;
    LeaderEpoch leader_epoch;
    std::vector<NodeId> replicas;
    std::vector<NodeId> isr;
    std::optional<std::vector<NodeId>> eligible;
    std::optional<std::vector<NodeId>> last_eligible;
    std::vector<NodeId> offline_replicas;

    void fields(auto& f) {
      f(error);
      f(index);
      f(leader);
      f(leader_epoch);
      f(replicas);
      f(isr);
      f(eligible);
      f(last_eligible);
      f(offline_replicas);
    }
  };

  struct Topic {
    ErrorCode error = ErrorCode::none;
    std::optional<std::string> name;
    TopicId id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    std::int32_t authorized_operations = std::numeric_limits<std::int32_t>::min();

    void fields(auto& f) {
      f(error);
      f(name);
      f(id);
      f(is_internal);
      f(partitions);
      f(authorized_operations);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  std::optional<PartitionCursor> next_cursor;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(topics);
    f(next_cursor);
  }
};

struct DescribeTopicPartitionsRequest {
  static constexpr Api api{
      .key = 75, .name = "DescribeTopicPartitions", .versions = {0, 0}, .flexible_from = 0};
  using Response = DescribeTopicPartitionsResponse;

  struct Topic {
    std::string name;

    void fields(auto& f) { f(name); }
  };

  std::vector<Topic> topics;  // None: all.
  std::int32_t partition_limit = 2000;
  std::optional<PartitionCursor> cursor;

  void fields(auto& f) {
    f(topics);
    f(partition_limit);
    f(cursor);
  }
};

}  // namespace reprise::wire
