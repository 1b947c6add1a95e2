#include <utility>

#include "core/base/text.hpp"
#include "core/env/scope.hpp"
#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"
#include "net/kafka/topic_changes.hpp"

namespace reprise::kafka {
namespace {

using DoomedTopic = wire::DeleteTopicsRequest::Topic;

Result<const TopicImage*> find_doomed(const Image& image, const DoomedTopic& doomed) {
  if (doomed.name.has_value() == doomed.id.known()) {
    return fail(ErrorCode::invalid_request, "a topic is deleted by its name or by its id");
  }
  const TopicImage* topic = doomed.name ? image.topic(*doomed.name) : image.topic(doomed.id);
  if (topic != nullptr) return topic;
  if (!doomed.name) {
    return fail(ErrorCode::unknown_topic_id, "no topic has the id {}", to_string(doomed.id));
  }
  return fail(ErrorCode::unknown_topic_or_partition, "there is no topic {}", quote(*doomed.name));
}

// Fills in whichever of the name and the id the client did not give.
Result<void> delete_topic(const Context& context, const AdminRequest& admin,
                          const DoomedTopic& doomed, wire::DeleteTopicsResponse::Topic& deleted) {
  if (doomed.name) TRY(permit(context, Operation::describe, a_topic(*doomed.name)));
  const TopicImage* topic = TRY(find_doomed(context.broker.image(), doomed));
  TRY(permit(context, Operation::describe, a_topic(topic->name)));
  deleted.name = topic->name;
  deleted.id = topic->id;
  TRY(permit(context, Operation::remove, a_topic(topic->name)));
  TRY(admin.ask(DeleteTopic{deleted.id}));
  return {};
}

}  // namespace

wire::DeleteTopicsResponse handle(const Context& context,
                                  const wire::DeleteTopicsRequest& request) {
  const AdminRequest admin{context, request.timeout_ms};
  const Result<void> caught_up = admin.catch_up();
  std::vector<DoomedTopic> topics = request.topics;
  for (const std::string& name : request.names) topics.push_back({.name = name});
  // One topic may also be named once by its name and once by its id.
  const auto identity = [&](const DoomedTopic& doomed) {
    const Result<const TopicImage*> topic = find_doomed(context.broker.image(), doomed);
    if (topic) return std::pair{std::optional<std::string>{}, (*topic)->id};
    return std::pair{doomed.name, doomed.id};
  };

  const auto mentions = first_mentions(topics, identity);
  wire::DeleteTopicsResponse response;
  response.topics.resize(mentions.size());
  const auto remove = [&](std::size_t i) {
    const auto& [doomed, is_only_one] = mentions[i];
    wire::DeleteTopicsResponse::Topic& deleted = response.topics[i];
    deleted = {.name = doomed.name, .id = doomed.id};
    Result<void> outcome = is_only_one ? caught_up : is_only_one;
    if (outcome) outcome = delete_topic(context, admin, doomed, deleted);
    report(deleted, outcome);
    return Result<void>{};
  };
  run_concurrently(context.env, mentions.size(), remove).value();
  return response;
}

}  // namespace reprise::kafka
