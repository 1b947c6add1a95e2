#pragma once

#include "net/wire/api.hpp"
#include "net/wire/group_topics.hpp"

namespace reprise::wire {

struct OffsetCommitResponse {
  using Partition = OffsetOutcome;
  using Topic = GroupTopic<Partition, 10>;

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms, since(3));
    f(topics);
  }
};

struct OffsetCommitRequest {
  static constexpr Api api{
      .key = 8, .name = "OffsetCommit", .versions = {2, 10}, .flexible_from = 8};
  using Response = OffsetCommitResponse;

  struct Partition {
    std::int32_t index = 0;
    Offset offset{0};
    LeaderEpoch leader_epoch;
    std::optional<std::string> metadata;

    void fields(auto& f) {
      f(index);
      f(offset);
      f(leader_epoch, since(6));
      f(metadata);
    }
  };

  using Topic = GroupTopic<Partition, 10>;

  std::string group_id;
  // In a group of the consumer protocol, the member's epoch.
  std::int32_t generation = -1;
  std::string member_id;
  std::optional<std::string> instance_id;
  std::int64_t retention_time_ms = -1;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(group_id);
    f(generation);
    f(member_id);
    f(instance_id, since(7));
    f(retention_time_ms, until(4));
    f(topics);
  }
};

}  // namespace reprise::wire
