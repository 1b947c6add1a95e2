#include <map>
#include <set>

#include "core/controller/topic_name.hpp"
#include "core/env/scope.hpp"
#include "net/kafka/admin_request.hpp"
#include "net/kafka/cluster_view.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

using TopicMetadata = wire::MetadataResponse::Topic;

// Each is a write to the metadata log. A client asks again for the rest.
constexpr std::size_t most_topics_created_at_once = 100;
// The client needs the rest of the answer even if the controller is out of reach.
constexpr std::int32_t most_ms_for_creation = 2000;

// What a request asks about, each topic once.
struct WantedTopics {
  // With the error to give if the topic turns out not to exist.
  std::map<std::string_view, ErrorCode> names;
  std::set<TopicId> ids;
  // Made just now, and only told of in the next answer.
  std::set<std::string_view> withheld;
};

WantedTopics wanted_topics(const std::vector<wire::MetadataRequest::Topic>& topics) {
  WantedTopics wanted;
  for (const auto& topic : topics) {
    if (topic.name && !topic.id.known()) {
      const bool is_valid = check_topic_name(*topic.name).ok();
      wanted.names.emplace(*topic.name, is_valid ? ErrorCode::unknown_topic_or_partition
                                                 : ErrorCode::invalid_topic_exception);
    } else {
      wanted.ids.insert(topic.id);
    }
  }
  return wanted;
}

// Notes the errors of the other missing ones.
std::vector<std::string_view> topics_to_create(const Context& context, WantedTopics& wanted) {
  const Broker& broker = context.broker;
  std::vector<std::string_view> names;
  for (auto& [name, error] : wanted.names) {
    if (error == ErrorCode::invalid_topic_exception || broker.image().topic(name) != nullptr) {
      continue;
    }
    if (!may(context, Operation::describe, a_topic(name))) continue;
    error = permit_creation(context, name).code();
    if (error != ErrorCode::none) continue;
    error = ErrorCode::leader_not_available;
    if (names.size() < most_topics_created_at_once && broker.controller_id().known()) {
      names.push_back(name);
    }
  }
  return names;
}

// Before answering, because some clients give up on a topic that is first said to be unknown.
void create_missing_topics(const Context& context, WantedTopics& wanted) {
  Broker& broker = context.broker;
  const AdminRequest admin{context, most_ms_for_creation};
  const std::vector<std::string_view> names = topics_to_create(context, wanted);
  const auto create = [&](std::size_t i) {
    const std::string_view name = names[i];
    const ErrorCode outcome = is_internal_topic(name)
                                  ? broker.make_internal_topic(name).code()
                                  : admin.ask(CreateTopic{.name = std::string{name}}).code();
    const bool may_come = outcome == ErrorCode::none ||
                          outcome == ErrorCode::topic_already_exists || is_retriable(outcome);
    if (!may_come) wanted.names.at(name) = outcome;
    // Whoever checks that a deletion has worked must not find the topic that this check has made.
    const bool may_have_been_deleted = broker.image().producers_at_deletion(name) > ProducerId{0};
    if (may_have_been_deleted) wanted.withheld.insert(name);
    return Result<void>{};
  };
  run_concurrently(context.env, names.size(), create).value();
}

// Clients of version 0 fail on a replica that is not among the brokers.
void hide_offline_replicas(wire::MetadataResponse::Partition& partition) {
  const auto is_offline = [&](NodeId node) { return is_among(node, partition.offline_replicas); };
  std::erase_if(partition.replicas, is_offline);
  std::erase_if(partition.isr, is_offline);
  if (partition.error == ErrorCode::none) partition.error = ErrorCode::replica_not_available;
}

wire::MetadataResponse::Partition metadata_of(const Context& context, std::int32_t index,
                                              const PartitionState& state) {
  wire::MetadataResponse::Partition partition{
      .index = index,
      .leader_epoch = state.leader_epoch,
      .replicas = state.replicas,
      .isr = state.isr,
      .offline_replicas = offline_among(context, state.replicas)};
  if (is_live_for_client(context, state.leader)) {
    partition.leader = state.leader;
  } else if (state.leader.known() && context.version >= 6) {
    partition.error = ErrorCode::listener_not_found;
  } else {
    partition.error = ErrorCode::leader_not_available;
  }
  if (context.version == 0 && !partition.offline_replicas.empty()) hide_offline_replicas(partition);
  return partition;
}

TopicMetadata metadata_of(const Context& context, const TopicImage& topic,
                          const wire::MetadataRequest& request) {
  TopicMetadata metadata{
      .name = topic.name, .id = topic.id, .is_internal = is_internal_topic(topic.name)};
  if (request.include_topic_authorized_operations) {
    metadata.authorized_operations = permitted_operations(context, a_topic(topic.name));
  }
  metadata.partitions.reserve(topic.partitions.size());
  for (const PartitionState& state : topic.partitions) {
    const auto index = static_cast<std::int32_t>(metadata.partitions.size());
    metadata.partitions.push_back(metadata_of(context, index, state));
  }
  return metadata;
}

std::vector<TopicMetadata> metadata_of_all_topics(const Context& context,
                                                  const wire::MetadataRequest& request) {
  std::vector<TopicMetadata> topics;
  for (const auto& [name, topic] : context.broker.image().topics()) {
    if (!may(context, Operation::describe, a_topic(name))) continue;
    topics.push_back(metadata_of(context, topic, request));
  }
  return topics;
}

std::vector<TopicMetadata> metadata_of_named_topics(const Context& context,
                                                    const wire::MetadataRequest& request) {
  WantedTopics wanted = wanted_topics(*request.topics);
  if (request.allow_auto_topic_creation && context.broker.settings().auto_create_topics) {
    create_missing_topics(context, wanted);
  }

  const Image& image = context.broker.image();
  std::vector<TopicMetadata> topics;
  for (const auto& [name, error] : wanted.names) {
    if (const auto permitted = permit(context, Operation::describe, a_topic(name)); !permitted) {
      topics.push_back({.error = permitted.code(), .name = std::string{name}});
      continue;
    }
    const TopicImage* topic = wanted.withheld.contains(name) ? nullptr : image.topic(name);
    topics.push_back(topic != nullptr ? metadata_of(context, *topic, request)
                                      : TopicMetadata{.error = error, .name = std::string{name}});
  }
  // Versions 10 and 11 have room for an id, but may not ask by it.
  const bool may_ask_by_id = context.version >= 12;
  for (const TopicId& id : wanted.ids) {
    const TopicImage* topic = image.topic(id);
    if (!may_ask_by_id || !id.known()) {
      topics.push_back({.error = ErrorCode::invalid_request, .id = id});
    } else if (topic == nullptr) {
      topics.push_back({.error = ErrorCode::unknown_topic_id, .id = id});
    } else if (!permit(context, Operation::describe, a_topic(topic->name))) {
      topics.push_back({.error = ErrorCode::topic_authorization_failed, .id = id});
    } else {
      topics.push_back(metadata_of(context, *topic, request));
    }
  }
  return topics;
}

}  // namespace

wire::MetadataResponse handle(const Context& context, const wire::MetadataRequest& request) {
  const bool wants_all = !request.topics || (context.version == 0 && request.topics->empty());
  wire::MetadataResponse response;
  response.topics = wants_all ? metadata_of_all_topics(context, request)
                              : metadata_of_named_topics(context, request);
  for (const auto& [id, host, port, rack] : live_endpoints(context)) {
    response.brokers.push_back({id, host, port, rack});
  }
  response.cluster_id = to_string(context.broker.cluster_id());
  response.controller_id = controller_for_clients(context);
  if (request.include_cluster_authorized_operations) {
    response.cluster_authorized_operations = permitted_cluster_operations(context);
  }
  return response;
}

}  // namespace reprise::kafka
