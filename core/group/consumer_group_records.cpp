#include "core/group/consumer_group_records.hpp"

namespace reprise {
namespace {

StoredTopic& add_stored(std::vector<StoredTopic>& topics, const PartitionId& partition) {
  if (topics.empty() || topics.back().id != partition.topic) {
    topics.push_back({.id = partition.topic});
  }
  topics.back().partitions.push_back(partition.index);
  return topics.back();
}

std::vector<StoredTopic> store_grants(const Grants& grants) {
  std::vector<StoredTopic> topics;
  for (const auto& [partition, epoch] : grants) {
    StoredTopic& topic = add_stored(topics, partition);
    if (!topic.epochs) topic.epochs.emplace();
    topic.epochs->push_back(epoch);
  }
  return topics;
}

Grants restore_grants(const std::vector<StoredTopic>& topics, std::int32_t member_epoch) {
  Grants grants;
  for (const StoredTopic& topic : topics) {
    for (std::size_t at = 0; at < topic.partitions.size(); ++at) {
      const bool has_epoch = topic.epochs && at < topic.epochs->size();
      grants[{topic.id, topic.partitions[at]}] = has_epoch ? (*topic.epochs)[at] : member_epoch;
    }
  }
  return grants;
}

}  // namespace

TargetValue to_value(const PartitionSet& target) {
  TargetValue value;
  for (const PartitionId& partition : target) add_stored(value.topics, partition);
  return value;
}

HoldingsValue to_value(const Holdings& holdings) {
  return {.epoch = holdings.epoch,
          .previous_epoch = holdings.previous_epoch,
          .state = holdings.state,
          .assigned = store_grants(holdings.assigned),
          .revoked = store_grants(holdings.revoked)};
}

PartitionSet from_value(const TargetValue& value) {
  return partitions_of(restore_grants(value.topics, 0));
}

Holdings from_value(const HoldingsValue& value) {
  return {.epoch = value.epoch,
          .previous_epoch = value.previous_epoch,
          .state = value.state,
          .assigned = restore_grants(value.assigned, value.epoch),
          .revoked = restore_grants(value.revoked, value.epoch)};
}

}  // namespace reprise
