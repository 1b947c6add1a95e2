#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/result.hpp"
#include "core/env/network.hpp"
#include "net/wire/leader_hint.hpp"
#include "net/wire/metadata.hpp"

namespace reprise::client {

struct Leader {
  NodeId node;  // Unknown while there is none.
  LeaderEpoch epoch;

  bool operator==(const Leader&) const = default;
};

struct Members {
  std::vector<NodeId> replicas;
  std::vector<NodeId> isr;
};

struct TopicLayout {
  TopicId id;
  // One of each for every partition.
  std::vector<Leader> leaders;
  std::vector<Members> members;
  bool is_internal = false;

  std::int32_t partitions() const { return static_cast<std::int32_t>(leaders.size()); }
};

// Where requests about a partition go.
struct Route {
  TopicId topic_id;
  Leader leader;
  bool has_namesake = false;  // The topic's name has been heard of with another id too.

  bool operator==(const Route&) const = default;
};

// How an answer compares with what was known.
struct Comparison {
  bool has_news = false;  // Of where some request should go.
  bool is_behind = false;
};

// What a client believes about the cluster. Any broker may be out of date, so a leader is taken
// only if its epoch is no lower than the highest heard of for that topic id. Nothing tells which of
// two ids for one name is the later, so there the last answer counts.
class Metadata {
 public:
  Metadata() = default;
  Metadata(const Metadata&) = delete;
  Metadata& operator=(const Metadata&) = delete;

  Comparison apply(const wire::MetadataResponse& response);
  // A refusal may name the leader (KIP-951). Returns whether that was news.
  bool follow_hint(const TopicPartition& partition, TopicId id,
                   const std::optional<wire::CurrentLeader>& hint);
  void learn_addresses(const std::optional<std::vector<wire::NodeEndpoint>>& endpoints);

  // All that were ever heard of, and those last said to be live.
  const std::map<NodeId, Address>& brokers() const { return brokers_; }
  const std::set<NodeId>& live_brokers() const { return live_brokers_; }
  // Fails with what the brokers last said against the topic.
  Result<const TopicLayout*> topic(std::string_view name) const;
  // Of those that are believed to exist, but for the brokers' own.
  std::vector<std::string> topic_names() const;
  // Of any that was ever heard of.
  std::optional<std::string> name_of_topic(TopicId id) const;
  // Empty unless the partition has a leader.
  std::optional<Route> route(const TopicPartition& partition) const;

 private:
  void apply_topic(const wire::MetadataResponse::Topic& told, Comparison& comparison);
  void apply_brokers(const wire::MetadataResponse& response, Comparison& comparison);

  // With the name, for brokers that tell no ids.
  using TopicKey = std::pair<std::string, TopicId>;

  std::map<NodeId, Address> brokers_;
  std::set<NodeId> live_brokers_;
  // None is ever removed: a topic that one broker denies, the next may tell of again.
  std::map<TopicKey, TopicLayout> layouts_;
  std::map<std::string, TopicLayout*, std::less<>> topics_;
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

// Of a topic in such a response.
bool is_topic(const auto& topic, const std::string& name, TopicId id) {
  return topic.id.known() ? topic.id == id : topic.name == name;
}

// The part of such a response that is about one partition, or null.
template <class Response>
auto find_answer(const Response& response, const TopicPartition& asked, TopicId id)
    -> decltype(response.topics.front().partitions.data()) {
  for (const auto& topic : response.topics) {
    if (!is_topic(topic, asked.topic, id)) continue;
    for (const auto& partition : topic.partitions) {
      if (partition.index == asked.partition) return &partition;
    }
  }
  return nullptr;
}

}  // namespace reprise::client
