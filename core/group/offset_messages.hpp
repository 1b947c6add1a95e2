// What clients ask about a group's offsets, and what they are told.
#pragma once

#include <map>

#include "core/group/group.hpp"

namespace reprise {

// Where a group goes on reading.
struct Bookmark {
  Offset offset;
  LeaderEpoch leader_epoch;
  std::string metadata;
};

struct OffsetCommit {
  CommitClaim committer;
  // In place of the broker's rules.
  std::optional<std::chrono::milliseconds> retention;
  std::map<PartitionId, Bookmark> offsets;
};

struct OffsetQuery {
  // Only members of the consumer protocol say who they are.
  std::optional<std::string> member_id;
  std::int32_t member_epoch = -1;
  // Nothing asks for all.
  std::optional<std::vector<PartitionId>> partitions;
  bool requires_stable = false;
};

// A partition with no offset is left out. The only error is unstable_offset_commit.
using FetchedOffsets = std::map<PartitionId, Result<Bookmark>>;

// How far a group has got, by the offsets that no transaction holds back.
struct GroupProgress {
  std::string id;
  std::size_t members = 0;
  std::vector<std::pair<TopicPartition, Offset>> offsets;
};

}  // namespace reprise
