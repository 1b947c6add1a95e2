#include "net/kafka/cluster_view.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {

wire::DescribeClusterResponse handle(const Context& context,
                                     const wire::DescribeClusterRequest& request) {
  if (request.endpoint_type == wire::EndpointType::controller) {
    return {.error = ErrorCode::mismatched_endpoint_type,
            .error_message = "this listener is a broker's, not a controller's"};
  }
  if (request.endpoint_type != wire::EndpointType::broker) {
    return {.error = ErrorCode::unsupported_endpoint_type,
            .error_message = fmt::format("there is no endpoint type {}",
                                         static_cast<int>(request.endpoint_type))};
  }

  wire::DescribeClusterResponse response{.cluster_id = to_string(context.broker.cluster_id()),
                                         .controller_id = controller_for_clients(context)};
  for (const auto& [id, broker] : context.broker.image().brokers()) {
    const Endpoint* endpoint = broker.endpoint(context.listener);
    if (endpoint == nullptr || !(broker.is_live() || request.include_fenced_brokers)) continue;
    response.brokers.push_back(
        {id, endpoint->host, endpoint->port, broker.rack, !broker.is_live()});
  }
  if (request.include_authorized_operations) {
    response.authorized_operations = permitted_cluster_operations(context);
  }
  return response;
}

}  // namespace reprise::kafka
