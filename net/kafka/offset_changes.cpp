// OffsetCommit, TxnOffsetCommit and OffsetDelete.
#include <algorithm>
#include <set>

#include "core/group/groups.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

// Kafka's limit counts characters, whatever its name says.
bool is_too_long(const std::optional<std::string>& metadata, const GroupSettings& settings) {
  const auto begins_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return metadata &&
         std::ranges::count_if(*metadata, begins_character) > settings.max_offset_metadata;
}

ErrorCode check_committable(const TopicImage* topic, std::int32_t index, bool is_named_by_id) {
  if (topic == nullptr && is_named_by_id) return ErrorCode::unknown_topic_id;
  if (topic == nullptr || !topic->partition(index)) return ErrorCode::unknown_topic_or_partition;
  return ErrorCode::none;
}

Result<void> permit_commit(const Context& context, const wire::OffsetCommitRequest& request) {
  return permit(context, Operation::read, a_group(request.group_id));
}

Result<void> permit_commit(const Context& context, const wire::TxnOffsetCommitRequest& request) {
  TRY(permit(context, Operation::write, a_transactional_id(request.transactional_id)));
  return permit(context, Operation::read, a_group(request.group_id));
}

// The partitions that exist are committed together by `send`, and share its error.
template <class Request>
typename Request::Response commit_partitions(const Context& context, const Request& request,
                                             OffsetCommit commit, auto send) {
  const bool by_id = context.version >= Request::Topic::first_with_ids;
  const GroupHost& host = context.broker.groups().host();
  typename Request::Response response;
  response.topics.reserve(request.topics.size());
  const Result<void> may_commit = permit_commit(context, request);
  std::vector<ErrorCode*> shared;
  for (const auto& [name, id, partitions] : request.topics) {
    const TopicImage* topic = by_id ? host.image.topic(id) : host.image.topic(name);
    Result<void> permitted = may_commit;
    if (permitted) {
      permitted = by_id ? permit(context, Operation::read, id)
                        : permit(context, Operation::read, a_topic(name));
    }
    response.topics.push_back({name, id});
    std::vector<wire::OffsetOutcome>& outcomes = response.topics.back().partitions;
    outcomes.reserve(partitions.size());
    for (const auto& [index, offset, leader_epoch, metadata] : partitions) {
      outcomes.push_back(
          {index, permitted ? check_committable(topic, index, by_id) : permitted.code()});
      ErrorCode& error = outcomes.back().error;
      if (error != ErrorCode::none) continue;
      shared.push_back(&error);
      if (is_too_long(metadata, host.settings)) {
        error = ErrorCode::offset_metadata_too_large;
      } else {
        commit.offsets[{topic->id, index}] = {offset, leader_epoch, metadata.value_or("")};
      }
    }
  }
  const ErrorCode refusal = shared.empty() ? ErrorCode::none : send(commit);
  if (refusal == ErrorCode::none) return response;
  for (ErrorCode* error : shared) *error = refusal;
  return response;
}

// In the words that a producer of that version knows.
ErrorCode for_txn_offset_commit(ErrorCode error, Version version) {
  switch (error) {
    case ErrorCode::group_id_not_found:
    case ErrorCode::stale_member_epoch:
      return version >= 6 ? error : ErrorCode::illegal_generation;
    case ErrorCode::transaction_abortable:
      return version >= 4 ? error : ErrorCode::invalid_txn_state;
    case ErrorCode::concurrent_transactions:
    case ErrorCode::coordinator_load_in_progress:
      return version >= 2 ? ErrorCode::coordinator_load_in_progress
                          : ErrorCode::coordinator_not_available;
    default:
      return error;
  }
}

}  // namespace

wire::OffsetCommitResponse handle(const Context& context,
                                  const wire::OffsetCommitRequest& request) {
  const bool knows_epochs = context.version >= 9;
  OffsetCommit blank{
      .committer = {.claim = {request.member_id, request.instance_id, request.generation},
                    .knows_epochs = knows_epochs}};
  if (request.retention_time_ms != -1) blank.retention.emplace(request.retention_time_ms);

  return commit_partitions(context, request, std::move(blank), [&](const OffsetCommit& commit) {
    const ErrorCode error = context.broker.groups().commit(request.group_id, commit).code();
    const bool is_too_new = error == ErrorCode::group_id_not_found && !knows_epochs;
    return is_too_new ? ErrorCode::illegal_generation : error;
  });
}

wire::TxnOffsetCommitResponse handle(const Context& context,
                                     const wire::TxnOffsetCommitRequest& request) {
  const TxnProducer producer{request.transactional_id, request.producer_id, request.producer_epoch};
  const TxnProtocol protocol = context.version >= 5 ? TxnProtocol::second : TxnProtocol::first;
  OffsetCommit blank{
      .committer = {.claim = {request.member_id, request.instance_id, request.generation},
                    .is_transactional = true,
                    .knows_epochs = context.version >= 6}};

  return commit_partitions(context, request, std::move(blank), [&](const OffsetCommit& commit) {
    const Result<void> outcome =
        context.broker.groups().commit(request.group_id, commit, producer, protocol);
    return for_txn_offset_commit(outcome.code(), context.version);
  });
}

wire::OffsetDeleteResponse handle(const Context& context,
                                  const wire::OffsetDeleteRequest& request) {
  if (const auto permitted = permit(context, Operation::remove, a_group(request.group_id));
      !permitted) {
    return {.error = permitted.code()};
  }
  Groups& groups = context.broker.groups();
  std::vector<PartitionId> partitions;
  std::set<std::string_view> forbidden;
  for (const auto& [name, asked] : request.topics) {
    if (!permit(context, Operation::read, a_topic(name))) {
      forbidden.insert(name);
      continue;
    }
    const TopicImage* topic = groups.host().image.topic(name);
    for (const auto& [index] : asked) {
      const bool exists = topic != nullptr && topic->partition(index) != nullptr;
      partitions.push_back({exists ? topic->id : TopicId{}, index});
    }
  }
  const Result<std::vector<ErrorCode>> outcomes =
      groups.delete_offsets(request.group_id, partitions);
  if (!outcomes) return {.error = outcomes.code()};

  wire::OffsetDeleteResponse response;
  response.topics.reserve(request.topics.size());
  auto outcome = outcomes->begin();
  for (const auto& [name, asked] : request.topics) {
    response.topics.push_back({name});
    for (const auto& [index] : asked) {
      const ErrorCode error =
          forbidden.contains(name) ? ErrorCode::topic_authorization_failed : *outcome++;
      response.topics.back().partitions.push_back({index, error});
    }
  }
  return response;
}

}  // namespace reprise::kafka
