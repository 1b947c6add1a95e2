#include <algorithm>

#include "core/base/text.hpp"
#include "core/controller/placement.hpp"
#include "core/env/scope.hpp"
#include "core/metadata/setting_descriptions.hpp"
#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"
#include "net/kafka/topic_changes.hpp"

namespace reprise::kafka {
namespace {

using NewTopic = wire::CreateTopicsRequest::Topic;
using CreatedTopic = wire::CreateTopicsResponse::Topic;

std::optional<std::int32_t> unless_left_out(std::int32_t count) {
  if (count == -1) return std::nullopt;
  return count;
}

std::int64_t partitions_asked_for(const NewTopic& topic, const BrokerSettings& settings) {
  if (!topic.assignments.empty()) return std::ssize(topic.assignments);
  return topic.partition_count > 0 ? topic.partition_count : settings.num_partitions;
}

std::int64_t partitions_asked_for(const wire::CreateTopicsRequest& request,
                                  const BrokerSettings& settings) {
  std::int64_t total = 0;
  for (const NewTopic& topic : request.topics) total += partitions_asked_for(topic, settings);
  return total;
}

Result<Placement> placement_of(const NewTopic& topic) {
  auto assignments = topic.assignments;
  std::ranges::sort(assignments, {}, &wire::CreateTopicsRequest::Assignment::partition);
  Placement placement;
  for (auto& assignment : assignments) {
    if (assignment.partition != std::ssize(placement)) {
      return fail(ErrorCode::invalid_replica_assignment,
                  "the assignments must name partitions 0 to {}, each once",
                  assignments.size() - 1);
    }
    placement.push_back(std::move(assignment.replicas));
  }
  return placement;
}

Result<SettingValues> settings_of(const NewTopic& topic) {
  SettingValues settings;
  for (const auto& [name, value] : topic.configs) {
    if (!value) return fail(ErrorCode::invalid_config, "{} needs a value", quote(name));
    settings[name] = *value;
  }
  return settings;
}

std::vector<wire::CreateTopicsResponse::Config> configs_of_new_topic(const Broker& broker,
                                                                     const SettingValues& settings,
                                                                     std::size_t replicas) {
  std::vector<wire::CreateTopicsResponse::Config> configs;
  for (SettingDescription& setting :
       describe_topic_settings(broker.layers_under(settings), replicas)) {
    configs.push_back({.name = std::move(setting.name),
                       .value = std::move(setting.value),
                       .read_only = setting.read_only,
                       .source = static_cast<wire::ConfigSource>(setting.source)});
  }
  return configs;
}

struct TopicShape {
  TopicId id;
  std::int64_t partitions = 0;
  std::int64_t replicas = 0;
};

// Of a topic that was only validated, or that is gone again already. As in Kafka, it has an id,
// which names nothing.
TopicShape planned_shape(const Context& context, const NewTopic& topic) {
  const Broker& broker = context.broker;
  TopicShape shape{context.env.random.uuid(), partitions_asked_for(topic, broker.settings())};
  if (!topic.assignments.empty()) {
    shape.replicas = std::ssize(topic.assignments.front().replicas);
  } else if (topic.replication_factor > 0) {
    shape.replicas = topic.replication_factor;
  } else if (broker.settings().default_replication_factor > 0) {
    shape.replicas = broker.settings().default_replication_factor;
  } else {
    shape.replicas = usual_replica_count(broker.image());
  }
  return shape;
}

TopicShape actual_shape(const TopicImage& topic) {
  return {topic.id, std::ssize(topic.partitions), std::ssize(topic.partitions.front().replicas)};
}

Result<CreatedTopic> create_topic(const Context& context, const AdminRequest& admin,
                                  const NewTopic& topic, Effect effect) {
  const Broker& broker = context.broker;
  TRY(permit_creation(context, topic.name));
  const SettingValues settings = TRY(settings_of(topic));
  Placement placement = TRY(placement_of(topic));
  CreateTopic change{topic.name, unless_left_out(topic.partition_count),
                     unless_left_out(topic.replication_factor), std::move(placement), settings};
  TRY(admin.ask(std::move(change), effect));

  const TopicImage* made = effect == Effect::apply ? broker.image().topic(topic.name) : nullptr;
  const TopicShape shape = made != nullptr ? actual_shape(*made) : planned_shape(context, topic);
  if (!may(context, Operation::describe_configs, a_topic(topic.name))) {
    return CreatedTopic{
        .name = topic.name, .id = shape.id, .config_error = ErrorCode::topic_authorization_failed};
  }
  return CreatedTopic{
      .name = topic.name,
      .id = shape.id,
      .partition_count = static_cast<std::int32_t>(shape.partitions),
      .replication_factor = static_cast<std::int16_t>(shape.replicas),
      .configs = configs_of_new_topic(broker, settings, static_cast<std::size_t>(shape.replicas))};
}

CreatedTopic topic_not_created(const NewTopic& topic, const Error& error) {
  return {.name = topic.name, .error = error.code, .error_message = error.message};
}

}  // namespace

wire::CreateTopicsResponse handle(const Context& context,
                                  const wire::CreateTopicsRequest& request) {
  const Result<void> allowed =
      check_new_partitions(partitions_asked_for(request, context.broker.settings()));
  const AdminRequest admin{context, request.timeout_ms};
  const auto mentions = first_mentions(request.topics);
  wire::CreateTopicsResponse response;
  response.topics.resize(mentions.size());
  // Side by side, they share the controller's syncs and the brokers' checkpoints.
  const auto create = [&](std::size_t i) {
    const auto& [topic, is_only_one] = mentions[i];
    const Result<void>& verdict = is_only_one ? allowed : is_only_one;
    Result<CreatedTopic> created =
        verdict ? create_topic(context, admin, topic, effect_of(request.validate_only))
                : verdict.error();
    response.topics[i] = created ? std::move(*created) : topic_not_created(topic, created.error());
    return Result<void>{};
  };
  run_concurrently(context.env, mentions.size(), create).value();
  return response;
}

}  // namespace reprise::kafka
