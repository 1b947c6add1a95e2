#include "net/kafka/admin_request.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {

wire::UnregisterBrokerResponse handle(const Context& context,
                                      const wire::UnregisterBrokerRequest& request) {
  wire::UnregisterBrokerResponse response;
  report(response, permit(context, Operation::alter, the_cluster));
  if (response.error != ErrorCode::none) return response;
  report(response, AdminRequest{context}.ask(UnregisterBroker{request.broker}));
  return response;
}

}  // namespace reprise::kafka
