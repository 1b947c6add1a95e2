#include "net/kafka/partitions.hpp"

#include <map>
#include <numeric>
#include <set>

namespace reprise::kafka {

Result<const PartitionState*> find_partition(const Image& image, const TopicPartition& partition) {
  const TopicImage* topic = image.topic(partition.topic);
  const PartitionState* state = topic != nullptr ? topic->partition(partition.partition) : nullptr;
  if (state != nullptr) return state;
  // The answer stands beside the partition's name, which can be long and come many times.
  return Error{ErrorCode::unknown_topic_or_partition,
               topic != nullptr ? "the topic has no such partition" : "there is no such topic"};
}

PartitionList all_partitions(const Image& image) {
  PartitionList all;
  for (const auto& [name, topic] : image.topics()) {
    all.push_back({name, std::vector<std::int32_t>(topic.partitions.size())});
    std::iota(all.back().partitions.begin(), all.back().partitions.end(), 0);
  }
  return all;
}

PartitionList existing_partitions(const Image& image, const std::optional<PartitionList>& wanted) {
  if (!wanted) return all_partitions(image);
  std::map<std::string, std::set<std::int32_t>> found;
  for (const auto& [name, indexes] : *wanted) {
    const TopicImage* topic = image.topic(name);
    if (topic == nullptr) continue;
    for (const std::int32_t index : indexes) {
      if (topic->partition(index) != nullptr) found[name].insert(index);
    }
  }
  PartitionList existing;
  for (const auto& [name, indexes] : found) {
    existing.push_back({name, {indexes.begin(), indexes.end()}});
  }
  return existing;
}

}  // namespace reprise::kafka
