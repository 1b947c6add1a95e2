#include "net/admin/cluster.hpp"

#include "core/env/scope.hpp"

namespace reprise::admin {

bool may_pass(ErrorCode code) {
  return is_retriable(code) && code != ErrorCode::unknown_topic_or_partition;
}

Cluster::Cluster(const Env& env, client::ClientSettings settings)
    : env_(env), request_timeout_(settings.request_timeout), brokers_(env, std::move(settings)) {}

std::int32_t Cluster::timeout_ms() const {
  return static_cast<std::int32_t>((request_timeout_.count() * 9 + 9) / 10);
}

Result<wire::MetadataResponse> Cluster::metadata(
    const std::optional<std::vector<std::string>>& topics) {
  wire::MetadataRequest request{.allow_auto_topic_creation = false};
  if (topics) {
    request.topics.emplace();
    for (const std::string& name : *topics) request.topics->push_back({.name = name});
  }
  return ask_any(request);
}

Result<void> Cluster::for_each(const std::vector<NodeId>& brokers,
                               const std::function<Result<void>(NodeId)>& job) const {
  return run_concurrently(env_, brokers.size(), [&](std::size_t i) { return job(brokers[i]); });
}

Result<std::vector<NodeId>> Cluster::live_brokers() {
  TRY(brokers_.refresh({}));
  const std::set<NodeId>& live = brokers_.metadata().live_brokers();
  return std::vector<NodeId>{live.begin(), live.end()};
}

Result<Address> Cluster::address_of(NodeId broker) {
  const std::map<NodeId, Address>& known = brokers_.metadata().brokers();
  if (!known.contains(broker)) TRY(brokers_.refresh({}));
  if (known.contains(broker)) return known.at(broker);
  return fail(ErrorCode::leader_not_available, "broker {} is not live", broker);
}

}  // namespace reprise::admin
