#include "net/kafka/cluster_view.hpp"

namespace reprise::kafka {

bool is_live_for_client(const Context& context, NodeId broker) {
  const BrokerImage* known = context.broker.image().broker(broker);
  return known != nullptr && known->is_live() && known->endpoint(context.listener) != nullptr;
}

std::vector<NodeId> offline_among(const Context& context, const std::vector<NodeId>& brokers) {
  std::vector<NodeId> offline = brokers;
  std::erase_if(offline, [&](NodeId broker) { return is_live_for_client(context, broker); });
  return offline;
}

wire::NodeEndpoint live_endpoint(const Context& context, NodeId broker) {
  const BrokerImage& known = *context.broker.image().broker(broker);
  const Endpoint& endpoint = *known.endpoint(context.listener);
  return {broker, endpoint.host, endpoint.port, known.rack};
}

std::vector<wire::NodeEndpoint> live_endpoints(const Context& context) {
  std::vector<wire::NodeEndpoint> endpoints;
  for (const auto& [id, broker] : context.broker.image().brokers()) {
    if (is_live_for_client(context, id)) endpoints.push_back(live_endpoint(context, id));
  }
  return endpoints;
}

NodeId controller_for_clients(const Context& context) {
  for (const NodeId choice : {context.broker.controller_id(), context.broker.settings().node_id}) {
    if (is_live_for_client(context, choice)) return choice;
  }
  const std::vector<wire::NodeEndpoint> others = live_endpoints(context);
  return others.empty() ? NodeId{} : others.front().id;
}

}  // namespace reprise::kafka
