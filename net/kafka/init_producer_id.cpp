#include "core/txn/transactions.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"
#include "net/kafka/txn_errors.hpp"

namespace reprise::kafka {
namespace {

Result<void> permit_producer(const Context& context, const std::optional<std::string>& id) {
  if (id) return permit(context, Operation::write, a_transactional_id(*id));
  if (may_use_some(context, Operation::write, ResourceKind::topic)) return {};
  return permit(context, Operation::idempotent_write, the_cluster);
}

}  // namespace

wire::InitProducerIdResponse handle(const Context& context,
                                    const wire::InitProducerIdRequest& request) {
  if (const auto permitted = permit_producer(context, request.transactional_id); !permitted) {
    return {.error = permitted.code()};
  }
  if (request.producer_id.known() != request.producer_epoch.known()) {
    return {.error = ErrorCode::invalid_request};
  }
  // A producer without transactions always gets a fresh id, whichever it had before.
  if (!request.transactional_id) {
    const Result<ProducerId> id = context.broker.new_producer_id();
    // Clients know to wait and ask again on this code.
    if (!id) return {.error = ErrorCode::coordinator_load_in_progress};
    return {.producer_id = *id, .producer_epoch = {0}};
  }

  const Result<ProducerIdentity> holder = context.broker.transactions().init_producer(
      {*request.transactional_id, request.producer_id, request.producer_epoch},
      std::chrono::milliseconds{request.transaction_timeout_ms});
  if (!holder) return {.error = txn_error_for<wire::InitProducerIdRequest>(context, holder.code())};
  return {.producer_id = holder->id, .producer_epoch = holder->epoch};
}

}  // namespace reprise::kafka
