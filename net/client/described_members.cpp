#include "net/client/described_members.hpp"

#include "net/client/classic_messages.hpp"

namespace reprise::client {

std::vector<TopicPartition> assignment_of(
    const wire::ConsumerGroupDescribeResponse::Member& member) {
  std::vector<TopicPartition> partitions;
  for (const auto& topic : member.assignment.topics) {
    for (const std::int32_t index : topic.partitions) partitions.push_back({topic.name, index});
  }
  return partitions;
}

std::vector<TopicPartition> assignment_of(const wire::DescribeGroupsResponse::Member& member,
                                          const wire::DescribeGroupsResponse::Group& group) {
  const Result<Share> share = read_share(member.assignment);
  if (!share || group.protocol_type != consumer_protocol_type) return {};
  return {share->partitions.begin(), share->partitions.end()};
}

}  // namespace reprise::client
