#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "net/admin/cluster.hpp"

namespace reprise::admin {

struct PartitionView {
  std::int32_t index = 0;
  NodeId leader;  // Unknown while there is none.
  LeaderEpoch epoch;
  std::vector<NodeId> replicas;
  std::vector<NodeId> isr;
  // Unknown unless they were asked for, and the leader answered. The end is the high watermark.
  Offset start;
  Offset end;

  bool is_offline() const { return !leader.known(); }
  bool is_under_replicated() const { return isr.size() < replicas.size(); }
};

struct TopicView {
  std::string name;
  TopicId id;
  bool is_internal = false;
  std::vector<PartitionView> partitions;  // By index.

  // Between the starts and the ends that are known. Compaction and markers make records fewer.
  std::int64_t offsets() const;
};

struct TopicChoice {
  std::string name;
  std::vector<std::int32_t> partitions;  // Empty is all.
};

// These three leave the offsets unknown. All that we may describe, by name, internal ones included.
Result<std::vector<TopicView>> list_topics(Cluster& cluster);
// Fails with unknown_topic_or_partition if there is none.
Result<TopicView> find_topic(Cluster& cluster, const std::string& name);
// With only the chosen partitions, for a request each.
Result<std::vector<TopicView>> find_topics(Cluster& cluster,
                                           const std::vector<TopicChoice>& chosen);

// The same with offsets, for two more requests to each leader.
Result<std::vector<TopicView>> describe_topics(Cluster& cluster);
Result<TopicView> describe_topic(Cluster& cluster, const std::string& name);

using ListedOffsets = std::map<TopicPartition, Result<Offset>>;

// For every partition, the first record at or after `time`; unknown if there is none. The time may
// also be one of the questions in wire::ListOffsetsRequest.
ListedOffsets list_offsets(Cluster& cluster, std::span<const TopicView> topics, Timestamp time,
                           wire::Isolation isolation = wire::Isolation::read_uncommitted);

// Leaves only those partitions, or all if the list is empty. Fails if the topic lacks one.
Result<TopicView> narrow(TopicView topic, const std::vector<std::int32_t>& partitions);

}  // namespace reprise::admin
