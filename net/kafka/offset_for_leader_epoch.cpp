#include "net/kafka/handlers.hpp"
#include "net/kafka/permits.hpp"

namespace reprise::kafka {
namespace {

Result<EpochEnd> find_end_of_epoch(const Context& context, std::string_view topic,
                                   const wire::OffsetForLeaderEpochRequest::Partition& wanted) {
  if (!may(context, Operation::cluster_action, the_cluster)) {
    TRY(permit(context, Operation::describe, a_topic(topic)));
  }
  const std::shared_ptr<Replica> replica = TRY(context.broker.leader(topic, wanted.index));
  TRY(replica->check_leader(wanted.current_leader_epoch));
  return wanted.leader_epoch.known() ? replica->end_of_epoch(wanted.leader_epoch) : EpochEnd{};
}

}  // namespace

wire::OffsetForLeaderEpochResponse handle(const Context& context,
                                          const wire::OffsetForLeaderEpochRequest& request) {
  wire::OffsetForLeaderEpochResponse response;
  for (const auto& topic : request.topics) {
    response.topics.push_back({.name = topic.name});
    for (const auto& wanted : topic.partitions) {
      const Result<EpochEnd> found = find_end_of_epoch(context, topic.name, wanted);
      const EpochEnd end = found ? *found : EpochEnd{};
      response.topics.back().partitions.push_back(
          {found.code(), wanted.index, end.epoch, end.end_offset});
    }
  }
  return response;
}

}  // namespace reprise::kafka
