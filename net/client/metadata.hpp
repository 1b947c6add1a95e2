#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/result.hpp"
#include "core/env/network.hpp"
#include "net/wire/metadata.hpp"

namespace reprise::client {

struct Leader {
  NodeId node;  // Unknown while there is none.
  LeaderEpoch epoch;
};

struct TopicLayout {
  TopicId id;
  std::vector<Leader> leaders;  // One for each partition.

  std::int32_t partitions() const { return static_cast<std::int32_t>(leaders.size()); }
};

// Where requests about a partition go.
struct Route {
  TopicId topic_id;
  Leader leader;
};

// What a client believes about the cluster. Brokers may answer out of date, so the news of a topic
// is taken only where it is no older than what is known.
class Metadata {
 public:
  void apply(const wire::MetadataResponse& response);

  const std::map<NodeId, Address>& brokers() const { return brokers_; }
  NodeId controller() const { return controller_; }
  // Fails with what the brokers last said against the topic.
  Result<const TopicLayout*> topic(std::string_view name) const;
  // Empty unless the partition has a leader.
  std::optional<Route> route(const TopicPartition& partition) const;

 private:
  void apply_topic(const std::string& name, const wire::MetadataResponse::Topic& news);

  std::map<NodeId, Address> brokers_;
  NodeId controller_;
  std::map<std::string, TopicLayout, std::less<>> topics_;
  std::map<std::string, ErrorCode, std::less<>> refusals_;
};

// A message names its topics by name or by id, depending on its version. This fills in both, and
// returns the topic's entry.
template <class Topic>
Topic& entry_for(std::vector<Topic>& topics, const std::string& name, TopicId id) {
  for (Topic& topic : topics) {
    if (topic.name == name) return topic;
  }
  return topics.emplace_back(Topic{.name = name, .id = id});
}

// The part of such a response that is about one partition, or null.
template <class Response>
const typename Response::Partition* find_answer(const Response& response,
                                                const TopicPartition& asked, TopicId id) {
  for (const auto& topic : response.topics) {
    if (topic.id.known() ? topic.id != id : topic.name != asked.topic) continue;
    for (const auto& partition : topic.partitions) {
      if (partition.index == asked.partition) return &partition;
    }
  }
  return nullptr;
}

}  // namespace reprise::client
