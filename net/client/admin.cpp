#include "net/client/admin.hpp"

#include <utility>

#include "net/client/offsets.hpp"
#include "net/wire/create_partitions.hpp"
#include "net/wire/create_topics.hpp"
#include "net/wire/delete_records.hpp"
#include "net/wire/delete_topics.hpp"
#include "net/wire/incremental_alter_configs.hpp"
#include "net/wire/list_offsets.hpp"

namespace reprise::client {
namespace {

ClientSettings without_auto_creation(ClientSettings settings) {
  settings.allow_auto_create_topics = false;
  return settings;
}

// Of a response to a request about one thing.
template <class Answer>
Result<Answer> sole_answer(const std::vector<Answer>& answers) {
  if (answers.size() != 1) {
    return fail(ErrorCode::network_exception, "one question got {} answers", answers.size());
  }
  const Answer& answer = answers.front();
  if constexpr (requires { answer.error; }) {
    Error error{answer.error, std::string{name_of(answer.error)}};
    if constexpr (requires { answer.error_message; }) {
      error.message = answer.error_message.value_or(error.message);
    }
    if (error.code != ErrorCode::none) return error;
  }
  return answer;
}

}  // namespace

Admin::Admin(const Env& env, const ClientSettings& settings)
    : brokers_(env, without_auto_creation(settings)),
      timeout_ms_(static_cast<std::int32_t>(settings.request_timeout.count())) {}

template <class Request>
Result<typename Request::Response> Admin::ask_controller(const Request& request) {
  TRY(brokers_.refresh({}));
  return brokers_.call(brokers_.metadata().controller(), request);
}

Result<TopicId> Admin::create_topic(const NewTopic& topic) {
  wire::CreateTopicsRequest request{.topics = {{topic.name, topic.partitions, topic.replicas}},
                                    .timeout_ms = timeout_ms_};
  for (const auto& [name, value] : topic.config) request.topics[0].configs.push_back({name, value});
  const auto response = TRY(ask_controller(request));
  return TRY(sole_answer(response.topics)).id;
}

Result<void> Admin::delete_topic(const std::string& name, TopicId id) {
  const wire::DeleteTopicsRequest request{
      .topics = {{id.known() ? std::nullopt : std::optional{name}, id}},
      .names = {name},
      .timeout_ms = timeout_ms_};
  const auto response = TRY(ask_controller(request));
  TRY(sole_answer(response.topics));
  return {};
}

Result<TopicLayout> Admin::describe_topic(const std::string& name) {
  TRY(brokers_.refresh({name}));
  return *TRY(brokers_.metadata().topic(name));
}

Result<void> Admin::create_partitions(const std::string& topic, std::int32_t count) {
  const wire::CreatePartitionsRequest request{.topics = {{topic, count}},
                                              .timeout_ms = timeout_ms_};
  const auto response = TRY(ask_controller(request));
  TRY(sole_answer(response.topics));
  return {};
}

Result<void> Admin::set_topic_config(const std::string& topic, const SettingValues& config) {
  wire::IncrementalAlterConfigsRequest request{.resources = {{wire::ResourceType::topic, topic}}};
  for (const auto& [name, value] : config) {
    request.resources[0].configs.push_back({.name = name, .value = value});
  }
  const auto response = TRY(ask_controller(request));
  TRY(sole_answer(response.resources));
  return {};
}

Result<Offset> Admin::delete_records(const TopicPartition& partition, Offset below) {
  TRY(brokers_.refresh({partition.topic}));
  const Route route = TRY(route_to(brokers_, partition));
  const wire::DeleteRecordsRequest request{
      .topics = {{partition.topic, {{partition.partition, below}}}}, .timeout_ms = timeout_ms_};
  const auto response = TRY(brokers_.call(route.leader.node, request));
  const auto topic = TRY(sole_answer(response.topics));
  return TRY(sole_answer(topic.partitions)).low_watermark;
}

Result<Offset> Admin::earliest_offset(const TopicPartition& partition) {
  return TRY(offset_for_time(partition, wire::ListOffsetsRequest::earliest)).offset;
}

Result<Offset> Admin::latest_offset(const TopicPartition& partition) {
  return TRY(offset_for_time(partition, wire::ListOffsetsRequest::latest)).offset;
}

Result<TimedOffset> Admin::offset_for_time(const TopicPartition& partition, Timestamp time) {
  TRY(brokers_.refresh({partition.topic}));
  return list_offset(brokers_, partition, time);
}

}  // namespace reprise::client
