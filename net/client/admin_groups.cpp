// The part of Admin that is about groups and transactions.
#include <algorithm>

#include "net/client/admin.hpp"
#include "net/client/coordinator.hpp"
#include "net/client/described_members.hpp"
#include "net/client/offset_messages.hpp"
#include "net/wire/consumer_group_describe.hpp"
#include "net/wire/delete_groups.hpp"
#include "net/wire/describe_groups.hpp"
#include "net/wire/leave_group.hpp"
#include "net/wire/offset_delete.hpp"

namespace reprise::client {
namespace {

GroupDescription description_of(const wire::ConsumerGroupDescribeResponse::Group& group) {
  GroupDescription description{GroupProtocol::consumer, group.state, group.assignor};
  for (const auto& member : group.members) {
    description.members.push_back(
        {member.id, member.instance_id, member.client_id, assignment_of(member)});
  }
  return description;
}

GroupDescription description_of(const wire::DescribeGroupsResponse::Group& group) {
  GroupDescription description{GroupProtocol::classic, group.state, group.protocol_name};
  for (const auto& member : group.members) {
    description.members.push_back(
        {member.member_id, member.instance_id, member.client_id, assignment_of(member, group)});
  }
  return description;
}

}  // namespace

template <class Request>
Result<typename Request::Response> Admin::ask_coordinator(KeyType type, const std::string& key,
                                                          const Request& request, Version newest) {
  auto reply =
      Coordinator{env_, brokers_, type, key}.call(request, brokers_.request_deadline(), newest);
  TRY(reply.result());
  return std::move(*reply.response);
}

template <class Request>
Result<std::vector<typename Request::Response>> Admin::ask_every_broker(const Request& request) {
  TRY(brokers_.refresh({}));
  std::vector<typename Request::Response> responses;
  for (const NodeId broker : std::set{brokers_.metadata().live_brokers()}) {
    responses.push_back(TRY(brokers_.call(broker, request)));
    TRY(check_answer(responses.back()));
  }
  return responses;
}

Result<std::vector<GroupListing>> Admin::list_groups() {
  const auto responses = TRY(attempt([&] { return ask_every_broker(wire::ListGroupsRequest{}); }));
  std::vector<GroupListing> all;
  for (const auto& one : responses) all.insert(all.end(), one.groups.begin(), one.groups.end());
  std::ranges::sort(all, {}, &GroupListing::group_id);
  return all;
}

// The newer request knows nothing of classic groups.
Result<GroupDescription> Admin::describe_group(const std::string& group) {
  const auto newer =
      ask_coordinator(KeyType::group, group, wire::ConsumerGroupDescribeRequest{{group}});
  if (newer) return description_of(TRY(sole_answer(newer->groups)));
  if (is_retriable(newer.code())) return newer.error();
  const auto older =
      TRY(ask_coordinator(KeyType::group, group, wire::DescribeGroupsRequest{{group}}));
  return description_of(TRY(sole_answer(older.groups)));
}

Result<void> Admin::delete_group(const std::string& group) {
  TRY(ask_coordinator(KeyType::group, group, wire::DeleteGroupsRequest{{group}}));
  return {};
}

Result<void> Admin::remove_members(const std::string& group,
                                   const std::set<std::string>& member_ids) {
  wire::LeaveGroupRequest request{group};
  for (const std::string& id : member_ids) request.members.push_back({id});
  TRY(ask_coordinator(KeyType::group, group, request));
  return {};
}

Result<GroupOffsets> Admin::group_offsets(const std::string& group, bool stable) {
  const wire::OffsetFetchRequest request = offsets_question({group}, std::nullopt, stable);
  return offsets_in(
      TRY(ask_coordinator(KeyType::group, group, request, newest_offset_fetch_by_name)));
}

Result<void> Admin::delete_offsets(const std::string& group,
                                   const std::vector<TopicPartition>& partitions) {
  wire::OffsetDeleteRequest request{group};
  for (const auto& [topic, index] : std::set(partitions.begin(), partitions.end())) {
    if (request.topics.empty() || request.topics.back().name != topic) {
      request.topics.push_back({topic});
    }
    request.topics.back().partitions.push_back({index});
  }
  TRY(ask_coordinator(KeyType::group, group, request));
  return {};
}

Result<std::vector<TransactionListing>> Admin::list_transactions() {
  const auto responses =
      TRY(attempt([&] { return ask_every_broker(wire::ListTransactionsRequest{}); }));
  std::vector<TransactionListing> all;
  for (const auto& one : responses) {
    all.insert(all.end(), one.transactions.begin(), one.transactions.end());
  }
  std::ranges::sort(all, {}, &TransactionListing::transactional_id);
  return all;
}

Result<TransactionDescription> Admin::describe_transaction(const std::string& transactional_id) {
  const wire::DescribeTransactionsRequest request{{transactional_id}};
  const auto response = TRY(ask_coordinator(KeyType::transaction, transactional_id, request));
  return sole_answer(response.transactions);
}

Result<std::vector<ProducerDescription>> Admin::describe_producers(
    const TopicPartition& partition) {
  const wire::DescribeProducersRequest request{
      .topics = {{partition.topic, {partition.partition}}}};
  return attempt([&]() -> Result<std::vector<ProducerDescription>> {
    TRY(brokers_.refresh({partition.topic}));
    const Route route = TRY(route_to(brokers_, partition));
    const auto response = TRY(brokers_.call(route.leader.node, request));
    return TRY(sole_partition(response)).producers;
  });
}

}  // namespace reprise::client
