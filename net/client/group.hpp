// What consumers, producers and operators say about groups.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.hpp"
#include "core/base/result.hpp"

namespace reprise::client {

struct CommittedOffset {
  Offset offset;             // Of the next record to be read.
  LeaderEpoch leader_epoch;  // The log reached that offset in this epoch, or before.
  std::string metadata;
  TopicId topic_id;  // Left out, any topic of that name is meant.

  bool operator==(const CommittedOffset&) const = default;
};

using GroupOffsets = std::map<TopicPartition, CommittedOffset>;

// Who commits. With only a group id it is an outsider, whom the coordinator does not fence.
struct GroupMember {
  std::string group_id;
  std::string member_id;
  std::int32_t generation = -1;  // Under group.protocol=consumer, the member's epoch.
  std::optional<std::string> instance_id;

  bool operator==(const GroupMember&) const = default;
};

// What became of a commit of offsets.
struct CommitOutcome {
  std::optional<Error> error;
  // A commit that failed may have been stored all the same, whole or in part.
  bool maybe_written = false;
  // A copy of the request went unanswered. It may yet be stored, even on top of later commits.
  bool has_strays = false;

  Result<void> result() const { return error ? Result<void>{*error} : Result<void>{}; }
};

// Each may be left out. They run inside poll(), unsubscribe() and close(), never with an empty
// list, and may wait and call the consumer, but for those three.
struct RebalanceListener {
  using Callback = std::function<void(const std::vector<TopicPartition>&)>;

  Callback assigned;
  // Nobody else gets these until it returns. It is the last chance to commit, or to end a
  // transaction that holds their records.
  Callback revoked;
  // Others may have these already. Abort a transaction that holds their records.
  Callback lost;
};

// For those who keep a history. Each may be left out. They run in any of the consumer's tasks, and
// must neither wait nor call the consumer.
struct OffsetObserver {
  // Around every commit, automatic ones included. Commits never overlap.
  std::function<void(const GroupOffsets&, const GroupMember&)> committing;
  std::function<void(const GroupOffsets&, const CommitOutcome&)> committed;
  // The group's offset, from which a partition goes on; unknown if there is none. It was asked for
  // after the partition was last assigned or rewound.
  std::function<void(const TopicPartition&, const CommittedOffset&)> resumed;
};

}  // namespace reprise::client
