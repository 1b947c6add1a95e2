#include <algorithm>

#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"
#include "net/kafka/topic_changes.hpp"

namespace reprise::kafka {
namespace {

using GrowingTopic = wire::CreatePartitionsRequest::Topic;

std::int64_t partitions_to_add(const wire::CreatePartitionsRequest& request, const Image& image) {
  std::int64_t total = 0;
  for (const GrowingTopic& wanted : request.topics) {
    const TopicImage* topic = image.topic(wanted.name);
    if (topic != nullptr) {
      total += std::max<std::int64_t>(0, wanted.count - std::ssize(topic->partitions));
    }
  }
  return total;
}

Result<void> add_partitions(const AdminRequest& admin, const GrowingTopic& topic, Effect effect) {
  AddPartitions change{topic.name, topic.count};
  if (topic.assignments) {
    change.placement.emplace();
    for (const auto& assignment : *topic.assignments) {
      change.placement->push_back(assignment.replicas);
    }
  }
  TRY(admin.ask(std::move(change), effect));
  return {};
}

}  // namespace

wire::CreatePartitionsResponse handle(const Context& context,
                                      const wire::CreatePartitionsRequest& request) {
  const Result<void> allowed =
      check_new_partitions(partitions_to_add(request, context.broker.image()));
  const AdminRequest admin{context, request.timeout_ms};
  wire::CreatePartitionsResponse response;
  for (const auto& [topic, is_only_one] : first_mentions(request.topics)) {
    Result<void> outcome = is_only_one;
    if (outcome) outcome = permit(context, Operation::alter, a_topic(topic.name));
    if (outcome) outcome = allowed;
    if (outcome) outcome = add_partitions(admin, topic, effect_of(request.validate_only));
    response.topics.push_back({.name = topic.name});
    report(response.topics.back(), outcome);
  }
  return response;
}

}  // namespace reprise::kafka
