// DescribeTransactions and ListTransactions.
#include <set>

#include "core/txn/transactions.hpp"
#include "core/txn/txn_filter.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

wire::DescribeTransactionsResponse::Transaction describe_transaction(const Context& context,
                                                                     const std::string& id) {
  const Result<void> permitted = permit(context, Operation::describe, a_transactional_id(id));
  const Result<Transaction> found =
      permitted ? context.broker.transactions().describe(id) : permitted.error();
  if (!found) return {.error = found.code(), .transactional_id = id};

  wire::DescribeTransactionsResponse::Transaction answer{
      .transactional_id = id,
      .state = std::string{name_of(found->phase)},
      .timeout_ms = static_cast<std::int32_t>(found->timeout.count()),
      .start_time = found->started,
      .producer_id = found->producer.id,
      .producer_epoch = found->producer.epoch};
  for (const auto& [topic, index] : found->partitions) {
    if (!may(context, Operation::describe, a_topic(topic))) continue;
    if (answer.topics.empty() || answer.topics.back().name != topic) {
      answer.topics.push_back({.name = topic});
    }
    answer.topics.back().partitions.push_back(index);
  }
  return answer;
}

Result<void> list_transactions(const Context& context, const wire::ListTransactionsRequest& request,
                               wire::ListTransactionsResponse& response) {
  TxnFilter filter{.states = {request.states.begin(), request.states.end()},
                   .producers = {request.producer_ids.begin(), request.producer_ids.end()},
                   .older_than = std::chrono::milliseconds{request.older_than_ms},
                   .now = context.env.clock.wall()};
  TRY(filter.match_ids(request.id_pattern.value_or("")));
  TRY(context.broker.transactions().for_each([&](const std::string& id, const Transaction& found) {
    if (!filter.admits(id, found)) return;
    if (!may(context, Operation::describe, a_transactional_id(id))) return;
    response.transactions.push_back({id, found.producer.id, std::string{name_of(found.phase)}});
  }));
  response.unknown_states = filter.unknown_states();
  return {};
}

}  // namespace

// An answer can be long, so each id gets one, however often it is named.
wire::DescribeTransactionsResponse handle(const Context& context,
                                          const wire::DescribeTransactionsRequest& request) {
  wire::DescribeTransactionsResponse response;
  std::set<std::string_view> answered;
  for (const std::string& id : request.transactional_ids) {
    if (!answered.insert(id).second) continue;
    response.transactions.push_back(describe_transaction(context, id));
  }
  return response;
}

wire::ListTransactionsResponse handle(const Context& context,
                                      const wire::ListTransactionsRequest& request) {
  wire::ListTransactionsResponse response;
  response.error = list_transactions(context, request, response).code();
  return response;
}

}  // namespace reprise::kafka
