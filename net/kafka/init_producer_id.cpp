#include "net/kafka/handlers.hpp"

namespace reprise::kafka {

// A producer without transactions always gets a fresh id, whichever it had before.
wire::InitProducerIdResponse handle(const Context& context,
                                    const wire::InitProducerIdRequest& request) {
  if (request.transactional_id) return {.error = ErrorCode::unsupported_version};
  if (request.producer_id.known() != request.producer_epoch.known()) {
    return {.error = ErrorCode::invalid_request};
  }
  const Result<ProducerId> id = context.broker.new_producer_id();
  // Clients know to wait and ask again on this code.
  if (!id) return {.error = ErrorCode::coordinator_load_in_progress};
  return {.producer_id = *id, .producer_epoch = {0}};
}

}  // namespace reprise::kafka
