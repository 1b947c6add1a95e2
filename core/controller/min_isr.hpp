#pragma once

#include <map>

#include "core/controller/grounds.hpp"
#include "core/controller/membership.hpp"

namespace reprise {

// Works out min.insync.replicas for the partitions of one decision: the topic's value, else the
// strictest that the replicas' brokers have, else the controller's, else the default.
class MinIsrRule {
 public:
  explicit MinIsrRule(const Grounds& grounds);

  // A record of the decision itself, which the image does not hold yet.
  void heed(const MetadataRecord& record);

  std::int32_t for_replicas(const TopicId& topic, const NodeList& replicas);
  // During a reassignment, the lower of what held before and what will hold after it: replicas
  // that are still being copied must not stop writes.
  std::int32_t for_partition(const TopicId& topic, const PartitionState& state);

 private:
  // Each is 0 if no value is set.
  std::int64_t of_topic(const TopicId& topic);
  std::int64_t of_broker(NodeId broker);
  std::int64_t in_topic_values(const SettingValues& values) const;
  std::int64_t in_broker_values(const SettingValues& values) const;
  std::int64_t set_at_run_time(NodeId broker) const;
  std::int64_t set_at_start(NodeId broker) const;

  const Grounds& grounds_;
  const Setting& setting_;
  std::map<TopicId, std::int64_t> topics_;
  std::map<NodeId, std::int64_t> brokers_;
  std::map<NodeId, std::int64_t> new_at_run_time_;
  std::map<NodeId, std::int64_t> new_at_start_;
};

}  // namespace reprise
