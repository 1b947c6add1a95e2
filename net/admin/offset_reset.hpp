// Moving a group's offsets, in two steps so that the operator can look before anything changes.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "net/admin/topics.hpp"

namespace reprise::admin {

enum class ResetTo { earliest, latest, offset, time, shift };

struct ResetTarget {
  ResetTo kind = ResetTo::earliest;
  std::int64_t value = 0;  // The offset, the milliseconds since 1970, or how far to shift.
};

using ResetTopic = TopicChoice;

struct OffsetChange {
  TopicPartition partition;
  Offset from;  // Unknown if nothing was committed.
  Offset to;    // Always within the log. A time after the last record is its end.
};

struct ResetPlan {
  std::string group;
  std::vector<OffsetChange> changes;  // By partition.
};

struct Location {
  Offset start;
  Offset end;
  Offset place;  // Between the two. Unknown for a shift, which depends on a group.
};

// Where the target lies in each of these topics' partitions.
Result<std::map<TopicPartition, Location>> locate(
    Cluster& cluster, std::span<const TopicView> topics, ResetTarget target,
    wire::Isolation isolation = wire::Isolation::read_uncommitted);

// Changes nothing. With no topics it covers the partitions that the group has offsets for; with
// some, the group need not exist yet. Fails with non_empty_group while the group has members.
Result<ResetPlan> plan_reset(Cluster& cluster, const std::string& group,
                             const std::vector<ResetTopic>& topics, ResetTarget target);

// Fails with non_empty_group if a member has joined meanwhile.
Result<void> apply_reset(Cluster& cluster, const ResetPlan& plan);

}  // namespace reprise::admin
