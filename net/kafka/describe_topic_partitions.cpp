#include <algorithm>
#include <set>

#include "core/controller/topic_name.hpp"
#include "net/kafka/cluster_view.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

using wire::DescribeTopicPartitionsRequest;
using PartitionsPage = wire::DescribeTopicPartitionsResponse;

std::set<std::string_view> names_to_describe(const Context& context,
                                             const DescribeTopicPartitionsRequest& request) {
  std::set<std::string_view> names;
  for (const auto& topic : request.topics) names.insert(topic.name);
  if (request.topics.empty()) {
    for (const auto& [name, topic] : context.broker.image().topics()) {
      if (may(context, Operation::describe, a_topic(name))) names.insert(name);
    }
  }
  if (request.cursor) names.erase(names.begin(), names.lower_bound(request.cursor->topic));
  return names;
}

bool has_sound_cursor(const DescribeTopicPartitionsRequest& request) {
  if (!request.cursor) return true;
  const auto is_its_topic = [&](const auto& topic) { return topic.name == request.cursor->topic; };
  return request.cursor->partition >= 0 &&
         (request.topics.empty() || std::ranges::any_of(request.topics, is_its_topic));
}

PartitionsPage refuse_cursor(const DescribeTopicPartitionsRequest& request) {
  PartitionsPage page;
  for (const auto& topic : request.topics) {
    page.topics.push_back({.error = ErrorCode::invalid_request, .name = topic.name});
  }
  return page;
}

PartitionsPage::Partition page_entry(const Context& context, const TopicImage& topic,
                                     std::int32_t index) {
  const PartitionState& state = *topic.partition(index);
  return {.index = index,
          .leader = is_live_for_client(context, state.leader) ? state.leader : NodeId{},
          .leader_epoch = state.leader_epoch,
          .replicas = state.replicas,
          .isr = state.isr,
          .eligible = state.eligible,
          .last_eligible = state.last_eligible,
          .offline_replicas = offline_among(context, state.replicas)};
}

}  // namespace

PartitionsPage handle(const Context& context, const DescribeTopicPartitionsRequest& request) {
  if (!has_sound_cursor(request)) return refuse_cursor(request);
  const Image& image = context.broker.image();
  std::int32_t room =
      std::clamp(request.partition_limit, 1, context.broker.settings().most_partitions_in_a_page);
  PartitionsPage page;
  for (const std::string_view name : names_to_describe(context, request)) {
    if (room == 0) {
      if (!page.next_cursor) page.next_cursor = {std::string{name}, 0};
      break;
    }
    PartitionsPage::Topic& described = page.topics.emplace_back();
    described.name = name;
    described.error = permit(context, Operation::describe, a_topic(name)).code();
    if (described.error != ErrorCode::none) continue;
    described.authorized_operations = permitted_operations(context, a_topic(name));
    const TopicImage* topic = image.topic(name);
    if (topic == nullptr) {
      described.error = check_topic_name(name) ? ErrorCode::unknown_topic_or_partition
                                               : ErrorCode::invalid_topic_exception;
      continue;
    }
    described.id = topic->id;
    described.is_internal = is_internal_topic(name);
    const bool resumes = request.cursor && request.cursor->topic == name;
    std::int32_t index = resumes ? request.cursor->partition : 0;
    for (; room > 0 && topic->partition(index) != nullptr; --room, ++index) {
      described.partitions.push_back(page_entry(context, *topic, index));
    }
    if (topic->partition(index) != nullptr) page.next_cursor = {topic->name, index};
  }
  return page;
}

}  // namespace reprise::kafka
