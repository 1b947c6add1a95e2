#include "core/broker/internal_topic_plans.hpp"

#include <algorithm>

#include "core/ledger/internal_topics.hpp"

namespace reprise {
namespace {

constexpr std::size_t replicas_to_grow_to = 3;

const InternalTopicSettings& settings_of_internal(std::string_view name,
                                                  const BrokerSettings& settings) {
  return name == offsets_topic ? settings.offsets_topic : settings.transactions_topic;
}

// A live broker that has no replica yet, from a rack that has none if there is such a one.
std::optional<NodeId> next_holder(const Image& image, const std::vector<NodeId>& replicas,
                                  std::size_t turn) {
  std::vector<NodeId> any;
  std::vector<NodeId> from_other_racks;
  for (const auto& [id, broker] : image.brokers()) {
    if (!broker.is_live() || is_among(id, replicas)) continue;
    const auto shares_rack = [&, &rack = broker.rack](NodeId replica) {
      return image.broker(replica) != nullptr && image.broker(replica)->rack == rack;
    };
    any.push_back(id);
    if (std::ranges::none_of(replicas, shares_rack)) from_other_racks.push_back(id);
  }
  const std::vector<NodeId>& best = from_other_racks.empty() ? any : from_other_racks;
  if (best.empty()) return std::nullopt;
  return best[turn % best.size()];
}

// The preferred leader changes with the partition, so that all brokers come to coordinate.
std::optional<std::vector<NodeId>> grown(const Image& image, const PartitionState& state,
                                         std::size_t index) {
  std::vector<NodeId> replicas = state.replicas;
  while (replicas.size() < replicas_to_grow_to) {
    const std::optional<NodeId> holder = next_holder(image, replicas, index / replicas_to_grow_to);
    if (!holder) break;
    replicas.push_back(*holder);
  }
  if (replicas == state.replicas) return std::nullopt;
  std::ranges::sort(replicas);
  const auto preferred = static_cast<std::ptrdiff_t>(index % replicas.size());
  std::ranges::rotate(replicas, replicas.begin() + preferred);
  return replicas;
}

}  // namespace

CreateTopic plan_internal_topic(std::string_view name, const BrokerSettings& settings) {
  const InternalTopicSettings& wanted = settings_of_internal(name, settings);
  CreateTopic topic{.name = std::string{name},
                    .partitions = wanted.partitions,
                    .settings = {{"cleanup.policy", "compact"},
                                 {"compression.type", "producer"},
                                 {"segment.bytes", std::to_string(wanted.segment_bytes)},
                                 {"unclean.leader.election.enable", "false"},
                                 {"write.caching", "false"}},
                    .is_internal = true};
  if (wanted.replicas > 0) topic.replicas = wanted.replicas;
  if (wanted.min_isr > 0) topic.settings["min.insync.replicas"] = std::to_string(wanted.min_isr);
  return topic;
}

std::optional<Reassign> plan_growth(const Image& image, const BrokerSettings& settings) {
  for (const std::string_view name : {offsets_topic, transactions_topic}) {
    const TopicImage* topic = image.topic(name);
    if (topic == nullptr || settings_of_internal(name, settings).replicas > 0) continue;
    for (std::size_t index = 0; index < topic->partitions.size(); ++index) {
      const PartitionState& state = topic->partitions[index];
      if (state.leader != settings.node_id || !state.original.empty()) continue;
      if (auto replicas = grown(image, state, index)) {
        return Reassign{{topic->name, static_cast<std::int32_t>(index)}, std::move(replicas)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace reprise
