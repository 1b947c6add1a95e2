#include "net/client/metadata.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"

namespace reprise::client {

void Metadata::apply(const wire::MetadataResponse& response) {
  // A broker that is still starting may know of none, not even of itself.
  if (response.brokers.empty()) return;
  brokers_.clear();
  for (const auto& broker : response.brokers) {
    brokers_[broker.id] = {broker.host, static_cast<std::uint16_t>(broker.port)};
  }
  controller_ = response.controller_id;
  for (const auto& topic : response.topics) {
    if (topic.name) apply_topic(*topic.name, topic);
  }
}

void Metadata::apply_topic(const std::string& name, const wire::MetadataResponse::Topic& news) {
  if (news.error != ErrorCode::none || news.partitions.empty()) {
    refusals_[name] = news.error == ErrorCode::none ? ErrorCode::leader_not_available : news.error;
    topics_.erase(name);
    return;
  }
  refusals_.erase(name);
  TopicLayout& layout = topics_[name];
  if (layout.id != news.id) layout = {.id = news.id};
  layout.leaders.resize(std::max(layout.leaders.size(), news.partitions.size()));
  for (const auto& partition : news.partitions) {
    if (partition.index < 0 || partition.index >= layout.partitions()) continue;
    Leader& leader = layout.leaders[static_cast<std::size_t>(partition.index)];
    if (partition.leader_epoch >= leader.epoch || !partition.leader_epoch.known()) {
      leader = {partition.leader, partition.leader_epoch};
    }
  }
}

Result<const TopicLayout*> Metadata::topic(std::string_view name) const {
  if (const auto found = topics_.find(name); found != topics_.end()) return &found->second;
  const auto refusal = refusals_.find(name);
  const ErrorCode code =
      refusal != refusals_.end() ? refusal->second : ErrorCode::leader_not_available;
  return fail(code, "topic {} is not available: {}", quote(name), name_of(code));
}

std::optional<Route> Metadata::route(const TopicPartition& partition) const {
  const auto found = topics_.find(partition.topic);
  if (found == topics_.end()) return std::nullopt;
  const TopicLayout& layout = found->second;
  if (partition.partition < 0 || partition.partition >= layout.partitions()) return std::nullopt;
  const Leader& leader = layout.leaders[static_cast<std::size_t>(partition.partition)];
  if (!brokers_.contains(leader.node)) return std::nullopt;
  return Route{layout.id, leader};
}

}  // namespace reprise::client
