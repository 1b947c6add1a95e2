// For an operator who ends a transaction that no coordinator knows of. Our own coordinators send
// their markers as requests between nodes.
#include "core/txn/marker_desk.hpp"
#include "net/kafka/handlers.hpp"
#include "net/kafka/partitions.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

constexpr std::chrono::seconds operators_marker_timeout{30};

Result<void> write_marker(const Context& context, const wire::WriteTxnMarkersRequest::Marker& asked,
                          const std::string& topic, std::int32_t partition) {
  if (!may(context, Operation::cluster_action, the_cluster)) {
    TRY(permit(context, Operation::alter, the_cluster));
  }
  const std::shared_ptr<Replica> replica = TRY(context.broker.leader(topic, partition));
  const Marker marker{asked.producer_id, asked.producer_epoch, asked.commits,
                      asked.coordinator_epoch};
  const Appended appended = TRY(replica->append_marker(marker, asked.transaction_version >= 2));
  return await_marker(context.env, *replica, appended.epoch, appended.base_offset,
                      context.env.clock.after(operators_marker_timeout));
}

}  // namespace

wire::WriteTxnMarkersResponse handle(const Context& context,
                                     const wire::WriteTxnMarkersRequest& request) {
  wire::WriteTxnMarkersResponse response;
  response.markers.reserve(request.markers.size());
  for (const wire::WriteTxnMarkersRequest::Marker& asked : request.markers) {
    const auto write = [&](const std::string& topic, std::int32_t partition) {
      return wire::TxnPartitionOutcome{partition,
                                       write_marker(context, asked, topic, partition).code()};
    };
    response.markers.push_back({asked.producer_id, answer_each<wire::TxnPartitionOutcome>(
                                                       context.env, asked.topics, write)});
  }
  return response;
}

}  // namespace reprise::kafka
