#include "net/client/metadata.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"

namespace reprise::client {

Comparison Metadata::apply(const wire::MetadataResponse& response) {
  // A broker that is still starting may know of none, not even of itself.
  if (response.brokers.empty()) return {.is_behind = true};
  Comparison comparison;
  for (const auto& topic : response.topics) {
    if (topic.name) apply_topic(topic, comparison);
  }
  apply_brokers(response, comparison);
  return comparison;
}

void Metadata::apply_topic(const wire::MetadataResponse::Topic& told, Comparison& comparison) {
  const std::string& name = *told.name;
  if (told.error != ErrorCode::none || told.partitions.empty()) {
    refusals_[name] = told.error == ErrorCode::none ? ErrorCode::leader_not_available : told.error;
    topics_.erase(name);
    return;
  }
  refusals_.erase(name);
  TopicLayout& layout = layouts_[{name, told.id}];
  layout.id = told.id;
  layout.is_internal = told.is_internal;
  if (std::exchange(topics_[name], &layout) != &layout) comparison.has_news = true;
  if (told.partitions.size() < layout.leaders.size()) comparison.is_behind = true;
  layout.leaders.resize(std::max(layout.leaders.size(), told.partitions.size()));
  layout.members.resize(layout.leaders.size());

  for (const auto& partition : told.partitions) {
    if (partition.index < 0 || partition.index >= layout.partitions()) continue;
    const auto index = static_cast<std::size_t>(partition.index);
    const Leader leader{partition.leader, partition.leader_epoch};
    if (leader.epoch.known() && leader.epoch < layout.leaders[index].epoch) {
      comparison.is_behind = true;
      continue;
    }
    if (std::exchange(layout.leaders[index], leader) != leader) comparison.has_news = true;
    layout.members[index] = {partition.replicas, partition.isr};
  }
}

void Metadata::apply_brokers(const wire::MetadataResponse& response, Comparison& comparison) {
  if (!comparison.is_behind) live_brokers_.clear();
  for (const auto& broker : response.brokers) {
    if (comparison.is_behind && brokers_.contains(broker.id)) continue;
    const Address address{broker.host, static_cast<std::uint16_t>(broker.port)};
    if (std::exchange(brokers_[broker.id], address) != address) comparison.has_news = true;
    live_brokers_.insert(broker.id);
  }
}

bool Metadata::follow_hint(const TopicPartition& partition, TopicId id,
                           const std::optional<wire::CurrentLeader>& hint) {
  const auto found = layouts_.find({partition.topic, id});
  if (!hint || !hint->id.known() || found == layouts_.end()) return false;
  TopicLayout& layout = found->second;
  if (partition.partition < 0 || partition.partition >= layout.partitions()) return false;
  Leader& leader = layout.leaders[static_cast<std::size_t>(partition.partition)];
  if (hint->epoch <= leader.epoch) return false;
  leader = {hint->id, hint->epoch};
  return true;
}

void Metadata::learn_addresses(const std::optional<std::vector<wire::NodeEndpoint>>& endpoints) {
  if (!endpoints) return;
  for (const wire::NodeEndpoint& endpoint : *endpoints) {
    brokers_[endpoint.id] = {endpoint.host, static_cast<std::uint16_t>(endpoint.port)};
  }
}

Result<const TopicLayout*> Metadata::topic(std::string_view name) const {
  if (const auto found = topics_.find(name); found != topics_.end()) return found->second;
  const auto refusal = refusals_.find(name);
  const ErrorCode code =
      refusal != refusals_.end() ? refusal->second : ErrorCode::leader_not_available;
  return fail(code, "topic {} is not available: {}", quote(name), name_of(code));
}

std::vector<std::string> Metadata::topic_names() const {
  std::vector<std::string> names;
  for (const auto& [name, layout] : topics_) {
    if (!layout->is_internal) names.push_back(name);
  }
  return names;
}

std::optional<std::string> Metadata::name_of_topic(TopicId id) const {
  for (const auto& [key, layout] : layouts_) {
    if (layout.id == id) return key.first;
  }
  return std::nullopt;
}

std::optional<Route> Metadata::route(const TopicPartition& partition) const {
  const auto found = topics_.find(partition.topic);
  if (found == topics_.end()) return std::nullopt;
  const TopicLayout& layout = *found->second;
  if (partition.partition < 0 || partition.partition >= layout.partitions()) return std::nullopt;
  const Leader& leader = layout.leaders[static_cast<std::size_t>(partition.partition)];
  if (!brokers_.contains(leader.node)) return std::nullopt;
  const auto second_of_name = std::next(layouts_.lower_bound({partition.topic, TopicId{}}));
  const bool has_namesake =
      second_of_name != layouts_.end() && second_of_name->first.first == partition.topic;
  return Route{layout.id, leader, has_namesake};
}

}  // namespace reprise::client
