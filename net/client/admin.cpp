#include "net/client/admin.hpp"

#include <utility>

#include "net/client/answers.hpp"
#include "net/wire/messages.hpp"

namespace reprise::client {
namespace {

ClientSettings without_auto_creation(ClientSettings settings) {
  settings.allow_auto_create_topics = false;
  return settings;
}

wire::IncrementalAlterConfigsRequest config_request(wire::ResourceType type, std::string resource,
                                                    const SettingValues& config) {
  wire::IncrementalAlterConfigsRequest request{.resources = {{type, std::move(resource)}}};
  for (const auto& [name, value] : config) {
    request.resources[0].configs.push_back({.name = name, .value = value});
  }
  return request;
}

}  // namespace

// A broker's time runs out a little before ours, so that we hear what it has to say.
Admin::Admin(const Env& env, const ClientSettings& settings)
    : env_(env),
      brokers_(env, without_auto_creation(settings)),
      timeout_ms_(static_cast<std::int32_t>((settings.request_timeout.count() * 9 + 9) / 10)) {}

// Any broker passes it on. One that has just answered is likely to be alive, and it knows of the
// change when we next ask it.
template <class Request>
Result<typename Request::Response> Admin::ask_controller(const Request& request) {
  TRY(brokers_.refresh({}));
  auto response = TRY(brokers_.call_any(request));
  TRY(check_answer(response));
  return response;
}

Result<std::map<NodeId, Address>> Admin::list_brokers() {
  TRY(attempt([&] { return brokers_.refresh({}); }));
  std::map<NodeId, Address> live;
  const Metadata& metadata = brokers_.metadata();
  for (const NodeId id : metadata.live_brokers()) live[id] = metadata.brokers().at(id);
  return live;
}

// From one answer, because the metadata forgets a topic only when a broker denies it by name.
Result<std::vector<std::string>> Admin::list_topics() {
  const wire::MetadataRequest about_all{.topics = std::nullopt};
  const auto response = TRY(attempt([&] { return ask_controller(about_all); }));
  std::set<std::string> names;
  for (const auto& topic : response.topics) {
    if (topic.name && !topic.is_internal) names.insert(*topic.name);
  }
  return std::vector<std::string>{names.begin(), names.end()};
}

Result<TopicId> Admin::create_topic(const NewTopic& topic) {
  wire::CreateTopicsRequest::Topic wish{topic.name, topic.partitions, topic.replicas};
  for (const auto& [name, value] : topic.config) wish.configs.push_back({name, value});
  for (const std::vector<NodeId>& replicas : topic.placement) {
    wish.assignments.push_back({static_cast<std::int32_t>(wish.assignments.size()), replicas});
  }
  return attempt([&]() -> Result<TopicId> {
    const auto response = TRY(ask_controller(wire::CreateTopicsRequest{{wish}, timeout_ms_}));
    return TRY(sole_answer(response.topics)).id;
  });
}

Result<void> Admin::delete_topic(const std::string& name, TopicId id) {
  const wire::DeleteTopicsRequest request{
      .topics = {{id.known() ? std::nullopt : std::optional{name}, id}},
      .names = {name},
      .timeout_ms = timeout_ms_};
  return attempt([&]() -> Result<void> {
    const auto response = TRY(ask_controller(request));
    TRY(sole_answer(response.topics));
    return {};
  });
}

Result<TopicLayout> Admin::describe_topic(const std::string& name) {
  return attempt([&]() -> Result<TopicLayout> {
    TRY(brokers_.refresh({name}));
    return *TRY(brokers_.metadata().topic(name));
  });
}

Result<void> Admin::create_partitions(const std::string& topic, std::int32_t count) {
  const wire::CreatePartitionsRequest request{.topics = {{topic, count}},
                                              .timeout_ms = timeout_ms_};
  return attempt([&]() -> Result<void> {
    const auto response = TRY(ask_controller(request));
    TRY(sole_answer(response.topics));
    return {};
  });
}

Result<SettingValues> Admin::topic_config(const std::string& topic) {
  const wire::DescribeConfigsRequest request{.resources = {{wire::ResourceType::topic, topic}}};
  return attempt([&]() -> Result<SettingValues> {
    const auto response = TRY(ask_controller(request));
    const auto resource = TRY(sole_answer(response.resources));
    SettingValues values;
    for (const auto& config : resource.configs) values[config.name] = config.value.value_or("");
    return values;
  });
}

Result<void> Admin::set_topic_config(const std::string& topic, const SettingValues& config) {
  const auto request = config_request(wire::ResourceType::topic, topic, config);
  return attempt([&]() -> Result<void> {
    const auto response = TRY(ask_controller(request));
    TRY(sole_answer(response.resources));
    return {};
  });
}

// A broker's own settings can only be changed through that broker.
Result<void> Admin::set_broker_config(NodeId broker, const SettingValues& config) {
  const std::string name = broker.known() ? std::to_string(broker.value) : "";
  const auto request = config_request(wire::ResourceType::broker, name, config);
  return attempt([&]() -> Result<void> {
    TRY(brokers_.refresh({}));
    const auto response =
        TRY(broker.known() ? brokers_.call(broker, request) : brokers_.call_any(request));
    TRY(sole_answer(response.resources));
    return {};
  });
}

Result<void> Admin::reassign(const TopicPartition& partition, std::vector<NodeId> replicas) {
  return alter_reassignment(partition, std::move(replicas));
}

Result<void> Admin::cancel_reassignment(const TopicPartition& partition) {
  return alter_reassignment(partition, std::nullopt);
}

Result<void> Admin::alter_reassignment(const TopicPartition& partition,
                                       std::optional<std::vector<NodeId>> replicas) {
  const wire::AlterPartitionReassignmentsRequest request{
      .timeout_ms = timeout_ms_,
      .topics = {{partition.topic, {{partition.partition, std::move(replicas)}}}}};
  return attempt([&]() -> Result<void> {
    const auto response = TRY(ask_controller(request));
    TRY(sole_partition(response));
    return {};
  });
}

Result<std::vector<Reassignment>> Admin::list_reassignments() {
  const wire::ListPartitionReassignmentsRequest request{.timeout_ms = timeout_ms_};
  const auto response = TRY(attempt([&] { return ask_controller(request); }));
  std::vector<Reassignment> all;
  for (const auto& topic : response.topics) {
    for (const auto& [index, replicas, adding, removing] : topic.partitions) {
      all.push_back({{topic.name, index}, replicas, adding, removing});
    }
  }
  return all;
}

Result<void> Admin::elect_leader(const TopicPartition& partition, wire::ElectionType election) {
  wire::ElectLeadersRequest request{.election = election, .timeout_ms = timeout_ms_};
  request.topics.emplace().push_back({partition.topic, {partition.partition}});
  return attempt([&]() -> Result<void> {
    const auto elected = sole_partition(TRY(ask_controller(request)));
    if (elected || elected.code() == ErrorCode::election_not_needed) return {};
    return elected.error();
  });
}

Result<QuorumStatus> Admin::describe_quorum() {
  const wire::DescribeQuorumRequest request{
      .topics = {{std::string{wire::DescribeQuorumRequest::metadata_topic}, {{.index = 0}}}}};
  return attempt([&]() -> Result<QuorumStatus> {
    const auto response = TRY(ask_controller(request));
    const auto log = TRY(sole_partition(response));
    return QuorumStatus{log.leader, log.leader_epoch, log.voters, log.observers};
  });
}

Result<void> Admin::add_voter(NodeId node, const Uuid& directory, const Address& address,
                              const std::string& listener) {
  const wire::AddRaftVoterRequest request{.timeout_ms = timeout_ms_,
                                          .voter = node,
                                          .directory = directory,
                                          .listeners = {{listener, address.host, address.port}}};
  TRY(attempt([&] { return ask_controller(request); }));
  return {};
}

Result<void> Admin::remove_voter(NodeId node, const Uuid& directory) {
  const wire::RemoveRaftVoterRequest request{.voter = node, .directory = directory};
  TRY(attempt([&] { return ask_controller(request); }));
  return {};
}

Result<Offset> Admin::delete_records(const TopicPartition& partition, Offset below) {
  const wire::DeleteRecordsRequest request{
      .topics = {{partition.topic, {{partition.partition, below}}}}, .timeout_ms = timeout_ms_};
  return attempt([&]() -> Result<Offset> {
    TRY(brokers_.refresh({partition.topic}));
    const Route route = TRY(route_to(brokers_, partition));
    const auto response = TRY(brokers_.call(route.leader.node, request));
    return TRY(sole_partition(response)).low_watermark;
  });
}

Result<Offset> Admin::earliest_offset(const TopicPartition& partition) {
  return TRY(offset_for_time(partition, wire::ListOffsetsRequest::earliest)).offset;
}

Result<Offset> Admin::latest_offset(const TopicPartition& partition, wire::Isolation isolation) {
  return TRY(offset_for_time(partition, wire::ListOffsetsRequest::latest, isolation)).offset;
}

Result<ListedOffset> Admin::offset_for_time(const TopicPartition& partition, Timestamp time,
                                            wire::Isolation isolation) {
  return attempt([&]() -> Result<ListedOffset> {
    TRY(brokers_.refresh({partition.topic}));
    return list_offset(brokers_, partition, time, isolation);
  });
}

}  // namespace reprise::client
