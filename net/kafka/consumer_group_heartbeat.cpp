#include "core/group/consumer_heartbeat.hpp"
#include "core/group/groups.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

// From this version a member makes up its own id, so that a lost answer leaves no ghost behind.
constexpr Version first_version_with_own_member_id = 1;

PartitionSet from_assigned_topics(const std::vector<wire::AssignedTopic>& topics) {
  PartitionSet partitions;
  for (const wire::AssignedTopic& topic : topics) {
    for (const std::int32_t index : topic.partitions) partitions.insert({topic.id, index});
  }
  return partitions;
}

std::vector<wire::AssignedTopic> to_assigned_topics(const PartitionSet& partitions) {
  std::vector<wire::AssignedTopic> topics;
  for (const auto& [topic, index] : partitions) {
    if (topics.empty() || topics.back().id != topic) topics.push_back({.id = topic});
    topics.back().partitions.push_back(index);
  }
  return topics;
}

ConsumerHeartbeat to_consumer_heartbeat(const Context& context,
                                        const wire::ConsumerGroupHeartbeatRequest& request) {
  ConsumerHeartbeat heartbeat{.group_id = request.group_id,
                              .member_id = request.member_id,
                              .epoch = request.member_epoch,
                              .instance_id = request.instance_id,
                              .rack = request.rack,
                              .client_id = std::string{context.client_id},
                              .client_host = fmt::format("/{}", context.client_host),
                              .topics = request.topics,
                              .pattern = request.pattern,
                              .assignor = request.assignor};
  if (request.rebalance_timeout_ms != -1) {
    heartbeat.rebalance_timeout_ms = request.rebalance_timeout_ms;
  }
  if (request.owned) heartbeat.owned = from_assigned_topics(*request.owned);
  return heartbeat;
}

Result<void> permit_heartbeat(const Context& context, const ConsumerHeartbeat& heartbeat) {
  TRY(permit(context, Operation::read, a_group(heartbeat.group_id)));
  if (!heartbeat.topics) return {};
  for (const std::string& topic : *heartbeat.topics) {
    TRY(permit(context, Operation::describe, a_topic(topic)));
  }
  return {};
}

// A pattern is matched against all topics, whoever gave it.
PartitionSet without_hidden_topics(const Context& context, PartitionSet partitions) {
  std::erase_if(partitions, [&](const PartitionId& partition) {
    const TopicImage* topic = context.broker.image().topic(partition.topic);
    return topic != nullptr && !may(context, Operation::describe, a_topic(topic->name));
  });
  return partitions;
}

Result<ConsumerAnswer> ask_consumer_group(const Context& context,
                                          const ConsumerHeartbeat& heartbeat) {
  Groups& groups = context.broker.groups();
  TRY(check_consumer_protocol(groups.host().settings));
  TRY(permit_heartbeat(context, heartbeat));
  if (context.version >= first_version_with_own_member_id && trimmed(heartbeat.member_id).empty()) {
    return Error{ErrorCode::invalid_request, "the member id is empty"};
  }
  TRY(check_heartbeat(heartbeat, groups.host().settings));

  // Most heartbeats write nothing, and keep their sessions alive even while nothing could be.
  const auto intent = heartbeat.epoch > 0 ? Groups::Intent::look : Groups::Intent::change;
  const bool subscribes = heartbeat.epoch >= 0 && (heartbeat.topics || heartbeat.pattern);
  const auto answer = [&](Group* group, GroupStep& step) {
    return answer_heartbeat(groups.host(), group, heartbeat, step);
  };
  return groups.visit(heartbeat.group_id, intent, answer,
                      subscribes ? Groups::Growth::possible : Groups::Growth::none);
}

}  // namespace

wire::ConsumerGroupHeartbeatResponse handle(const Context& context,
                                            const wire::ConsumerGroupHeartbeatRequest& request) {
  const Result<ConsumerAnswer> answer =
      ask_consumer_group(context, to_consumer_heartbeat(context, request));
  if (!answer) return {.error = answer.code(), .error_message = answer.error().message};

  wire::ConsumerGroupHeartbeatResponse response{.member_id = answer->member_id,
                                                .member_epoch = answer->epoch};
  if (answer->epoch > 0) {
    const auto interval = context.broker.groups().host().settings.consumer_heartbeat_interval;
    response.heartbeat_interval_ms = static_cast<std::int32_t>(interval.count());
  }
  if (answer->assignment) {
    response.assignment.emplace().topics =
        to_assigned_topics(without_hidden_topics(context, *answer->assignment));
  }
  return response;
}

}  // namespace reprise::kafka
