#include "net/client/offsets.hpp"

#include "core/base/text.hpp"
#include "net/wire/list_offsets.hpp"

namespace reprise::client {

Result<Route> route_to(const Brokers& brokers, const TopicPartition& partition) {
  if (const std::optional<Route> route = brokers.metadata().route(partition)) return *route;
  const std::int32_t count = TRY(brokers.metadata().topic(partition.topic))->partitions();
  const std::string name = quote(to_string(partition));
  if (partition.partition < 0 || partition.partition >= count) {
    return fail(ErrorCode::unknown_topic_or_partition, "there is no partition {}", name);
  }
  return fail(ErrorCode::leader_not_available, "partition {} has no leader", name);
}

Result<ListedOffset> list_offset(Brokers& brokers, const TopicPartition& partition, Timestamp time,
                                 wire::Isolation isolation) {
  const Leader leader = TRY(route_to(brokers, partition)).leader;
  const wire::ListOffsetsRequest request{
      .isolation = isolation,
      .topics = {{partition.topic, {{partition.partition, leader.epoch, time}}}}};
  const wire::ListOffsetsResponse response = TRY(brokers.call(leader.node, request));
  if (response.topics.size() != 1 || response.topics[0].partitions.size() != 1) {
    return Error{ErrorCode::network_exception, "ListOffsets was answered for other partitions"};
  }
  const auto& answer = response.topics[0].partitions[0];
  if (answer.error == ErrorCode::none) {
    return ListedOffset{{answer.offset, answer.timestamp}, leader};
  }
  return fail(answer.error, "no offset for {}: {}", quote(to_string(partition)),
              name_of(answer.error));
}

}  // namespace reprise::client
