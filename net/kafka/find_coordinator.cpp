#include "core/ledger/internal_topics.hpp"
#include "net/kafka/cluster_view.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

using wire::FindCoordinatorRequest;
using FoundCoordinator = wire::FindCoordinatorResponse::Coordinator;

// The topic is made when a client first needs it.
Result<std::string_view> topic_of_coordinators(const Context& context,
                                               FindCoordinatorRequest::KeyType type) {
  using enum FindCoordinatorRequest::KeyType;
  if (type != group && type != transaction) {
    return fail(ErrorCode::invalid_request, "only groups and transactions have coordinators");
  }
  const std::string_view topic = type == group ? offsets_topic : transactions_topic;
  const Result<void> made = context.broker.make_internal_topic(topic);
  if (made) return topic;
  return fail(ErrorCode::coordinator_not_available, "cannot make {}: {}", topic,
              made.error().message);
}

Result<wire::NodeEndpoint> endpoint_of_coordinator(const Context& context, std::string_view topic,
                                                   std::string_view key) {
  const NodeId coordinator = TRY(coordinator_of(context.broker.image(), topic, key))->id;
  if (is_live_for_client(context, coordinator)) return live_endpoint(context, coordinator);
  return fail(ErrorCode::coordinator_not_available, "broker {} has no listener {}", coordinator,
              context.listener);
}

}  // namespace

wire::FindCoordinatorResponse handle(const Context& context,
                                     const FindCoordinatorRequest& request) {
  // Made once, and only for a client that may ask.
  std::optional<Result<std::string_view>> topic;
  const auto locate = [&](const std::string& key) -> Result<wire::NodeEndpoint> {
    const bool is_group = request.key_type == FindCoordinatorRequest::KeyType::group;
    TRY(permit(context, Operation::describe, is_group ? a_group(key) : a_transactional_id(key)));
    if (!topic) topic = topic_of_coordinators(context, request.key_type);
    return endpoint_of_coordinator(context, TRY(*topic), key);
  };
  const auto find = [&](const std::string& key) -> FoundCoordinator {
    const Result<wire::NodeEndpoint> found = locate(key);
    if (!found) return {.key = key, .error = found.code(), .error_message = found.error().message};
    const auto& [id, host, port, rack] = *found;
    return {.key = key, .node_id = id, .host = host, .port = port};
  };

  const FoundCoordinator only = context.version < 4 ? find(request.key) : FoundCoordinator{};
  wire::FindCoordinatorResponse response{.error = only.error,
                                         .error_message = only.error_message,
                                         .node_id = only.node_id,
                                         .host = only.host,
                                         .port = only.port};
  response.coordinators.reserve(request.keys.size());
  for (const std::string& key : request.keys) response.coordinators.push_back(find(key));
  return response;
}

}  // namespace reprise::kafka
