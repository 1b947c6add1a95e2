// AddPartitionsToTxn and AddOffsetsToTxn.
#include <set>

#include "core/ledger/internal_topics.hpp"
#include "core/txn/transactions.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/partitions.hpp"
#include "net/kafka/permits.hpp"
#include "net/kafka/txn_errors.hpp"

namespace reprise::kafka {
namespace {

using wire::AddPartitionsToTxnRequest;
using EnlistedTopics = std::vector<wire::AddPartitionsToTxnResponse::Topic>;

ErrorCode objection_to_enlisting(const Context& context, const TopicPartition& partition) {
  const bool is_from_producer = context.version <= AddPartitionsToTxnRequest::newest_for_producers;
  if (is_from_producer && is_internal_topic(partition.topic)) {
    return ErrorCode::topic_authorization_failed;
  }
  if (is_from_producer && !permit(context, Operation::write, a_topic(partition.topic))) {
    return ErrorCode::topic_authorization_failed;
  }
  return find_partition(context.broker.image(), partition).code();
}

// At least those of `wanted` that are in the transaction afterwards.
Result<std::set<TopicPartition>> enlisted_after(const Context& context,
                                                const AddPartitionsToTxnRequest::Transaction& asked,
                                                std::set<TopicPartition> wanted) {
  Transactions& transactions = context.broker.transactions();
  const TxnProducer producer{asked.transactional_id, asked.producer_id, asked.producer_epoch};
  if (asked.verify_only) return transactions.enlisted(producer);
  TRY(transactions.enlist(producer, std::vector(wanted.begin(), wanted.end())));
  return wanted;
}

EnlistedTopics enlist_or_verify(const Context& context,
                                const AddPartitionsToTxnRequest::Transaction& asked,
                                ErrorCode refusal = ErrorCode::none) {
  // A name may be long, so only those of existing partitions are ever copied, each once.
  std::set<TopicPartition> wanted;
  EnlistedTopics answers;
  bool has_objection = false;
  for (const auto& [name, indexes] : asked.topics) {
    if (indexes.empty()) continue;
    answers.push_back({.name = name});
    TopicPartition partition{.topic = name};
    for (const std::int32_t index : indexes) {
      partition.partition = index;
      const ErrorCode objection =
          refusal != ErrorCode::none ? refusal : objection_to_enlisting(context, partition);
      answers.back().partitions.push_back({index, objection});
      if (objection == ErrorCode::none) wanted.insert(partition);
      has_objection = has_objection || objection != ErrorCode::none;
    }
  }

  const Result<std::set<TopicPartition>> enlisted =
      has_objection ? Error{ErrorCode::operation_not_attempted}
                    : enlisted_after(context, asked, std::move(wanted));
  for (auto& [name, partitions] : answers) {
    for (auto& [index, error] : partitions) {
      if (error != ErrorCode::none) continue;
      error = txn_error_for<AddPartitionsToTxnRequest>(context, enlisted.code());
      if (enlisted && !enlisted->contains({name, index})) error = ErrorCode::transaction_abortable;
    }
  }
  return answers;
}

Result<void> enlist_group(const Context& context, const wire::AddOffsetsToTxnRequest& request) {
  TRY(permit(context, Operation::write, a_transactional_id(request.transactional_id)));
  TRY(permit(context, Operation::read, a_group(request.group_id)));
  // A producer sends this before it first looks for the group's coordinator.
  const Result<void> made = context.broker.make_internal_topic(offsets_topic);
  const TopicImage* topic = context.broker.image().topic(offsets_topic);
  if (!made || topic == nullptr) {
    return fail(ErrorCode::coordinator_not_available, "{} is not made yet", offsets_topic);
  }
  const TopicPartition partition{topic->name,
                                 partition_for_key(request.group_id, topic->partitions.size())};
  return context.broker.transactions().enlist(
      {request.transactional_id, request.producer_id, request.producer_epoch}, {&partition, 1});
}

}  // namespace

wire::AddPartitionsToTxnResponse handle(const Context& context,
                                        const AddPartitionsToTxnRequest& request) {
  wire::AddPartitionsToTxnResponse response;
  if (context.version <= AddPartitionsToTxnRequest::newest_for_producers) {
    const ErrorCode refusal =
        permit(context, Operation::write, a_transactional_id(request.transactional_id)).code();
    response.topics = enlist_or_verify(context,
                                       {.transactional_id = request.transactional_id,
                                        .producer_id = request.producer_id,
                                        .producer_epoch = request.producer_epoch,
                                        .topics = request.topics},
                                       refusal);
    return response;
  }
  response.error = permit(context, Operation::cluster_action, the_cluster).code();
  if (response.error != ErrorCode::none) return response;
  response.transactions.reserve(request.transactions.size());
  for (const AddPartitionsToTxnRequest::Transaction& asked : request.transactions) {
    response.transactions.push_back({asked.transactional_id, enlist_or_verify(context, asked)});
  }
  return response;
}

wire::AddOffsetsToTxnResponse handle(const Context& context,
                                     const wire::AddOffsetsToTxnRequest& request) {
  const ErrorCode error = enlist_group(context, request).code();
  return {.error = txn_error_for<wire::AddOffsetsToTxnRequest>(context, error)};
}

}  // namespace reprise::kafka
