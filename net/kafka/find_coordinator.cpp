#include "net/kafka/handlers.hpp"

namespace reprise::kafka {

wire::FindCoordinatorResponse handle(const Context& /*context*/,
                                     const wire::FindCoordinatorRequest& request) {
  constexpr ErrorCode error = ErrorCode::coordinator_not_available;
  const bool is_transaction =
      request.key_type == wire::FindCoordinatorRequest::KeyType::transaction;
  const std::string message =
      is_transaction ? "this broker has no transactions" : "this broker has no consumer groups";
  wire::FindCoordinatorResponse response{.error = error, .error_message = message};
  for (const std::string& key : request.keys) {
    response.coordinators.push_back({.key = key, .error = error, .error_message = message});
  }
  return response;
}

}  // namespace reprise::kafka
