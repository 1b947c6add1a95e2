#pragma once

#include <vector>

#include "core/record/records.hpp"
#include "net/client/group.hpp"

namespace reprise::client {

struct PolledRecords {
  TopicPartition partition;
  TopicId topic_id;
  std::vector<Record> records;
  LeaderEpoch leader_epoch;  // Of the leader that served them, which may since have been deposed.
  CommittedOffset next;      // What to commit once they have been dealt with.
};

}  // namespace reprise::client
