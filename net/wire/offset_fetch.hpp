#pragma once

#include "net/wire/api.hpp"
#include "net/wire/group_topics.hpp"

namespace reprise::wire {

// Up to version 7 a request is about one group; from version 8, about a list of them.
struct OffsetFetchResponse {
  struct Partition {
    std::int32_t index = 0;
    Offset offset;
    LeaderEpoch leader_epoch;
    std::optional<std::string> metadata;
    ErrorCode error = ErrorCode::none;

    void fields(auto& f) {
      f(index);
      f(offset);
      f(leader_epoch, since(5));
      f(metadata);
      f(error);
    }
  };

  using Topic = GroupTopic<Partition, 10>;

  struct Group {
    std::string group_id;
    std::vector<Topic> topics;
    ErrorCode error = ErrorCode::none;

    void fields(auto& f) {
      f(group_id);
      f(topics);
      f(error);
    }
  };

  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  ErrorCode error = ErrorCode::none;
  std::vector<Group> groups;

  void fields(auto& f) {
    f(throttle_time_ms, since(3));
    f(topics, until(7));
    f(error, between(2, 7));
    f(groups, since(8));
  }
};

struct OffsetFetchRequest {
  static constexpr Api api{
      .key = 9, .name = "OffsetFetch", .versions = {1, 10}, .flexible_from = 6};
  using Response = OffsetFetchResponse;

  using Topic = GroupTopic<std::int32_t, 10>;

  struct Group {
    std::string group_id;
    std::optional<std::string> member_id;
    std::int32_t member_epoch = -1;
    // Null asks for all.
    std::optional<std::vector<Topic>> topics;

    void fields(auto& f) {
      f(group_id);
      f(member_id, since(9));
      f(member_epoch, since(9));
      f(topics);
    }
  };

  std::string group_id;
  std::optional<std::vector<Topic>> topics;
  std::vector<Group> groups;
  bool require_stable = false;

  void fields(auto& f) {
    f(group_id, until(7));
    f(topics, until(7).nullable_from(2));
    f(groups, since(8));
    f(require_stable, since(7));
  }
};

}  // namespace reprise::wire
