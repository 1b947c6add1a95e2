#pragma once

#include "net/wire/api.hpp"
#include "net/wire/group_topics.hpp"

namespace reprise::wire {

struct TxnOffsetCommitResponse {
  using Partition = OffsetOutcome;
  using Topic = GroupTopic<Partition, 6>;

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(throttle_time_ms);
    f(topics);
  }
};

struct TxnOffsetCommitRequest {
  static constexpr Api api{
      .key = 28, .name = "TxnOffsetCommit", .versions = {0, 6}, .flexible_from = 3};
  using Response = TxnOffsetCommitResponse;

  struct Partition {
    std::int32_t index = 0;
    Offset offset{0};
    LeaderEpoch leader_epoch;
    std::optional<std::string> metadata;

    void fields(auto& f) {
      f(index);
      f(offset);
      f(leader_epoch, since(2));
      f(metadata);
    }
  };

  using Topic = GroupTopic<Partition, 6>;

  std::string transactional_id;
  std::string group_id;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;
  // In a group of the consumer protocol, the member's epoch.
  std::int32_t generation = -1;
  std::string member_id;
  std::optional<std::string> instance_id;
  std::vector<Topic> topics;

  void fields(auto& f) {
    f(transactional_id);
    f(group_id);
    f(producer_id);
    f(producer_epoch);
    f(generation, since(3));
    f(member_id, since(3));
    f(instance_id, since(3));
    f(topics);
  }
};

}  // namespace reprise::wire
