// The record that holds a group's offset in one partition. See group_records.hpp.
#pragma once

#include "core/group/group_records.hpp"

namespace reprise {

struct OffsetKey {
  static constexpr std::int16_t type = 1;

  std::string group_id;
  TopicPartition partition;

  void fields(auto& f) {
    f(group_id);
    f(partition.topic);
    f(partition.partition);
  }
};

struct OffsetValue {
  static constexpr ValueLayout layout{.newest = 4, .flexible_from = 4};

  Offset offset;
  LeaderEpoch leader_epoch;
  std::string metadata;
  Timestamp committed;
  // Only old clients choose it, and only an old version holds it.
  Timestamp expires;
  std::optional<TopicId> topic_id;

  Version version() const { return expires.known() ? Version{1} : layout.newest; }

  void fields(auto& f) {
    f(offset);
    f(leader_epoch, since(3));
    f(metadata);
    f(committed);
    f(expires, between(1, 1));
    f(topic_id, tagged(0, 4));
  }
};

}  // namespace reprise
