#include "core/txn/transactions.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"
#include "net/kafka/txn_errors.hpp"

namespace reprise::kafka {

wire::EndTxnResponse handle(const Context& context, const wire::EndTxnRequest& request) {
  if (const auto permitted =
          permit(context, Operation::write, a_transactional_id(request.transactional_id));
      !permitted) {
    return {.error = permitted.code()};
  }
  const bool raises_epoch = context.version >= wire::EndTxnRequest::raises_epoch_from;
  const Result<ProducerIdentity> holder = context.broker.transactions().end(
      {request.transactional_id, request.producer_id, request.producer_epoch}, request.commits,
      raises_epoch ? TxnProtocol::second : TxnProtocol::first);
  if (!holder) return {.error = txn_error_for<wire::EndTxnRequest>(context, holder.code())};
  return {.producer_id = holder->id, .producer_epoch = holder->epoch};
}

}  // namespace reprise::kafka
